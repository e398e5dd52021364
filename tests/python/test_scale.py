"""Data near the ends of a type's range gives the same answer, scaled, as data near 1.

Scales are powers of two and the data has few digits, so even subnormal inputs are exact.
"""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.spatial.distance
from hypothesis import given
from hypothesis import strategies as st
from support import REAL, REALS, sample, sweep

import gpula
from gpula import linalg, sparse, streamed

pytestmark = pytest.mark.parametrize("dtype", sweep([REAL], REALS))


def exponents(dtype):
    """Those of the scales at which numbers below 16 are barely finite, subnormal, or between."""
    info = np.finfo(dtype)
    top, bottom = info.maxexp - 4, info.minexp - info.nmant
    return [top, top - 3, top // 2 + 2, info.minexp // 2 - 20, info.minexp, bottom + 12, bottom]


def scaled(x, exponent, dtype):
    with np.errstate(over="ignore"):
        return np.ldexp(np.asarray(x, "float64"), exponent).astype(dtype)


def assert_scaled(found, reference, exponent, dtype):
    assert found.dtype == dtype and found.size > 0
    info = np.finfo(dtype)
    slack = scaled(1000 * float(info.eps) * np.max(abs(reference)), exponent, dtype)
    slack = min(float(slack), float(info.max) / 2) + 2 * float(info.smallest_subnormal)
    expected = scaled(reference, exponent, dtype)
    np.testing.assert_allclose(np.asarray(found, float), expected, rtol=0, atol=slack)


def in_numpy(function):
    return lambda a: function(np, a), lambda a: function(gpula, a)


# The power of the scale that the result carries, the reference, and gpula's function.
CASES = {
    "lstsq": (0, *in_numpy(lambda xp, a: xp.linalg.lstsq(a[:, :4], a[:, 4:])[0])),
    "wide lstsq": (0, *in_numpy(lambda xp, a: xp.linalg.lstsq(a[:3, :4], a[:3, 4])[0])),
    "lstsq's values": (1, *in_numpy(lambda xp, a: xp.linalg.lstsq(a[:, :4], a[:, 4])[3])),
    "pinv": (-1, *in_numpy(lambda xp, a: xp.linalg.pinv(a))),
    "cond": (0, *in_numpy(lambda xp, a: xp.linalg.cond(a))),
    "cond in the 1-norm": (0, *in_numpy(lambda xp, a: xp.linalg.cond(a[:5], 1))),
    "Frobenius norm": (1, *in_numpy(lambda xp, a: xp.linalg.norm(a))),
    "3-norm": (1, *in_numpy(lambda xp, a: xp.linalg.norm(a, 3, axis=0))),
    "-2-norm": (1, *in_numpy(lambda xp, a: xp.linalg.norm(a, -2, axis=0))),
    "svdvals": (1, *in_numpy(lambda xp, a: xp.linalg.svdvals(a[:5]))),
    "eigvalsh": (1, *in_numpy(lambda xp, a: xp.linalg.eigvalsh(a[:5]))),
    "Q": (0, *in_numpy(lambda xp, a: xp.linalg.qr(a)[0])),
    "R": (1, *in_numpy(lambda xp, a: xp.linalg.qr(a)[1])),
    "cov": (2, *in_numpy(lambda xp, a: xp.cov(a.T))),
    "corrcoef": (0, *in_numpy(lambda xp, a: xp.corrcoef(a.T))),
    "quantile": (1, *in_numpy(lambda xp, a: xp.quantile(a, [0.1, 0.5], 0))),
    "linspace": (1, *in_numpy(lambda xp, a: xp.linspace(-a.max(), a.max(), 40, dtype=a.dtype))),
    "cosine": (
        0,
        lambda a: scipy.spatial.distance.cdist(a, a, "cosine"),
        lambda a: gpula.cdist(a, a, "cosine"),
    ),
}


def matrix(seed):
    rng = np.random.default_rng(seed)
    return rng.choice([-3.0, -2, -1, 1, 2, 3], (8, 5)) + 12 * np.eye(8, 5)


@pytest.mark.parametrize("name", CASES)
@given(seed=st.integers(0, 2))
def test_dense_results(dtype, name, seed):
    power, reference, function = CASES[name]
    a = matrix(seed)
    for exponent in exponents(dtype):
        found = function(gpula.asarray(scaled(a, exponent, dtype)))
        assert_scaled(found, reference(a), power * exponent, dtype)


def test_rank(dtype):
    a = matrix(0)
    a[:, 4] = a[:, 0]
    for exponent in exponents(dtype):
        x = scaled(a, exponent, dtype)
        assert linalg.matrix_rank(x) == linalg.lstsq(x, x[:, 0])[2] == 4


def test_a_covariance_whose_sum_overflows(dtype):
    a, exponent = sample((500, 3)), np.finfo(dtype).maxexp // 2 - 4
    assert_scaled(gpula.cov(scaled(a.T, exponent, dtype)), np.cov(a.T), 2 * exponent, dtype)
    with pytest.warns(RuntimeWarning, match="overflowed"):
        streamed.cov(scaled(a, exponent, dtype))


def test_streamed_least_squares_are_right_or_refused(dtype):
    a = np.tile(matrix(0), (2, 1))
    expected = np.linalg.lstsq(a[:, :4], a[:, 4])[0]
    top, *inside, tiny, tiniest = exponents(dtype)
    for exponent in inside:
        x = scaled(a, exponent, dtype)
        assert_scaled(streamed.lstsq(x[:, :4], x[:, 4])[0], expected, 0, dtype)
    for exponent in (top, tiny, tiniest):
        x = scaled(a, exponent, dtype)
        with pytest.raises(np.linalg.LinAlgError, match="outside the range"):
            streamed.lstsq(x[:, :4], x[:, 4])


TRIDIAGONAL = 12 * np.eye(40) - 3 * np.eye(40, k=1) - 3 * np.eye(40, k=-1)


@pytest.mark.parametrize("method", [sparse.cg, sparse.bicgstab, sparse.gmres])
@pytest.mark.parametrize("M", [None, "jacobi"])
def test_krylov_solvers(dtype, method, M):
    b = np.full(40, 9.0)
    expected, rtol = np.linalg.solve(TRIDIAGONAL, b), 100 * float(np.finfo(dtype).eps)

    def solve(of_a, of_b):
        a = sp.csr_array(scaled(TRIDIAGONAL, of_a, dtype))
        return method(a, scaled(b, of_b, dtype), rtol=rtol, M=M)

    top, *_, bottom = exponents(dtype)
    for of_a, of_b in [*((each, each) for each in exponents(dtype)), (0, top), (top, 9)]:
        x, info = solve(of_a, of_b)
        assert info == 0, (of_a, of_b)
        assert_scaled(x, expected, of_b - of_a, dtype)
    # The type cannot hold these solutions.
    for of_a, of_b in [(-9, top), (bottom, top), (top, bottom), (0, bottom)]:
        assert solve(of_a, of_b).info > 0


def test_spsolve(dtype):
    for exponent in exponents(dtype):
        a = sp.eye_array(2500, dtype=dtype) * scaled(2, exponent, dtype)
        found = sparse.spsolve(a, scaled(np.full(2500, 9), exponent, dtype))
        assert_scaled(found, np.full(2500, 4.5), 0, dtype)


def test_sparse_spectra(dtype):
    expected = np.linalg.eigvalsh(TRIDIAGONAL)[-2:]
    for exponent in exponents(dtype):
        a = sp.csr_array(scaled(TRIDIAGONAL, exponent, dtype))
        assert_scaled(sparse.eigsh(a, 2)[0], expected, exponent, dtype)
        assert_scaled(sparse.svds(a, 2)[1], expected, exponent, dtype)
