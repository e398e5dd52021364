import numpy as np
import pandas as pd
import pytest
from machines import RUSTICL, RUSTICL_AS_GPU, needs_mesa
from matrices import wide, with_singular_values
from support import assert_matches, needs_doubles, sample, sweep

import gpula
from gpula import streamed

LIMIT = 6_000_000


@pytest.fixture(autouse=True)
def small_device():
    earlier = gpula.memory_limit()
    gpula.set_memory_limit(gpula.stats()["bytes_in_use"] + LIMIT)
    yield
    gpula.set_memory_limit(earlier)


def unaligned(x):
    return np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


LAYOUTS = {
    "rows": lambda x: x,
    "columns": np.asfortranarray,
    "strided": lambda x: x[::-2, 1::2],
    "some columns": lambda x: x[:, 2:],
    "repeated": lambda x: np.broadcast_to(x[:, :1], x.shape),
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "unaligned": unaligned,
    "frame": pd.DataFrame,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_cross_products_in_any_layout(layout):
    x = layout(sample((300_007, 7)))
    plain = np.array(x, np.float64)
    assert_matches(streamed.crossprod(x), plain.T @ plain)


@needs_doubles
def test_a_mapped_file_larger_than_the_device_passes_through_once(tmp_path):
    x = sample((500_009, 7))
    np.save(tmp_path / "x.npy", x)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    with pytest.raises(MemoryError, match=gpula.current_device().id):
        gpula.asarray(mapped)
    before = gpula.stats()["bytes_uploaded"]
    assert_matches(streamed.crossprod(mapped), x.T @ x)
    assert gpula.stats()["bytes_uploaded"] - before == x.nbytes


@pytest.mark.parametrize("rows", [0, 1, 200_003])
@pytest.mark.may_be_empty
def test_two_operands_and_vectors(rows):
    x, y = sample((rows, 5), "int32"), sample((rows, 3), seed=1)
    assert_matches(streamed.crossprod(x, y), x.T @ y)
    assert_matches(streamed.crossprod(y, y[:, 1]), y.T @ y[:, 1])
    assert_matches(streamed.crossprod(y[:, :0]), np.empty((0, 0)))


@needs_doubles
def test_covariance_far_from_the_origin():
    x = sample((400_009, 5)) + np.arange(400_009)[:, None] // 10_000
    x[:, 3] = 0.1
    expected = np.cov(x - x[0], rowvar=False, ddof=0)
    found = streamed.cov(x + np.array([1e12, 0, -1e9, 0, 0]), ddof=0)
    assert_matches(found, expected, rtol=1e-12)
    assert_matches(found, found.to_numpy().T)
    x[300_000, 1], x[7, 2] = np.nan, np.inf
    assert np.isnan(streamed.cov(x).to_numpy()[0]).tolist() == [False, True, True, False, False]


@pytest.mark.parametrize("rows", [3, 200_003])
@pytest.mark.parametrize("aliased", [False, True])
@pytest.mark.may_be_empty
def test_least_squares(rows, aliased):
    rng = np.random.default_rng(rows)
    a, b = rng.standard_normal((rows, 5)), rng.standard_normal((rows, 2))
    a[:, 4] = a[:, 0] + (0 if aliased else 1e-4 * a[:, 4])
    for response in (b, b[:, 0]):
        found, expected = streamed.lstsq(a, response), np.linalg.lstsq(a, response)
        assert found[2] == expected[2]
        for part in (0, 1, 3):
            assert_matches(found[part], expected[part], rtol=1e-8, atol=1e-10)


def streamed_triangle(a, b):
    sides = map(streamed._described, (a, b))
    return gpula._core.streamed_triangular_factor(*sides, gpula.current_device()).to_numpy()


def hard_designs(rows, n, dtype):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, n))
    eps, time = np.finfo(dtype).eps, np.linspace(0, 1, rows)[:, None]
    rotation = np.linalg.qr(rng.standard_normal((n, n)))[0]
    dummies = np.eye(n - 3)[rng.integers(0, n - 3, rows)]
    late = np.arange(n) >= n - 2
    kinds = {
        "ill-conditioned": x * np.geomspace(1, 100 * eps, n) @ rotation,
        "graded": x * np.geomspace(eps, 1 / eps, n),
        "rank-deficient": x[:, : n // 2] @ rotation[: n // 2],
        "aliased and empty": np.c_[np.ones((rows, 2)), np.zeros(rows), dummies],
        "growing": x * eps**-time,
        "fading": x * eps**time,
        "polynomial in time": time ** np.arange(n),
        "columns that start late": np.where(late & (time < 0.7), 0, x * np.where(late, eps, 1)),
        "aliased until late": np.where(late & (time < 0.7), x[:, :1], x),
        "nearly subnormal": x * np.finfo(dtype).tiny * 1000,
    }
    return [(name, a.astype(dtype)) for name, a in kinds.items()]


@pytest.mark.parametrize("dtype", sweep(["float64"], ["float64", "float32"]))
def test_least_squares_has_householders_backward_error(dtype):
    rows, n = 50_001, 12
    eps = np.finfo(dtype).eps
    for name, a in hard_designs(rows, n, dtype):
        sizes = np.where(a.any(0), abs(wide(a)).max(0), 1)
        fitted = a / sizes @ np.ones(n)
        b = np.c_[fitted, fitted + np.cos(np.arange(rows))].astype(dtype)
        r = streamed_triangle(a, b)
        np.testing.assert_array_equal(streamed_triangle(a, b), r)
        assert not np.tril(r, -1).any(), name
        # Unlike R'R, singular values tell QR from the normal equations.
        sizes = np.r_[sizes, 1, 1]
        whole, r = np.c_[a, b] / sizes, wide(r) / sizes
        expected = np.linalg.svdvals(whole)
        assert abs(np.linalg.svdvals(r) - expected).max() <= 200 * eps * expected[0], name
        lengths = np.linalg.norm(whole, axis=0)
        assert (abs(r.T @ r - whole.T @ whole) <= 500 * eps * np.outer(lengths, lengths)).all(), (
            name
        )


@needs_doubles
def test_least_squares_of_an_ill_conditioned_design():
    rng = np.random.default_rng(0)
    a = with_singular_values(rng, 50_001, 12, np.geomspace(1, 1e-9, 12))
    x = rng.standard_normal(12)
    assert_matches(streamed.lstsq(a, a @ x)[0], x, atol=1e-6)


def test_bad_input_is_refused_and_the_next_call_works():
    x = sample((200_003, 3))
    with pytest.raises(ValueError, match="same number of rows, not 200003 and 5"):
        streamed.crossprod(x, x[:5])
    with pytest.raises(ValueError, match=r"not shape \(1, 200003, 3\)"):
        streamed.cov(x[None])
    with pytest.raises(TypeError, match="is on a device"):
        streamed.cov(gpula.ones((2, 2)))
    with pytest.raises(MemoryError, match=gpula.current_device().id):
        streamed.crossprod(np.ones((2, 1000)))
    with pytest.raises(np.linalg.LinAlgError, match="least squares"):
        streamed.lstsq(x, np.where(np.arange(len(x)) == 90_000, np.nan, 1))
    assert_matches(streamed.crossprod(x), x.T @ x)


@needs_mesa
def test_a_gpu_without_doubles_gets_floats_through_pinned_memory(machine):
    machine.register(RUSTICL)
    machine.run(
        """
        x = np.asfortranarray(np.random.default_rng(0).integers(0, 2, (1_500_007, 3)), np.float64)
        found = gpula.streamed.crossprod(x, x[:, 0])
        assert found.dtype == np.float32 and found.tolist() == (x.T @ x[:, 0]).tolist()
        """,
        GPULA_MEMORY_LIMIT=120_000_000,
        **RUSTICL_AS_GPU,
    )
