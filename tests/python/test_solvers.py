import numpy as np
import pytest
import scipy.linalg
from matrices import assert_small, general_matrices, norm, symmetric_matrices, wide
from support import REALS, assert_matches, check, sweep

import gpula
from gpula import linalg

# On both sides of the leaf, the triangle, each panel width and the block.
SIZES = sweep(
    [1, 2, 7, 9, 31, 32, 33, 65, 129, 257],
    [*range(1, 70), 127, 128, 129, 255, 256, 257, 511, 512, 513, 1100],
)
SINGULAR = ("rank-deficient", "ones", "zero")


def random(*shape, dtype="float64"):
    return np.random.default_rng(len(shape) + sum(shape)).standard_normal(shape).astype(dtype)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("n", SIZES)
def test_solutions_have_small_residuals(n, dtype):
    solved = set()
    for name, a in general_matrices(n, n, dtype):
        if name in SINGULAR or (name == "Wilkinson" and n < 5):
            continue
        b = a @ random(n, 3, dtype=dtype)
        try:
            x = linalg.solve(a, b)
        except linalg.LinAlgError as error:
            assert "Singular" in str(error), name
            assert np.linalg.matrix_rank(a) < n, name
            continue
        assert x.dtype == dtype
        assert_small(wide(a) @ wide(x) - b, norm(a) * norm(x) / n, a, name)
        solved.add(name)
    assert solved >= {"random", "huge", "tiny", "clustered"}


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("n", SIZES)
def test_cholesky_reproduces_the_matrix(n, dtype):
    for name, a in symmetric_matrices(n, dtype):
        if norm(a) == 0:
            continue
        shift = 4 * n * np.finfo(dtype).eps * norm(a) - np.linalg.eigvalsh(wide(a))[0]
        a = (a + shift * np.eye(n)).astype(dtype)
        # The other triangle must not be read.
        factor = wide(linalg.cholesky(np.where(np.tri(n), a, np.nan)))
        assert np.array_equal(factor, np.tril(factor))
        assert_small(factor @ factor.T - a, norm(a), a, name)


@pytest.mark.parametrize("n", [1, 33, 100])
@pytest.mark.parametrize("columns", [(), (1,), (65,)])
def test_triangular_solves_match_scipy(n, columns):
    a, b = random(n, n) / n + 2 * np.eye(n), random(n, *columns)
    for lower, trans, unit in np.ndindex(2, 2, 2):
        options = {"lower": bool(lower), "trans": trans, "unit_diagonal": bool(unit)}
        expected = scipy.linalg.solve_triangular(a, b, **options)
        assert_matches(linalg.solve_triangular(a, b, **options), expected, atol=1e-13)
    for lower in (False, True):
        expected = scipy.linalg.cho_solve((a, lower), b)
        assert_matches(linalg.cho_solve((a, lower), b), expected, atol=1e-13)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3, 3), (1, 1), (2, 3, 5, 5), (3, 40, 40), (70, 70)])
@pytest.mark.may_be_empty
def test_stacks_match_numpy(shape):
    a = random(*shape)
    positive = a @ a.mT + np.eye(shape[-1])
    close = {"rtol": 1e-9, "atol": 1e-11}
    for name in ("inv", "det", "cholesky"):
        check(lambda xp, a, name=name: getattr(xp.linalg, name)(a), positive, **close)
    check(lambda xp, a: xp.linalg.cholesky(a, upper=True), positive, **close)
    for part in (0, 1):
        check(lambda xp, a, part=part: xp.linalg.slogdet(a)[part], a, **close)
    for b in (random(shape[-1]), random(shape[-1], 67), random(2, *shape[:-1], 0)):
        check(lambda xp, a, b: xp.linalg.solve(a[..., ::-1, :].mT, b), a, b, **close)
    for power in (-3, 0, 1, 6):
        check(lambda xp, a, n=power: xp.linalg.matrix_power(a / 9, n), positive, rtol=1e-6)


