"""LU and Cholesky factors that are kept, beside SciPy's."""

import numpy as np
import pytest
import scipy.linalg
from matrices import assert_small, general_matrices, norm, random_matrix, wide
from support import REAL, assert_matches, sweep

import gpula
from gpula import linalg

DTYPES = sweep(["float64", "complex128"], ["float32", "float64", "complex64", "complex128"])
each_dtype = pytest.mark.parametrize("dtype", DTYPES)


def tolerances(dtype):
    return {"rtol": 1e4 * np.finfo(dtype).eps, "atol": 1e4 * np.finfo(dtype).eps}


@each_dtype
@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (5, 1), (70, 70), (75, 34), (34, 75)])
def test_lu_of_hard_matrices(shape, dtype):
    for name, a in general_matrices(*shape, dtype):
        p, lower, upper = map(wide, linalg.lu(a))
        np.testing.assert_array_equal(np.triu(lower), np.eye(*lower.shape))
        np.testing.assert_array_equal(p @ p.T, np.eye(len(a)))
        assert not np.tril(upper, -1).any()
        assert abs(lower).max() < 1.42
        assert_small(p @ lower @ upper - a, norm(a), a, name)
        np.testing.assert_array_equal(linalg.lu(a)[2].to_numpy(), upper)


@each_dtype
@pytest.mark.parametrize("shape", [(37, 37), (2, 3, 9, 4), (4, 9)])
def test_every_form_of_lu_is_scipys(shape, dtype):
    a = random_matrix(shape, dtype)
    forms = [("lu_factor", {})] + [("lu", {name: True}) for name in ("permute_l", "p_indices")]
    for name, options in [*forms, ("lu", {})]:
        found, expected = (getattr(module, name)(a, **options) for module in (linalg, scipy.linalg))
        for ours, theirs in zip(found, expected, strict=True):
            assert_matches(ours, theirs, **tolerances(dtype))


@each_dtype
def test_lu_solve_takes_either_librarys_factors(dtype):
    a, b = random_matrix((70, 70), dtype), random_matrix((70, 3), dtype)
    for factors in (linalg.lu_factor(a), scipy.linalg.lu_factor(a)):
        for trans, system in enumerate([a, a.T, a.conj().T]):
            x = linalg.lu_solve(factors, b, trans)
            assert x.dtype == a.dtype
            assert_small(system @ wide(x) - b, norm(a) * norm(x), a, trans)
            vector = linalg.lu_solve(factors, b[:, 0], trans=trans)
            assert_matches(vector, x.to_numpy()[:, 0], **tolerances(dtype))


def test_lu_solve_of_stacks():
    a, b = random_matrix((3, 6, 6), REAL), random_matrix((2, 1, 6, 2), REAL)
    assert_matches(linalg.lu_solve(linalg.lu_factor(a), b), np.linalg.solve(a, b), 1e-10, 1e-10)


@pytest.mark.may_be_empty
def test_lu_of_odd_input():
    with pytest.warns(RuntimeWarning, match="Diagonal number 2 is exactly zero"):
        factors, pivots = linalg.lu_factor(np.ones((3, 3), REAL))
    for shape in ((0, 0), (3, 0), (0, 3), (0, 2, 2)):
        p, lower, upper = linalg.lu(np.zeros(shape, REAL))
        assert_matches(p @ lower @ upper, np.zeros(shape, REAL))
    for function in (linalg.lu, linalg.lu_factor, linalg.cho_factor):
        with pytest.raises(ValueError, match="must not contain infs or NaNs"):
            function(np.full((2, 2), np.nan, REAL))
    b = gpula.ones(3, dtype=REAL)
    for bad in ([0, 1, 3], [0, -1, 2], [0, 1], [0, 1, 2**32 + 2], [0.5, 1, 2]):
        with pytest.raises((ValueError, TypeError, IndexError), match="pivots"):
            linalg.lu_solve((factors, bad), b)
    with pytest.raises(ValueError, match="trans must be"):
        linalg.lu_solve((factors, pivots), b, 3)
    with pytest.raises(ValueError, match="must be compatible"):
        linalg.lu_solve((factors, pivots), b[:2])


@each_dtype
@pytest.mark.parametrize("lower", [False, True])
def test_cho_factor_serves_either_librarys_cho_solve(lower, dtype):
    x, b = random_matrix((37, 90), dtype), random_matrix((37, 2), dtype)
    a = x @ x.conj().T
    expected = np.linalg.solve(a, b)
    factor, flag = linalg.cho_factor(np.tril(a) if lower else np.triu(a), lower)
    assert flag is lower
    np.testing.assert_allclose(
        scipy.linalg.cho_solve((factor.to_numpy(), flag), b), expected, **tolerances(dtype)
    )
    for kept in ((factor, flag), scipy.linalg.cho_factor(a, lower)):
        assert_matches(linalg.cho_solve(kept, b), expected, **tolerances(dtype))


@each_dtype
@pytest.mark.parametrize(("n", "rank"), [(1, 1), (70, 70), (70, 32), (300, 41)])
def test_pivoted_cholesky_is_lapacks(n, rank, dtype):
    x = random_matrix((n, rank), dtype) if rank < n else random_matrix((n, 2 * n), dtype)
    a = x @ x.conj().T
    tol = float(np.finfo(dtype).eps ** 0.5)
    pstrf = scipy.linalg.get_lapack_funcs("pstrf", [a])
    expected, order, _, _ = pstrf(a, tol=tol * n, lower=True)
    expected = np.tril(expected) * (np.arange(n) < rank)
    for upper in (False, True):
        unread = np.triu(np.full((n, n), np.nan, dtype), 1)
        found = linalg.pivoted_cholesky(
            a + (unread.T if upper else unread), upper=upper, tol=tol * n
        )
        assert found.rank == rank
        assert_matches(found.pivots, order - 1)
        assert_matches(found.factor, expected.conj().T if upper else expected, **tolerances(dtype))


@each_dtype
def test_pivoted_cholesky_of_a_stack_of_hard_matrices(dtype):
    names, roots = zip(*general_matrices(45, 45, dtype), strict=True)
    stack = (wide(roots) @ wide(roots).conj().mT / 45).astype(dtype)
    found = [part.to_numpy() for part in linalg.pivoted_cholesky(stack)]
    np.testing.assert_array_equal(linalg.pivoted_cholesky(stack).factor.to_numpy(), found[0])
    for name, a, lower, order, rank in zip(names, stack, *found, strict=True):
        assert sorted(order) == list(range(45))
        assert not np.triu(lower, 1).any()
        assert np.count_nonzero(lower.any(0)) == rank
        assert_small(wide(lower) @ wide(lower).conj().T - a[order][:, order], norm(a), a, name)
    ranks = dict(zip(names, found[2], strict=True))
    assert (ranks["zero"], ranks["ones"], ranks["clustered"]) == (0, 1, 45)


def test_pivoted_cholesky_refuses_what_it_cannot_factor():
    for a in ([[1, 2], [2, 1]], [[0, 1], [1, 0]], [[-1, 0], [0, -1]]):
        with pytest.raises(np.linalg.LinAlgError, match="not positive semidefinite"):
            linalg.pivoted_cholesky(np.array(a, REAL))
    with pytest.raises(np.linalg.LinAlgError, match="holds NaN"):
        linalg.pivoted_cholesky(np.array([[1, 0], [np.nan, 1]], REAL))
    with pytest.raises(ValueError, match="not NaN"):
        linalg.pivoted_cholesky(np.eye(2, dtype=REAL), tol=np.nan)
    assert linalg.pivoted_cholesky(np.zeros((0, 0), REAL)).rank == 0
