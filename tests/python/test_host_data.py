"""Host data means on the device what it means in NumPy."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from support import REAL, assert_matches, sample, sweep

import gpula

BYTES = np.array([0, 1, 2, 255, 128, 0, 64, 1] * 9, "uint8")
ODD = BYTES.view(bool)
PLAIN = BYTES != 0


def assigned():
    x = gpula.empty(ODD.shape, bool)
    x[...] = ODD
    return x


def written_through_a_view():
    storage = gpula.zeros(ODD.shape, "uint8")
    x = storage.view(bool)
    storage[...] = BYTES
    return x


def written_by_a_kernel():
    x = gpula.empty(ODD.shape, bool)
    source = """kernel void put(global uchar* to, global const uchar* from) {
      to[get_global_id(0)] = from[get_global_id(0)];
    }"""
    gpula.Kernel(source)(x, gpula.asarray(BYTES), global_size=x.size)
    return x


USES = [
    lambda xp, x: x.sum(),
    lambda xp, x: xp.arange(x.size)[x],
    lambda xp, x: (x == PLAIN) & ~(x ^ PLAIN),
    lambda xp, x: x[::-1][[2, 3, 4]] + 0,
]
FURTHER_USES = [
    lambda xp, x: xp.argmax(x),
    lambda xp, x: xp.cumsum(x),
    lambda xp, x: xp.cumsum(x, dtype=bool) + 0,
    lambda xp, x: xp.argsort(x, stable=True),
    lambda xp, x: xp.unique(x) + 0,
    lambda xp, x: xp.searchsorted(xp.sort(x), x),
    lambda xp, x: (x.reshape(9, 8)[:, 2:4] @ x.reshape(9, 8)[:, [4, 6]].T) + 0,
    lambda xp, x: x.reshape(9, 8) @ xp.ones((8, 2), REAL),
    lambda xp, x: xp.diff(x),
    lambda xp, x: xp.stack(xp.nonzero(x)),
]


@pytest.mark.parametrize(
    "make", [lambda: gpula.asarray(ODD), assigned, written_through_a_view, written_by_a_kernel]
)
def test_any_byte_but_zero_is_true(make):
    for use in sweep(USES, USES + FURTHER_USES):
        assert_matches(use(gpula, make()), use(np, PLAIN))


def test_such_bytes_in_sparse_and_streamed_matrices():
    odd, plain = ODD.reshape(9, 8), PLAIN.reshape(9, 8)
    ones = np.ones((9, 2), REAL)
    assert_matches(gpula.streamed.crossprod(odd, ones), plain.T @ ones)
    column = gpula.sparse.csr_array((ODD, np.zeros(72, int), np.arange(73)))
    assert_matches(column @ ones[:1], PLAIN[:, None] @ ones[:1])
    assert gpula.sparse.csr_array(sp.csr_array(odd)).sum() == PLAIN.sum()


def unaligned(x):
    return np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


FORMS = {
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "unaligned and read-only": unaligned,
    "zero strides": lambda x: np.broadcast_to(x[..., :1], x.shape),
    "a field": lambda x: np.rec.fromarrays([x.astype("int8"), x])["f1"],
    "nullable": lambda x: (pd.DataFrame if x.ndim > 1 else pd.Series)(x).convert_dtypes(
        convert_integer=x.dtype.kind == "i"
    ),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_way_in(form):
    data, index = form(sample((3, 3))), form(np.array([2, 0, 1]))
    plain, positions = np.array(data, REAL), np.array(index, int)
    x = gpula.zeros((3, 3), REAL)
    assert_matches(gpula.asarray(x + data), plain)
    x[index] = data
    expected = np.zeros_like(plain)
    expected[positions] = plain
    assert_matches(x, expected)
    assert gpula.zeros(index).shape == tuple(positions)
    assert_matches(gpula.full((2, 3, 3), data), np.full((2, 3, 3), plain))
    a = gpula.sparse.csr_array((form(plain[0] + 10), index, np.arange(4)), (3, 3))
    assert a.indices.tolist() == positions.tolist()


@pytest.mark.parametrize(
    "name",
    [
        "diag", "diagonal", "diff", "expand_dims", "flip", "matrix_transpose", "nan_to_num",
        "ones_like", "ravel", "round", "squeeze", "trace", "transpose", "tril",
    ],
)  # fmt: skip
def test_functions_put_host_data_on_the_device(name):
    host = sample((3, 3))
    arguments = (0,) if name == "expand_dims" else ()
    assert_matches(getattr(gpula, name)(host, *arguments), getattr(np, name)(host, *arguments))


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_numpy_matrix_multiplies_as_one():
    host = sample((3, 3))
    matrix = np.matrix(sample((3, 3), seed=1))
    assert_matches(gpula.asarray(matrix), matrix)
    assert_matches(gpula.asarray(host) * matrix, host * matrix)
    assert_matches(matrix * gpula.asarray(host), matrix * host)


def test_masks_and_missing_values_are_never_dropped():
    masked, x = np.ma.masked_array([1, 2], [True, False]), gpula.ones(2)
    for use in (
        lambda: x + masked,
        lambda: x.__setitem__(..., masked),
        lambda: gpula.asarray([masked, masked]),
        lambda: gpula.streamed.cov(masked),
        lambda: gpula.sparse.csr_array((x, masked, [0, 2])),
        lambda: gpula.random.default_rng(0).permutation(masked),
    ):
        with pytest.raises(TypeError, match="masked"):
            use()
    with pytest.raises(ValueError, match="missing"):
        gpula.asarray(pd.DataFrame({"a": pd.array([1, None], "Int64")}), "int64")


@pytest.mark.parametrize("data", [[3, 4], (3, 4), np.array([3, 4]), range(3, 5), pd.Series([3, 4])])
def test_permutation_shuffles_data_and_counts_up_to_a_number(data):
    rng = gpula.random.default_rng(0)
    assert sorted(rng.permutation(data).tolist()) == [3, 4]
    for count in (np.int8(3), np.array(3), gpula.asarray(3)):
        assert sorted(rng.permutation(count).tolist()) == [0, 1, 2]


def test_numpys_integers_do_not_wrap_as_arguments():
    rng = gpula.random.default_rng(0)
    with pytest.raises(ValueError, match="must not be empty"):
        rng.integers(np.uint8(0), np.uint8(0))
    with pytest.raises(ValueError, match="do not fit in the size"):
        rng.uniform(np.zeros((2, 3), REAL), 1, size=3)
    assert gpula.diag(gpula.ones(1), np.int8(-128)).shape == (129, 129)
    assert_matches(gpula.arange(np.array(3)), np.arange(3))
