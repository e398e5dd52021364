from pathlib import Path

import numpy as np
import pytest
from matrices import (
    assert_orthonormal,
    assert_small,
    general_matrices,
    norm,
    random_matrix,
    symmetric_matrices,
    wide,
    with_singular_values,
)
from support import REALS, assert_matches, check, sweep, usable

import gpula
from gpula import linalg

EDGES = [*range(1, 36), 63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513]
SIZES = sweep([1, 2, 3, 9, 16, 17, 33, 65], EDGES)
SHAPES = [(n, n) for n in SIZES] + [(1, 5), (5, 1), (40, 9), (31, 70)]
# The last is tall enough to be factored in blocks of rows, twice over.
LARGE_SHAPES = [(300, 257), (257, 300), (8192 + 7, 7), (8192 + 41, 40), (700_000, 25)]


def random(*shape):
    return np.random.default_rng(len(shape) + sum(shape)).standard_normal(shape)


def assert_is_qr(a, name="random", mode="reduced"):
    q, r = linalg.qr(a, mode=mode)
    assert np.array_equal(wide(r), np.triu(wide(r)))
    assert_orthonormal(q, a, name)
    assert_small(wide(q) @ wide(r) - a, norm(a), a, name)


def assert_is_svd(a, name="random", full=False):
    u, values, vh = linalg.svd(a, full_matrices=full)
    k = min(a.shape[-2:])
    assert_orthonormal(u, a, name)
    assert_orthonormal(vh.mT, a, name)
    assert_small(
        wide(u)[..., :k] * wide(values)[..., None, :] @ wide(vh)[..., :k, :] - a, norm(a), a, name
    )
    for found in map(wide, (values, linalg.svdvals(a))):
        assert np.all(np.diff(found) <= 0)
        assert np.all(found >= 0)
        assert_small((found - np.linalg.svdvals(wide(a)))[..., None, :], norm(a), a, name)


def assert_is_eigensystem(a, name="random"):
    values, vectors = linalg.eigh(a)
    assert_orthonormal(vectors, a, name)
    assert_small(
        wide(vectors) * wide(values)[..., None, :] @ wide(vectors).conj().mT - a, norm(a), a, name
    )
    for found in map(wide, (values, linalg.eigvalsh(a))):
        assert np.all(np.diff(found) >= 0)
        assert_small((found - np.linalg.eigvalsh(wide(a)))[..., None, :], norm(a), a, name)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("shape", SHAPES)
def test_qr_and_svd_meet_lapacks_threshold(shape, dtype):
    for name, a in general_matrices(*shape, dtype):
        assert_is_qr(a, name)
        assert_is_svd(a, name)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("n", SIZES)
def test_eigh_meets_lapacks_threshold(n, dtype):
    for name, a in symmetric_matrices(n, dtype):
        assert_is_eigensystem(a, name)


@pytest.mark.parametrize("shape", sweep(LARGE_SHAPES[:-1], LARGE_SHAPES))
def test_large_matrices_have_numpys_very_factors(shape):
    a = random(*shape)
    for ours, theirs in zip(linalg.qr(a), np.linalg.qr(a), strict=True):
        assert_matches(ours, theirs, atol=1e-10)
    assert_is_svd(a)
    assert_is_eigensystem(a.T @ a)


@pytest.mark.parametrize("dtype", sweep(["complex128"], ["complex64", "complex128"]))
@pytest.mark.parametrize("shape", sweep([(1, 1), (9, 9), (70, 70), (40, 9), (67, 90)], SHAPES))
def test_complex_matrices_meet_lapacks_threshold_on_the_device(shape, dtype):
    for name, a in general_matrices(*shape, dtype):
        assert_is_qr(a, name)
        assert_is_svd(a, name, full=name == "random")
    for name, a in symmetric_matrices(shape[0], dtype):
        assert_is_eigensystem(a, name)
    on_device = gpula.asarray(random_matrix(shape, dtype))
    before = gpula.stats()["bytes_downloaded"]
    first, again = linalg.svd(on_device), linalg.svd(on_device)
    assert gpula.stats()["bytes_downloaded"] - before <= 100 * max(shape)
    for ours, repeated in zip(first, again, strict=True):
        assert_matches(ours, repeated.to_numpy())


