"""`solve` by factors in floats, which serves where doubles are slow."""

import numpy as np
import pytest
import scipy.fft
import scipy.linalg
from support import run_python

import gpula

DEVICE = gpula.current_device()
# Large enough that a device which poses as a GeForce refines.
N = 3400 if ":gpu:" in DEVICE.id else 400 if DEVICE.compute_units <= 4 else 1200
EPSILON = np.finfo(float).eps
as_a_geforce = pytest.mark.skipif(DEVICE.profile != "geforce", reason="runs in a child process")


@pytest.mark.skipif(bool(DEVICE.profile), reason="is the child process")
def test_under_the_profile_of_a_geforce():
    code = f"import pytest; raise SystemExit(pytest.main(['-q', '-rs', {__file__!r}]))"
    done = run_python(code, GPULA_PROFILE="geforce", GPULA_GEMM="portable", timeout=900)
    assert "1 skipped" in done.stdout


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def backward_error(a, x, b):
    return (abs(b - a @ x) / (abs(a) @ abs(x) + abs(b))).max()


def solutions(a, b):
    """By `solve`, and by factors in doubles."""
    matrix = gpula.asarray(a)
    gpula.synchronize()
    found = gpula.linalg.solve(matrix, gpula.asarray(b)).to_numpy()
    # A stack is never refined.
    plain = gpula.linalg.solve(gpula.stack([matrix, matrix]), gpula.asarray(b))[0].to_numpy()
    return found, plain


@as_a_geforce
@pytest.mark.parametrize("sides", [(), (3,)])
@pytest.mark.parametrize("kind", ["real", "complex", "units", "tiny"])
def test_refined_solutions_beat_the_backward_error_of_plain_ones(kind, sides):
    a, b = normal(N, N), normal(N, *sides, seed=1)
    if kind == "complex":
        a, b = a + 1j * normal(N, N, seed=2), b * (1 - 2j)
    elif kind == "units":
        rows, columns = 10.0 ** (20 * normal(2, N, seed=2))
        a, b = a * rows[:, None] * columns, (b.T * rows).T
    elif kind == "tiny":
        a, b = a * 1e-200, b * 1e-280
    found, plain = solutions(a, b)
    assert (found.shape, found.dtype) == (plain.shape, plain.dtype)
    assert backward_error(a, found, b) < min(4 * EPSILON, backward_error(a, plain, b))


@as_a_geforce
@pytest.mark.parametrize("condition", [1e4, 1e7, 1e9, 1e14])
def test_ill_conditioned_systems_lose_no_accuracy(condition):
    u, v = normal(2, N) / np.sqrt(N)
    reflections = [np.eye(N) - 2 * np.outer(w, w) / (w @ w) for w in (u, v)]
    a = (reflections[0] * np.geomspace(1, 1 / condition, N)) @ reflections[1]
    a = scipy.fft.dct(a, norm="ortho", axis=0)
    b = a @ normal(N, seed=1)
    found, plain = solutions(a, b)
    assert backward_error(a, found, b) <= max(4 * backward_error(a, plain, b), 16 * EPSILON)


@as_a_geforce
def test_solutions_that_floats_cannot_hold():
    a, b = np.eye(N) - 0.9 * np.eye(N, k=-1), np.eye(N)[0]
    a[np.arange(1, 200), np.arange(199)] = -0.1
    np.testing.assert_allclose(
        solutions(a, b)[0], scipy.linalg.solve(a, b), rtol=1e-12, atol=1e-300
    )


@as_a_geforce
def test_zero_and_missing_values():
    a, b = normal(N, N), np.zeros((N, 2))
    assert not solutions(a, b)[0].any()
    b[:, 0], b[5, 1] = 1, np.nan
    found = solutions(a, b)[0]
    assert np.isnan(found[:, 1]).all()
    assert backward_error(a, found[:, 0], b[:, 0]) < N * EPSILON
    a[7, 7] = np.nan
    assert np.isnan(solutions(a, b)[0]).all()


@as_a_geforce
def test_a_singular_matrix_is_refused_though_the_system_has_solutions():
    a = normal(N, N)
    a[:, 9] = 0
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        gpula.linalg.solve(gpula.asarray(a), gpula.asarray(a[:, 0]))
