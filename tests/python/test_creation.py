import numpy as np
import pandas as pd
import pytest
from support import DTYPES, assert_matches, check, sample

import gpula


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (7,), (3, 5, 2)])
@pytest.mark.may_be_empty
def test_data_keeps_its_type(dtype, shape):
    assert_matches(gpula.asarray(sample(shape, dtype)), sample(shape, dtype))


def test_every_layout(tmp_path):
    host = sample((6, 8, 3))
    np.save(tmp_path / "x.npy", host)
    unaligned = np.frombuffer(b"\0" + host.tobytes(), host.dtype, offset=1).reshape(host.shape)
    for data in (
        np.asfortranarray(host), host[::-1, ::2], host.transpose(1, 0, 2),
        np.load(tmp_path / "x.npy", mmap_mode="r"), np.broadcast_to(host[0], (4, 8, 3)), unaligned,
        host.astype(host.dtype.newbyteorder()), host.tolist(),
    ):  # fmt: skip
        assert_matches(gpula.asarray(data), np.asarray(data, "float64"))


def test_large_transfers():
    host = np.random.default_rng(0).random(9_000_001)
    assert_matches(gpula.asarray(host), host)


def test_data_frames():
    frame = pd.DataFrame({"a": [0.5, 2], "b": [True, False], "c": pd.array([1, None], "Int64")})
    assert_matches(gpula.asarray(frame), [[0.5, 1, 1], [2, 0, np.nan]])
    with pytest.raises(TypeError, match="'species'"):
        gpula.asarray(frame.assign(species=["x", "y"]))


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (np.ma.masked_array([1.0], [True]), "masked"), (np.array([1, None]), "object"),
        ([["a"]], "text"), (np.array(["1"]), "text"), (np.ones(2, "float16"), "float16"),
    ],
)  # fmt: skip
def test_other_data_is_refused_by_name(data, name):
    with pytest.raises(TypeError, match=name):
        gpula.asarray(data)


def test_matrices_and_vectors():
    assert_matches(gpula.gpuMatrix(range(6), nrow=2), [[0, 1, 2], [3, 4, 5]])
    assert_matches(gpula.gpuMatrix(1.5, 2, 3), np.full((2, 3), 1.5))
    assert_matches(gpula.gpuMatrix(nrow=2, ncol=3), np.zeros((2, 3)))
    assert_matches(gpula.gpuVector(np.arange(1000)), np.arange(1000))
    assert_matches(gpula.gpuVector(length=3), np.zeros(3))
    with pytest.raises(ValueError, match="size 6"):
        gpula.gpuMatrix(range(6), 4, 4)
    with pytest.raises(ValueError, match="not a vector"):
        gpula.gpuVector(np.ones((2, 2)))


@pytest.mark.parametrize(
    "function",
    [
        lambda xp: xp.arange(7),
        lambda xp: xp.arange(10, -3, -4),
        lambda xp: xp.arange(0, 1, 0.25),
        lambda xp: xp.linspace(-1, 2, 13),
        lambda xp: xp.eye(3, 5, 1),
        lambda xp: xp.full((2, 3), 7),
        lambda xp: xp.zeros_like(xp.ones((2, 3), bool)),
        lambda xp: xp.stack(xp.meshgrid(xp.arange(2), xp.arange(3))),
    ],
)
def test_generated_arrays(function):
    check(function)


def test_a_thin_matrix_is_not_padded():
    before = gpula.stats()["bytes_in_use"]
    x = gpula.asarray(np.ones((100_000, 2)))
    assert x.nbytes <= gpula.stats()["bytes_in_use"] - before < 2_000_000


def test_an_array_larger_than_the_device():
    with pytest.raises(MemoryError, match=gpula.current_device().id):
        gpula.empty((10**6, 10**7))
    with pytest.raises(ValueError, match="at most 32"):
        gpula.empty((1,) * 33)
