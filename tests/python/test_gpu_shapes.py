"""Comparisons with NumPy at sizes that reach several work-groups and several panels.

CI runs this file under GPULA_PROFILE too, so it works without doubles and builds few kernels.
"""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.spatial.distance
from matrices import assert_orthonormal, assert_small, norm, wide
from support import REAL, assert_matches, check, sample

import gpula
from gpula import linalg

EPSILON = float(np.finfo(REAL).eps)


def random(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(REAL)


def test_elementwise_work_on_views():
    x = sample((131, 262))
    check(lambda xp, x: x[::-1, ::2] * x[:, 131:].T + x[0, :131], x)
    check(lambda xp, x: x.T.copy(), x)


@pytest.mark.parametrize("name", ["sum", "argmax", "any"])
def test_reductions_by_axis(name):
    for shape in [(301, 517), (20011, 3), (3, 20011)]:
        x = sample(shape) if name != "any" else np.random.default_rng(0).random(shape) < 0.002
        for axis in (None, 0, 1):
            check(lambda xp, x, axis=axis: getattr(xp, name)(x, axis), x)


def test_reductions_that_feed_their_own_rows():
    def standardised(xp, x):
        return (x - x.max(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)

    for shape in [(37, 1000), (5, 5001)]:
        check(standardised, random(*shape), atol=100 * EPSILON)


def test_scans():
    for shape, axis in [((70_001,), 0), ((37, 2500), 1), ((900, 11), 1), ((2500, 37), 0)]:
        check(lambda xp, x, axis=axis: xp.cumsum(x, axis), sample(shape))


def test_sorts():
    check(lambda xp, x: xp.argsort(x, stable=True), np.round(random(30_011), 2))


def test_masks_and_scatter():
    check(lambda xp, x: x[x > 3], sample(70_001))

    def scattered(xp, x, positions, values):
        x[positions] = values
        return x

    positions = np.random.default_rng(0).integers(-5000, 5000, 20_011)
    check(scattered, sample(5000), positions, sample(20_011, seed=1))


@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_products_in_each_layout(orders):
    a = np.asarray(sample((261, 150), seed=1), order=orders[0])
    b = np.asarray(sample((150, 259), seed=2), order=orders[1])
    check(lambda xp, a, b: a @ b, a, b)


def test_products_by_the_portable_int8_unit(monkeypatch):
    monkeypatch.setenv("GPULA_GEMM", "ozaki")
    monkeypatch.setenv("GPULA_INT8", "portable")
    check(lambda xp, a, b: a @ b, sample((131, 150), "int8", 1), sample((150, 67), "int8", 2))


@pytest.mark.parametrize("shape", [(9, 3), (20011, 3), (3001, 70)])
def test_tall_cross_products_with_and_without_weights(shape):
    x, w = sample(shape), sample((shape[0], 1), seed=1)
    check(lambda xp, x: x.T @ x, x)
    check(lambda xp, x, w: x.T @ (x * w), x, w)


def test_products_with_vectors():
    check(lambda xp, a, b: a @ b, sample((301, 517)), sample(517))


@pytest.mark.parametrize("shape", [(150, 150), (70, 9, 9)])
def test_solve_and_cholesky(shape):
    a, b = random(*shape), random(*shape[:-1], 3)
    x = linalg.solve(a, b)
    assert_small(wide(a) @ wide(x) - b, norm(a) * norm(x) / shape[-1], a, "solve")
    positive = a @ a.mT + shape[-1] * np.eye(shape[-1], dtype=REAL)
    check(lambda xp, a: xp.linalg.cholesky(a), positive, atol=500 * EPSILON)


def test_qr():
    a = random(150, 101)
    for ours, theirs in zip(linalg.qr(a), np.linalg.qr(a), strict=True):
        assert_matches(ours, theirs, atol=2000 * EPSILON)


def test_eigh():
    a = random(101, 101)
    a += a.T.copy()
    values, vectors = linalg.eigh(a)
    assert_matches(values, np.linalg.eigvalsh(a), atol=10 * EPSILON * norm(a))
    assert_orthonormal(vectors, a, "eigh")
    assert_small(wide(a) @ wide(vectors) - wide(vectors) * wide(values), norm(a), a, "eigh")


def test_svd():
    a = random(90, 70)
    u, values, vh = linalg.svd(a, full_matrices=False)
    assert_matches(values, np.linalg.svdvals(a), atol=10 * EPSILON * norm(a))
    assert_orthonormal(u, a, "svd")
    assert_orthonormal(vh.T, a, "svd")
    assert_small(wide(u) * wide(values) @ wide(vh) - a, norm(a), a, "svd")


def test_distances_and_covariance():
    x, y = random(1100, 70), random(67, 70)
    expected = scipy.spatial.distance.cdist(x, y).astype(REAL)
    assert_matches(gpula.cdist(x, y), expected, rtol=20 * EPSILON)
    assert_matches(gpula.cov(x.T), np.cov(x.T).astype(REAL), atol=50 * EPSILON)


def test_a_sparse_row_that_spans_more_tiles_than_a_group_has_items():
    dense = np.zeros((5, 300_000), REAL)
    dense[1], dense[3, :40_000] = 1, 2
    x = (np.arange(600_000) % 3).reshape(-1, 2).astype(REAL)
    assert_matches(gpula.sparse.csr_array(sp.csr_array(dense)) @ x, dense @ x)


def test_sparse_substitution():
    # Short rows in wide levels, and then long rows in a chain.
    dense = random(1500, 1500) / 1500
    dense[:1400] *= np.random.default_rng(1).random((1400, 1500)) < 0.002
    dense = np.tril(dense) + np.eye(1500, dtype=REAL)
    for b in (random(1500), random(1500, 9)):
        x = gpula.sparse.linalg.spsolve_triangular(sp.csr_array(dense), b)
        np.testing.assert_allclose(dense @ x.to_numpy(), b, atol=100 * EPSILON)


def test_sparse_products():
    dense = sample((700, 1500)) * (np.random.default_rng(1).random((700, 1500)) < 0.01)
    dense[5], dense[100:300] = 1, 0
    a = gpula.sparse.csr_array(sp.csr_array(dense))
    for x in (sample(1500), sample((1500, 2)), sample((1500, 5)), sample((1500, 67))):
        assert_matches(a @ x, dense @ x)


@pytest.mark.filterwarnings("ignore:.*no double precision")
def test_selection_and_histograms():
    x = np.round(random(30_011), 2)
    check(lambda xp, x: xp.argsort(x[:30_000].reshape(100, 300), 0, stable=True), x)
    assert_matches(gpula.top_k(gpula.asarray(x), 9).indices, np.argsort(-x, stable=True)[:9])
    check(lambda xp, x: xp.histogram(x, 30)[0], x)
    check(lambda xp, x, w: xp.bincount(x, w), (abs(x) * 2000).astype(np.int64), sample(x.size))
