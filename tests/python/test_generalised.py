"""The generalised symmetric eigenproblem, beside SciPy's."""

import numpy as np
import pytest
import scipy.linalg
from matrices import assert_small, norm, wide
from support import REAL, assert_matches, sweep

from gpula import linalg


def pencil(n, dtype, condition):
    rng = np.random.default_rng(n)
    x, y = rng.standard_normal((2, n, n))
    if np.dtype(dtype).kind == "c":
        x, y = x + 1j * y.T, y + 1j * x.T
    q = np.linalg.qr(y)[0]
    b = q * np.geomspace(1, 1 / condition, n) @ q.conj().T
    return (x + x.conj().T).astype(dtype), ((b + b.conj().T) / 2).astype(dtype)


@pytest.mark.parametrize(
    "dtype", sweep(["float64", "complex128"], ["float64", "float32", "complex128"])
)
@pytest.mark.parametrize("kind", [1, 2, 3])
@pytest.mark.parametrize(("n", "condition"), [(1, 1), (45, 10), (45, 1e4)])
def test_each_type_of_problem_from_either_triangle(n, condition, kind, dtype):
    a, b = pencil(n, dtype, condition)
    expected = scipy.linalg.eigh(wide(a), wide(b), type=kind, eigvals_only=True)
    unread = np.triu(np.full((n, n), np.nan, dtype), 1)
    for lower, junk in ((True, unread), (False, unread.T)):
        values, vectors = linalg.eigh(a + junk, b + junk, lower=lower, type=kind)
        assert (values.dtype, vectors.dtype) == (a.real.dtype, a.dtype)
        w, x, big_a, big_b = map(wide, (values, vectors, a, b))
        for found in (w, wide(linalg.eigvalsh(a + junk, b + junk, lower=lower, type=kind))):
            assert_small((found - expected)[None], condition * abs(expected).max(), a, "values")
        if kind == 1:
            residual, scale = big_a @ x - big_b @ x * w, norm(a) + norm(b) * abs(w).max()
        else:
            product = big_a @ big_b if kind == 2 else big_b @ big_a
            residual, scale = product @ x - x * w, norm(a) * norm(b)
        assert_small(residual, scale * norm(x), a, "residual")
        weighted = np.linalg.solve(big_b, x) if kind == 3 else big_b @ x
        assert_small(x.conj().T @ weighted - np.eye(n), condition, a, "orthogonality")


def test_one_b_serves_a_stack():
    a, b = pencil(5, REAL, 10)
    values = scipy.linalg.eigh(a, b, eigvals_only=True)
    found = linalg.eigh(np.array([a, 2 * a]), b, eigvals_only=True)
    assert_matches(found, np.array([values, 2 * values]), rtol=1e-12, atol=1e-12)


def test_the_second_argument_may_still_be_uplo():
    a = np.array([[2, 1], [5, 2]], REAL)
    for found in (linalg.eigh(a, "U")[0], linalg.eigh(a, UPLO="u")[0], linalg.eigvalsh(a, "U")):
        assert_matches(found, np.array([1, 3], REAL), rtol=1e-14)


def test_bad_pencils_are_refused():
    a, b = pencil(3, REAL, 10)
    with pytest.raises(np.linalg.LinAlgError, match=r"'b' must be positive definite.*order 1"):
        linalg.eigh(a, -b)
    with pytest.raises(np.linalg.LinAlgError, match="'a': the matrix holds NaN"):
        linalg.eigh(a * np.nan, b)
    with pytest.raises(ValueError, match="must be compatible"):
        linalg.eigh(a, b[:2, :2])
    with pytest.raises(ValueError, match="type must be 1, 2 or 3, not 4"):
        linalg.eigh(a, b, type=4)