@pytest.mark.may_be_empty
@pytest.mark.parametrize(("rows", "columns", "rank"), [(40, 9, 9), (400, 9, 4), (9, 40, 9)])
def test_what_is_built_on_complex_singular_values(rows, columns, rank):
    dtype = usable("complex128")
    a = random_matrix((rows, rank), dtype) @ random_matrix((rank, columns), dtype)
    b = random_matrix((rows, 2), dtype)
    close = {"rtol": 1e-9, "atol": 1e-9}
    for response in (b, b[:, 0].real):
        found, expected = linalg.lstsq(a, response, 1e-5), np.linalg.lstsq(a, response, 1e-5)
        assert found[2] == rank
        for part in (0, 1, 3):
            assert_matches(found[part], expected[part], **close)
    huge = np.finfo(dtype).max / 100
    assert_matches(linalg.lstsq(a * huge, b * huge, 1e-5)[0], np.linalg.pinv(a, 1e-5) @ b, **close)
    check(lambda xp, a: xp.linalg.pinv(a, 1e-5), a, **close)
    check(lambda xp, a: xp.linalg.matrix_rank(a), a)
    check(lambda xp, a: xp.linalg.eigvalsh(a[:9, :9], "U"), a, **close)
    for order in (2, "nuc"):
        check(lambda xp, a, order=order: xp.linalg.norm(a, order), a, **close)
    u, values, vh = linalg.truncated_svd(a, rank)
    assert_matches(u * values @ vh, a, **close)


def test_hard_tall_matrices():
    for name, a in general_matrices(8300, 20, "float64"):
        assert_is_qr(a, name)


@pytest.mark.parametrize("shape", [(2, 3, 7, 4), (50, 3, 3), (2, 20, 37)])
def test_stacks_and_complete_factors(shape):
    a = random(*shape)
    assert_is_qr(a, mode="complete")
    assert_is_svd(a, full=True)
    assert_is_eigensystem(a.mT @ a)
    check(lambda xp, a: xp.linalg.pinv(a), a, atol=1e-9)
    check(lambda xp, a: xp.linalg.eigvalsh(a[..., :3, :3], UPLO="U"), a, atol=1e-13)
    check(lambda xp, a: xp.linalg.matrix_rank(a[..., :2] @ a[..., :2, :]), a)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (0, 2, 2)])
def test_empty_matrices_have_numpys_shapes(shape):
    a = np.ones(shape)
    for function in (
        lambda xp, a: xp.linalg.qr(a),
        lambda xp, a: xp.linalg.qr(a, mode="complete"),
        lambda xp, a: xp.linalg.svd(a),
        lambda xp, a: xp.linalg.svd(a, full_matrices=False),
        lambda xp, a: xp.linalg.eigh(a.mT @ a),
    ):
        ours, theirs = function(gpula, gpula.asarray(a)), function(np, a)
        assert [part.shape for part in ours] == [part.shape for part in theirs]


@pytest.mark.parametrize(
    ("rows", "columns", "rank"), [(40, 9, 9), (40, 9, 4), (9, 40, 9), (9, 9, 9), (5, 3, 0)]
)
@pytest.mark.parametrize("targets", [(), (3,)])
@pytest.mark.may_be_empty
def test_least_squares_match_numpy(rows, columns, rank, targets):
    a = with_singular_values(np.random.default_rng(0), rows, columns, np.geomspace(9, 1, rank))
    b = random(rows, *targets)
    solution, residuals, found_rank, values = linalg.lstsq(a, b)
    expected = np.linalg.lstsq(a, b)
    assert found_rank == expected[2] == rank
    for ours, index in ((solution, 0), (residuals, 1), (values, 3)):
        assert_matches(ours, expected[index], atol=1e-12)


def test_longleys_regression_has_nists_certified_coefficients():
    table = np.loadtxt(Path(__file__).parent / "fixtures" / "longley.txt")
    certified = [
        -3482258.63459582, 15.0618722713733, -0.358191792925910e-1, -2.02022980381683,
        -1.03322686717359, -0.511041056535807e-1, 1829.15146461355,
    ]  # fmt: skip
    design = np.column_stack([np.ones(16), table[:, 1:]])
    assert_matches(linalg.lstsq(design, table[:, 0])[0], certified, rtol=1e-10)


def test_truncated_svd_finds_the_leading_terms():
    a = with_singular_values(np.random.default_rng(0), 120, 70, 0.7 ** np.arange(70))
    u, values, vh = map(np.asarray, linalg.truncated_svd(a, 5))
    np.testing.assert_allclose(values, 0.7 ** np.arange(5), rtol=1e-10)
    assert np.linalg.norm(a - u * values @ vh, 2) == pytest.approx(0.7**5)
    with pytest.raises(ValueError, match="from 1 to 70"):
        linalg.truncated_svd(a, 71)


@pytest.mark.parametrize("order", ["fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf])
def test_norms_and_condition_numbers_match_numpy(order):
    a = random(3, 5, 5)
    check(lambda xp, a: xp.linalg.matrix_norm(a, ord=order, keepdims=True), a, rtol=1e-11)
    check(lambda xp, a: xp.linalg.norm(a, order, axis=(2, 0), keepdims=True), a, rtol=1e-11)
    # NumPy cannot take the nuclear norm of a singular matrix's inverse.
    a[1] *= order == "nuc"
    check(lambda xp, a: np.linalg.cond(a, order), a, rtol=1e-11)


def test_cross_products():
    check(
        lambda xp, a, b: xp.linalg.cross(a, b, axis=-2), random(4, 3, 2), random(3, 1), atol=1e-14
    )
