"""A few eigenvalues, singular values and principal components, against LAPACK's whole sets."""

import runpy
import warnings
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg as reference
from numpy.linalg import LinAlgError
from sparse_matrices import grid, laplacian_of, line, mesh, normal, scattered, shuffled
from support import needs_doubles

import gpula
from gpula import sparse
from gpula.sparse import linalg

pytestmark = needs_doubles


def symmetric(a):
    return sp.csr_array(a + a.T.conj())


def with_hubs(n):
    random = np.random.default_rng(0)
    places = random.integers(n, size=4 * n), random.zipf(1.5, 4 * n) % n
    return symmetric(sp.csr_array((np.ones(4 * n), places), (n, n)))


MATRICES = {
    "line": line,
    "mesh": lambda n: mesh(n) - 3.1 * sp.eye_array(n),
    "random": lambda n: symmetric(scattered((n, n))),
    "hubs": with_hubs,
    "laplacian with hubs": lambda n: laplacian_of(with_hubs(n) + line(n)),
    "five components": lambda n: shuffled(sp.block_diag([laplacian_of(mesh(n // 5))] * 5).tocsr()),
    "hermitian": lambda n: symmetric(scattered((n, n)) + 1j * scattered((n, n), seed=1)),
    "low rank": lambda n: (b := scattered((3, n), 40)).T @ b,
}


def wanted_of(every, k, which):
    if which == "BE":
        return np.r_[every[: k // 2], every[len(every) - (k - k // 2) :]]
    merit = {"LM": abs(every), "SM": -abs(every), "LA": every, "SA": -every}[which]
    return np.sort(every[np.argsort(-merit)[:k]])


def assert_pairs(a, found, expected, slack, mass=None):
    values, vectors = map(np.asarray, found)
    weighted = vectors if mass is None else mass @ vectors
    np.testing.assert_allclose(values, expected, rtol=0, atol=slack)
    np.testing.assert_allclose(a @ vectors, weighted * values, rtol=0, atol=10 * slack)
    np.testing.assert_allclose(vectors.T.conj() @ weighted, np.eye(len(values)), atol=1e-9)


@pytest.mark.parametrize("name", MATRICES)
@pytest.mark.parametrize("which", ["LM", "SM", "LA", "SA", "BE"])
@pytest.mark.parametrize(("n", "k"), [(30, 7), (600, 1), (600, 7), (900, 20)])
def test_each_end_of_the_spectrum(name, which, n, k):
    a = MATRICES[name](n)
    every = np.linalg.eigvalsh(a.toarray())
    found = linalg.eigsh(a, k, which=which)
    assert_pairs(a, found, wanted_of(every, k, which), 1e-11 * abs(every).max())


@pytest.mark.parametrize("n", [40, 1000])
@pytest.mark.parametrize(
    "outliers", [[1e8], [1e14], [-1e14, 3e20], [1e30] * 9, [1e100] * 3, [1e150]]
)
def test_huge_values_spoil_no_others(n, outliers):
    a = shuffled(sp.diags_array(np.r_[np.arange(1.0, n), outliers], format="csr"))
    every, k = np.sort(a.diagonal()), len(outliers) + 3
    for which in ("LM", "LA", "SA", "BE"):
        np.testing.assert_allclose(
            linalg.eigsh(a, k, which=which)[0], wanted_of(every, k, which), 1e-10
        )
    np.testing.assert_allclose(linalg.svds(a, k)[1], np.sort(abs(every))[-k:], 1e-10)


@pytest.mark.parametrize("penalty", [1e14, 1e30])
def test_penalty_rows_spoil_no_values(penalty):
    a = grid(20) + sp.diags_array(np.r_[np.full(20, penalty), np.zeros(380)])
    expected = np.linalg.eigvalsh(grid(20)[20:, 20:].toarray())[:3]
    for options in ({"which": "SA"}, {"which": "SM"}, {"sigma": 0}):
        np.testing.assert_allclose(linalg.eigsh(a, 3, **options)[0], expected, 1e-9)
    with pytest.raises(ValueError, match="not symmetric"):
        linalg.eigsh(a + 0.5 * sp.eye_array(400, k=1))


@pytest.mark.parametrize("huge_rows", [600, 2000])
@pytest.mark.parametrize("small", [grid(15) + 30 * sp.eye_array(225), laplacian_of(grid(15))])
def test_a_majority_of_huge_rows_spoils_no_value_silently(small, huge_rows):
    a = shuffled(sp.block_diag([small, 1e20 * sp.eye_array(huge_rows)]).tocsr())
    expected = np.linalg.eigvalsh(small.toarray())[:3]
    for options in ({"which": "SM"}, {"sigma": 0}):
        np.testing.assert_allclose(linalg.eigsh(a, 3, **options)[0], expected, 1e-10, 1e-12)
    with pytest.warns(RuntimeWarning, match="Give a sigma"):
        linalg.eigsh(a, 3, which="SA")
    doubts = pytest.raises((RuntimeWarning, LinAlgError), match=r"uncertain|no convergence")
    with warnings.catch_warnings(action="error"), doubts:
        linalg.svds(a, 3, which="SM")


@pytest.mark.parametrize("scale", [1, 1e-200])
@pytest.mark.parametrize("a", [mesh(300), 0 * mesh(300), -sp.eye_array(300)])
def test_both_ends_at_any_scale_and_where_they_meet(a, scale):
    values, vectors = linalg.eigsh(a * scale, 5, which="BE")
    expected = wanted_of(np.linalg.eigvalsh(a.toarray()), 5, "BE")
    assert_pairs(a, (np.asarray(values) / (scale if a.sum() else 1), vectors), expected, 1e-10)


@pytest.mark.parametrize("side", [12, 60])
@pytest.mark.parametrize("sigma", [0, 1.234, 4, -3])
def test_values_near_a_shift(side, sigma):
    a = shuffled(laplacian_of(grid(side)))
    path = 2 - 2 * np.cos(np.pi * np.arange(side) / side)
    every = np.add.outer(path, path).ravel()
    values, vectors = found = linalg.eigsh(a, 5, sigma=sigma)
    np.testing.assert_allclose(
        np.sort(abs(values - sigma)), np.sort(abs(every - sigma))[:5], atol=1e-10
    )
    assert_pairs(a, found, values.to_numpy(), 1e-10)
    again = linalg.eigsh(a, 5, sigma=sigma, v0=vectors[:, 0])[0]
    np.testing.assert_allclose(
        np.sort(abs(again - sigma)), np.sort(abs(values - sigma)), atol=1e-10
    )


@pytest.mark.parametrize("shift", [0, 0.05])
def test_the_smallest_of_a_large_graph(shift):
    a = shuffled(laplacian_of(grid(50))) - shift * sp.eye_array(2500)
    path = 2 - 2 * np.cos(np.pi * np.arange(50) / 50)
    expected = wanted_of(np.add.outer(path, path).ravel() - shift, 4, "SM")
    for given in (a, linalg.aslinearoperator(a))[: 1 if shift else 2]:
        assert_pairs(a, linalg.eigsh(given, 4, which="SM"), expected, 1e-10)


def test_a_large_operator_is_inverted_by_iteration():
    a = sp.diags_array(np.r_[-3, -1, 0.5, 2, np.linspace(5, 6, 2100)])
    found = linalg.eigsh(linalg.aslinearoperator(a), 2, sigma=0.1)
    assert_pairs(a, found, [-1, 0.5], 1e-10)


def test_a_mass_matrix_and_ones_own_inverse():
    a, mass = mesh(300), 6 * sp.eye_array(300) - line(300)
    every = scipy.linalg.eigh(a.toarray(), mass.toarray(), eigvals_only=True)
    assert_pairs(a, linalg.eigsh(a, 4, mass), every[-4:], 1e-10, mass)
    assert_pairs(a, linalg.eigsh(a, 4, mass, sigma=0), every[:4], 1e-10, mass)
    inverse = reference.LinearOperator(a.shape, reference.factorized(a.tocsc()))
    assert_pairs(a, linalg.eigsh(a, 4, mass, sigma=0, OPinv=inverse), every[:4], 1e-10, mass)
    with pytest.raises(LinAlgError, match="M: the matrix is not positive definite"):
        linalg.eigsh(a, 4, -mass)


@pytest.mark.parametrize("name", ["line", "hubs", "laplacian with hubs", "low rank"])
@pytest.mark.parametrize("which", ["LM", "SA"])
def test_floats(name, which):
    a = MATRICES[name](600)
    every = np.linalg.eigvalsh(a.toarray())
    found = linalg.eigsh(a.astype("float32"), 5, which=which)[0]
    assert found.dtype == "float32"
    np.testing.assert_allclose(found, wanted_of(every, 5, which), atol=1e-5 * abs(every).max())


@pytest.mark.parametrize(
    "a",
    [
        scattered((900, 300)), scattered((300, 900)) * (1 + 2j), MATRICES["low rank"](400)[:300],
        sp.diags_array(0.01 ** np.arange(300.0)) @ mesh(300), 0 * mesh(300), scattered((50, 7)),
    ],
    ids=["tall", "wide and complex", "low rank", "graded", "zero", "narrow"],
)  # fmt: skip
def test_singular_triplets(a):
    every = np.linalg.svdvals(a.toarray())
    for given in (a, reference.aslinearoperator(a)):
        u, s, vh = map(np.asarray, linalg.svds(given, 7))
        np.testing.assert_allclose(s[::-1], every[:7], atol=1e-13 * every[0])
        np.testing.assert_allclose(a @ vh.T.conj(), u * s, atol=1e-10 * every[0])
        np.testing.assert_allclose(u.T.conj() @ a, vh * s[:, None], atol=1e-10 * every[0])
        np.testing.assert_allclose(u.T.conj() @ u, np.eye(7), atol=1e-12)


def test_the_smallest_singular_values():
    a = scattered((900, 300))
    np.testing.assert_allclose(
        linalg.svds(a, 3, which="SM")[1], np.linalg.svdvals(a.toarray())[:-4:-1]
    )


@pytest.mark.parametrize("M", [None, "jacobi", "ichol0", "amg"])
def test_lobpcg_with_each_preconditioner(M):
    a = grid(20)
    values, vectors, history = linalg.lobpcg(
        a, normal(400, 4), M=M, largest=False, retLambdaHistory=True
    )
    assert_pairs(a, (values, vectors), np.linalg.eigvalsh(a.toarray())[:4], 1e-9)
    assert len(history) < (70 if M in ("ichol0", "amg") else 300)


def test_lobpcg_with_mass_constraints_and_operators():
    a, mass = laplacian_of(mesh(200)), 6 * sp.eye_array(200) - line(200)
    every = scipy.linalg.eigh(a.toarray(), mass.toarray(), eigvals_only=True)
    on_device = sparse.csr_array(a)
    for given in (a, reference.aslinearoperator(a), lambda x: on_device @ x):
        found = linalg.lobpcg(given, normal(200, 3), mass, Y=np.ones((200, 1)), largest=False)
        assert_pairs(a, found, every[1:4], 1e-8, mass)
    assert_pairs(a, linalg.lobpcg(a, normal(200, 3), mass, largest=False), every[:3], 1e-8, mass)
    small = MATRICES["hermitian"](7)
    assert_pairs(
        small, linalg.lobpcg(small, normal(7, 3)), np.linalg.eigvalsh(small.toarray())[:3:-1], 1e-7
    )
    with pytest.warns(UserWarning, match="no convergence"):
        linalg.lobpcg(a, normal(200, 3), maxiter=2)
    with pytest.raises(ValueError, match="independent"):
        linalg.lobpcg(a, np.ones((200, 2)))


@pytest.mark.parametrize("shape", [(2000, 300), (300, 2000), (9, 5)])
@pytest.mark.parametrize(("center", "scale"), [(True, False), (True, True), (False, False)])
def test_principal_components(shape, center, scale):
    dense = abs(scattered(shape, 20).toarray())
    dense[:, 1], dense[:, 2], dense[:, 3] = 0, 0.1, 1e4 + normal(shape[0])
    deviations = dense.std(0, ddof=1)
    means, scales = dense.mean(0) * center, np.where(scale & (deviations > 1e-9), deviations, 1)
    standard = (dense - means) / scales
    _, values, vh = np.linalg.svd(standard, full_matrices=False)
    found = sparse.pca(sp.csr_array(dense), 3, center=center, scale=scale)
    np.testing.assert_allclose(found.explained_variance, values[:3] ** 2 / (shape[0] - 1), 1e-9)
    np.testing.assert_allclose(
        found.explained_variance_ratio, values[:3] ** 2 / sum(values**2), 1e-9
    )
    np.testing.assert_allclose(abs(found.components), abs(vh[:3]), atol=1e-7)
    np.testing.assert_allclose(found.scores, standard @ np.asarray(found.components).T, atol=1e-8)
    np.testing.assert_allclose([found.mean, found.scale], [means, scales], 1e-10)


def test_principal_components_take_little_memory_beside_the_matrix():
    host = scattered((60_000, 2000), 200)
    host.data[host.indices < 3] *= 10
    a = sparse.csr_array(host)
    gpula.release_cached_memory()
    before = gpula.stats()["bytes_in_use"]
    found = sparse.pca(a, 3)
    assert gpula.stats()["bytes_peak"] - before < 2 * 12 * a.nnz
    np.testing.assert_allclose(found.mean, host.mean(0), atol=1e-14)
    assert abs(a.T.to_scipy() - host.T).max() == 0


def test_the_example_finds_its_communities():
    example = Path(__file__).parents[2] / "examples/spectral_clustering.py"
    assert runpy.run_path(str(example))["agreement"] > 0.99
