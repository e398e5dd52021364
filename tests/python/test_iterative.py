import signal

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as reference
from machines import POCL, RUSTICL, RUSTICL_AS_GPU, needs_mesa
from numpy.linalg import LinAlgError, norm
from sparse_matrices import grid, line
from support import assert_matches, sweep

from gpula import sparse

METHODS = [sparse.cg, sparse.bicgstab, sparse.gmres]
PRECONDITIONERS = ["jacobi", "ilu0", "ilut", "ichol0", "amg"]


def random_vector(a):
    return np.random.default_rng(0).standard_normal(a.shape[0]).astype(a.dtype)


def assert_solves(found, a, b, rtol):
    x, info = found
    scale = abs(b).max()
    true_residual = norm((b - a @ x.to_numpy()) / scale) / norm(b / scale)
    assert (info, x.dtype) == (0, a.dtype)
    assert true_residual <= 1.01 * rtol
    assert found.residual == pytest.approx(true_residual, abs=rtol / 50)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("M", [None, *PRECONDITIONERS])
@pytest.mark.parametrize("scale", [1, 1e8, 1e-150])
def test_every_method_and_preconditioner_solves_at_any_scale(method, M, scale):
    a = grid(19) * scale
    b = random_vector(a) * scale
    assert_solves(method(a, b, rtol=1e-9, M=M), a, b, 1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("M", [None, "jacobi", "ilu0", "amg"])
def test_systems_that_end_at_once(method, M):
    twice = 2 * sp.eye_array(300)
    b = random_vector(twice)
    found = method(twice, b, rtol=1e-12, M=M)
    assert_matches(found.x, b / 2, rtol=1e-12)
    assert found.iterations == 1
    for guess in (None, b):
        found = method(twice, 0 * b, guess, M=M)
        assert (found.info, found.iterations, found.residual) == (0, 0, 0)
        assert_matches(found.x, 0 * b)
    assert method(twice, b, b / 2, M=M).iterations == 0
    assert method(sp.csr_array((0, 0)), np.ones(0), M=M).x.shape == (0,)


@pytest.mark.parametrize("M", sweep([None, "ilu0"], [None, *PRECONDITIONERS]))
def test_floats(M):
    a = grid(19).astype("float32")
    assert_solves(sparse.cg(a, random_vector(a), rtol=1e-4, M=M), a, random_vector(a), 1e-4)


def test_iteration_counts_match_scipy_and_fall_with_preconditioning():
    a = grid(40)
    b, steps = random_vector(a), []
    reference.cg(a, b, rtol=1e-8, callback=steps.append)
    counts = {
        M: sparse.cg(a, b, rtol=1e-8, M=M).iterations for M in (None, "ilu0", "ichol0", "amg")
    }
    assert counts[None] == pytest.approx(len(steps), abs=1)
    assert counts["ilu0"] == pytest.approx(counts["ichol0"], abs=1)
    assert counts["amg"] < counts["ilu0"] / 2 < counts[None] / 4


@pytest.mark.parametrize("name", ["ilu0", "ilut", "ichol0"])
@pytest.mark.parametrize("copies", [1, 600])
def test_incomplete_factors_of_tridiagonal_matrices_are_exact(name, copies):
    a = sp.kron(sp.eye_array(copies), line(4200 // copies), format="csr") * 1e8
    x = random_vector(a)
    assert_matches(sparse.Preconditioner(a, name)(a @ x), x, atol=1e-7)


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_matrix_that_is_not_symmetric(method):
    a = grid(19, wind=0.8)
    assert_solves(method(a, random_vector(a), rtol=1e-10, M="ilu0"), a, random_vector(a), 1e-10)


def test_a_negative_definite_matrix():
    a = -grid(19)
    assert_solves(sparse.cg(a, random_vector(a), M="jacobi"), a, random_vector(a), 1e-5)
    with pytest.raises(LinAlgError, match="not positive"):
        sparse.cg(a, random_vector(a), M="ichol0")


@pytest.mark.parametrize("method", METHODS)
def test_failure_is_reported_with_the_true_residual(method):
    a = grid(19)
    b = random_vector(a)
    singular = sp.diags_array([0.0, *np.ones(360)])
    for matrix, options in [(a, {"maxiter": 2}), (a, {"rtol": 0}), (singular, {}), (0 * a, {})]:
        found = method(matrix, b, **options)
        assert found.info > 0
        true_residual = norm(b - matrix @ found.x.to_numpy()) / norm(b)
        assert found.residual == pytest.approx(true_residual, abs=1e-14)


def test_callbacks_and_preconditioners_of_ones_own():
    a = grid(19)
    b, iterates, estimates = random_vector(a), [], []
    found = sparse.cg(a, b, callback=iterates.append, M=sp.eye_array(361) / 4)
    assert len(iterates) == found.iterations
    assert_matches(iterates[-1], found.x.to_numpy())
    exact = reference.LinearOperator(a.shape, reference.factorized(a.tocsc()))
    found = sparse.gmres(a, b, M=lambda x: exact @ np.asarray(x), callback=estimates.append)
    assert len(estimates) == found.iterations == 1
    x, _ = reference.cg(reference.aslinearoperator(sparse.csr_array(a)), b, rtol=1e-10)
    np.testing.assert_allclose(a @ x, b, atol=1e-8)


def test_a_solve_can_be_interrupted():
    a = sparse.csr_array(line(2000))
    with pytest.raises(KeyboardInterrupt, match=r"^$"):
        sparse.cg(a, np.ones(2000), callback=lambda x: signal.raise_signal(signal.SIGINT))
    assert a.sum() == 2


def test_spsolve_finds_a_method():
    # The first is ill-conditioned, and the last has no diagonal.
    swap = sp.kron(sp.eye_array(1100), [[0, 1], [2, 0]], format="csr") * 1.0
    for a in (line(2100), grid(46, wind=0.8), grid(5), swap):
        b = np.ones(a.shape[0])
        assert_matches(sparse.spsolve(a, b), reference.spsolve(a, b), rtol=1e-8)
    with pytest.raises(LinAlgError, match="singular: row 0"):
        sparse.spsolve(sp.diags_array([0.0, *np.ones(2100)]), np.ones(2101))


@pytest.mark.parametrize(
    ("call", "error", "says"),
    [
        (lambda: sparse.cg(np.ones((2, 3)), [1, 1]), ValueError, "square"),
        (lambda: sparse.cg(line(3), [1, 1]), ValueError, "vector of 3"),
        (lambda: sparse.cg(line(2), [1, np.nan]), LinAlgError, "not finite"),
        (lambda: sparse.cg(line(2) * np.inf, [1, 1]), LinAlgError, "NaN or infinity"),
        (lambda: sparse.cg(line(2) * 1j, [1, 1], M="ilu0"), TypeError, "complex"),
        (lambda: sparse.cg(line(2), [1, 1], rtol=np.nan), ValueError, "tolerances"),
        (lambda: sparse.cg(line(2), [1, 1], M="lu"), ValueError, "no preconditioner 'lu'"),
        (lambda: sparse.cg(line(2), [1, 1], M=lambda x: x[1:]), ValueError, "turned a vector"),
        (lambda: sparse.cg([[0.0, 1], [1, 0]], [1, 1], M="jacobi"), LinAlgError, "diagonal"),
        (lambda: sparse.cg([[0.0, 1], [1, 0]], [1, 1], M="ilut"), LinAlgError, "pivot"),
        (lambda: sparse.gmres(line(2), [1, 1], restart=0), ValueError, "at least 1"),
        (lambda: sparse.eigsh(line(9, wind=0.5)), ValueError, "not symmetric"),
        (lambda: sparse.eigsh(line(3)), ValueError, "k must be from 1 to 3"),
        (lambda: sparse.eigsh(line(999), 1, maxiter=1), LinAlgError, "no convergence"),
    ],
)
def test_bad_input(call, error, says):
    with pytest.raises(error, match=says):
        call()


def test_a_row_too_long_to_factor_is_refused():
    arrow = sp.eye_array(200_000, format="lil")
    arrow[-1] = 1
    with pytest.raises(LinAlgError, match="rows of up to 200000 entries"):
        sparse.Preconditioner(arrow, "ilu0")


@pytest.mark.parametrize("which", ["LM", "LA", "SA"])
def test_eigenpairs_with_repeated_values(which):
    for a in (1e150 * (grid(12) - 5 * sp.eye_array(144)), 2 * sp.eye_array(90), 0 * line(5)):
        every = np.linalg.eigvalsh(a.toarray())
        merit = {"LM": abs(every), "LA": every, "SA": -every}[which]
        values, vectors = map(np.asarray, sparse.eigsh(a, 4, which=which))
        slack = 1e-11 * abs(every).max()
        np.testing.assert_allclose(values, np.sort(every[np.argsort(-merit)[:4]]), atol=slack)
        np.testing.assert_allclose(a @ vectors, vectors * values, atol=slack)
        np.testing.assert_allclose(vectors.T @ vectors, np.eye(4), atol=1e-12)


def test_singular_triplets():
    wide = sp.random_array((60, 131), density=0.1, random_state=0)
    graded = sp.diags_array([1, 1e-5, 1e-9, *np.zeros(77)])
    for a in (wide, wide.T, graded):
        u, s, vh = map(np.asarray, sparse.svds(a, 4))
        np.testing.assert_allclose(s[::-1], np.linalg.svdvals(a.toarray())[:4], atol=1e-12)
        np.testing.assert_allclose(a @ vh.T, u * s, atol=1e-10)
        np.testing.assert_allclose(a.T @ u, vh.T * s, atol=1e-10)


@needs_mesa
def test_on_a_device_that_is_not_on_the_first_platform(machine):
    machine.register(RUSTICL, POCL)
    machine.run(
        f"""
        import scipy.sparse as sp
        assert gpula.current_device() in gpula.platforms()[1].devices
        a = sp.diags_array([-1.0, 2.1, -1], offsets=[-1, 0, 1], shape=(400, 400))
        for M in {PRECONDITIONERS}:
            x, info = gpula.sparse.cg(a, np.ones(400), rtol=1e-10, M=M)
            assert info == 0 and np.allclose(a @ x.to_numpy(), 1)
        """,
        GPULA_DEVICE="pocl",
        **RUSTICL_AS_GPU,
    )