def test_a_stack_of_small_matrices_takes_one_or_two_launches():
    a, b = gpula.asarray(np.eye(6) + random(500, 6, 6) / 20), gpula.asarray(random(500, 6, 2))
    for work in (lambda: linalg.cholesky(a), lambda: linalg.inv(a), lambda: linalg.solve(a, b)):
        counts = []
        # A first run may check the device, and a busy machine may have a launch cut to time it.
        for _ in range(3):
            before = gpula.stats()["kernels_launched"]
            gpula.synchronize(work())
            counts.append(gpula.stats()["kernels_launched"] - before)
        assert min(counts) in (1, 2)


def test_pivoting_and_integers():
    assert_matches(linalg.inv([[0, 1], [1, 0]]), [[0.0, 1.0], [1.0, 0.0]])
    assert_matches(linalg.solve([[1e-20, 1], [1, 1]], [1, 2]), [1.0, 1.0])
    assert_matches(linalg.det([[0, 2], [3, 0]]), -6.0)


def test_determinants_at_the_extremes():
    assert_matches(linalg.det(np.diag([1e200, 1e200, 1e-200, 1e-200])), 1.0, rtol=1e-12)
    assert [x.item() for x in linalg.slogdet(np.ones((3, 3)))] == [0, -np.inf]
    assert np.isnan(linalg.det([[1, np.nan], [2, 3]]).item())


@pytest.mark.parametrize("n", [3, 50])
def test_bad_matrices_raise_numpys_error(n):
    for function in (linalg.inv, lambda a: linalg.solve(a, np.ones(n))):
        with pytest.raises(np.linalg.LinAlgError, match="Singular matrix"):
            function(np.stack([np.eye(n), np.ones((n, n))]))
    with pytest.raises(np.linalg.LinAlgError, match=f"not positive definite.*order {n}"):
        linalg.cholesky(np.diag([1.0] * (n - 1) + [-1]))
    with pytest.raises(np.linalg.LinAlgError, match=r"First zero in diagonal \[0\]"):
        linalg.solve_triangular(np.diag(np.arange(n)), np.ones(n))
    for name in ("inv", "cholesky", "det", "eigh", "eigvalsh"):
        with pytest.raises(np.linalg.LinAlgError, match="must be square"):
            getattr(linalg, name)(np.ones((n, n + 1)))
    with pytest.raises(ValueError, match="same number of rows"):
        linalg.solve(np.eye(n), np.ones(n + 1))


@pytest.mark.parametrize("n", [3, 50])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_values_that_are_not_finite_are_refused(n, bad):
    for place in [(0, 0), (n - 1, 0), (n - 1, n - 1), (0, n - 1)]:
        a = np.eye(n)
        a[place] = bad
        lower_only = ["cholesky", "eigh", "eigvalsh"] if place[0] >= place[1] else []
        for name in ["svd", "svdvals", "pinv", *lower_only]:
            with pytest.raises(np.linalg.LinAlgError, match="NaN or infinity"):
                getattr(linalg, name)(a)


def test_complex_matrices_match_numpy():
    a, b = random(5, 5) + 1j * random(5, 5).T, random(5, 2)
    for name in ("inv", "det", "svdvals", "eigvalsh", "eigvals", "pinv"):
        check(lambda xp, a, name=name: getattr(xp.linalg, name)(a), a, rtol=1e-10)
    for lower in (False, True):
        expected = scipy.linalg.solve_triangular(a, b, "C", lower, unit_diagonal=True)
        assert_matches(linalg.solve_triangular(a, b, "C", lower, True), expected, rtol=1e-10)
        factor = np.linalg.cholesky(a @ a.conj().T, upper=not lower)
        expected = scipy.linalg.cho_solve((factor, lower), b)
        assert_matches(linalg.cho_solve((factor, lower), b), expected, rtol=1e-9)
