"""Systems that must be solved whatever their size and scaling, or refused."""

import pickle
import warnings

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as reference
from numpy.linalg import LinAlgError, norm
from sparse_matrices import grid, laplacian_of, line, mesh, normal, scattered, shuffled
from support import needs_doubles

import gpula
from gpula import sparse
from gpula.sparse import linalg

pytestmark = needs_doubles
SIZES = [1, 7, 2000, 2001, 11_000]


def scales(n, digits, seed):
    return 10.0 ** np.random.default_rng(seed).uniform(-digits, digits, n)


def saddle_point(n):
    m = n // 4
    links = sp.eye_array(m, n - m) - 0.5 * sp.eye_array(m, n - m, k=1)
    return sp.block_array([[mesh(n - m), links.T], [links, sp.csr_array((m, m))]], format="csr")


SYSTEMS = {
    "definite": mesh,
    "negative definite": lambda n: -shuffled(mesh(n)),
    "convection": lambda n: shuffled(mesh(n, wind=0.9)),
    "rows shuffled": lambda n: (line(n) + 2 * sp.eye_array(n))[np.argsort(normal(n))],
    "indefinite": lambda n: shuffled(mesh(n) - 1.37 * sp.eye_array(n)),
    "saddle point": saddle_point,
    "well connected": lambda n: scattered((n, n)) + 9 * sp.eye_array(n),
    "complex": lambda n: shuffled(mesh(n) - (1 + 0.5j) * sp.eye_array(n)),
    "hermitian": lambda n: shuffled(mesh(n) + 0.1j * (line(n, 1) - line(n)) + sp.eye_array(n)),
}


def backward_error(a, x, b):
    return (abs(b - a @ x) / (abs(a) @ abs(x) + abs(b) + 1e-300)).max()


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.parametrize("digits", [(0, 0), (100, 0), (0, 100), (12, 12)])
def test_systems_are_solved_at_any_size_and_scaling(name, n, digits):
    if name == "well connected" and any(digits):
        n = min(n, 2100)
    rows, columns = scales(n, digits[0], 1), scales(n, digits[1], 2)
    a = sp.diags_array(rows) @ SYSTEMS[name](n) @ sp.diags_array(columns)
    x = (2 + np.cos(np.arange(n))) / columns
    found = linalg.spsolve(a, a @ x).to_numpy()
    assert backward_error(a, found, a @ x) < 1e-13
    np.testing.assert_allclose(found, x, rtol=1e-7)


@pytest.mark.parametrize("side", [20, 50, 110])
@pytest.mark.parametrize("penalty", [1e8, 1e12, 1e30, 1e200])
@pytest.mark.parametrize("wind", [0, 0.3])
def test_penalty_rows_hide_nothing(side, penalty, wind):
    b = np.r_[np.full(side, penalty), np.zeros(side**2 - side)]
    a = sp.csr_array(grid(side, wind) + sp.diags_array(b))
    expected = reference.spsolve(a, b)
    np.testing.assert_allclose(linalg.spsolve(a, b), expected, rtol=1e-9, atol=1e-22)


def test_small_parts_of_a_solution_are_right_too():
    a = shuffled(mesh(5000) + sp.eye_array(5000))
    b = np.eye(1, 5000)[0]
    np.testing.assert_allclose(linalg.spsolve(a, b), reference.spsolve(a, b), rtol=1e-9, atol=1e-28)


def test_a_long_chain_and_several_sides():
    a, b = shuffled(line(30_000)), normal(30_000, 3)
    b[:, 1] = 0
    expected = reference.spsolve(a, b)
    np.testing.assert_allclose(linalg.spsolve(a, b), expected, atol=1e-6 * abs(expected).max())


def replaced_row(a, row):
    a = a.tolil()
    a[3] = row
    return a.tocsr()


SINGULAR = {
    "empty row": lambda n: replaced_row(mesh(n), 0),
    "repeated row": lambda n: replaced_row(mesh(n), mesh(n)[[5]]),
    "dependent row": lambda n: replaced_row(mesh(n), 0.1 * mesh(n)[[5]] + 0.7 * mesh(n)[[6]]),
    "laplacian": lambda n: shuffled(laplacian_of(mesh(n))),
    "weighted laplacian": lambda n: laplacian_of(mesh(n) * scales(n, 1, 0)),
    "by its pattern": lambda n: sp.block_diag([[[1, 0, 0], [2, 0, 0], [1, 1, 1]], mesh(n - 3)]),
}


@pytest.mark.parametrize("n", [9, 2000, 2001, 11_000])
@pytest.mark.parametrize("name", SINGULAR)
def test_singular_systems_are_refused(name, n):
    with pytest.raises(LinAlgError, match="singular"):
        linalg.spsolve(SINGULAR[name](n), 1 + normal(n))


@pytest.mark.parametrize("singular_rows", [6000, 2])
def test_a_well_connected_singular_system_is_refused_without_factors(singular_rows):
    graph = laplacian_of(scattered((6000, 6000)) + line(6000))
    a = graph if singular_rows > 2 else sp.block_diag([graph + line(6000), [[1, -2], [-2, 4]]])
    with pytest.raises(LinAlgError, match="singular: b has a part in its null space"):
        linalg.spsolve(a, 1 + normal(a.shape[0]))
    b = a @ normal(a.shape[0])
    np.testing.assert_allclose(a @ linalg.spsolve(a, b).to_numpy(), b, atol=1e-10)


@pytest.mark.parametrize("n", [400, 2500])
def test_a_singular_system_that_has_solutions_gives_one_with_a_warning(n):
    a = SINGULAR["weighted laplacian"](n)
    b = a @ normal(n)
    with pytest.warns(RuntimeWarning, match="so do others"):
        np.testing.assert_allclose(a @ linalg.spsolve(a, b).to_numpy(), b, atol=1e-10)


@pytest.mark.parametrize("n", [300, 2500])
def test_floats_integers_and_a_solution_out_of_range(n):
    a = shuffled(mesh(n) + sp.eye_array(n))
    found = linalg.spsolve(a.astype("float32"), np.ones(n, "float32"))
    assert found.dtype == "float32"
    np.testing.assert_allclose(found, reference.spsolve(a, np.ones(n)), rtol=1e-4)
    np.testing.assert_allclose(linalg.spsolve(a.astype(int), np.ones(n, int)), found, rtol=1e-4)
    with pytest.raises(LinAlgError, match="out of the range"):
        linalg.spsolve(a * 1e-200, np.full(n, 1e200))


def test_without_scipy_iteration_serves(monkeypatch):
    a, b = sparse.csr_array(mesh(2500, wind=0.5)), normal(2500)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    np.testing.assert_allclose(a @ linalg.spsolve(a, b), b, atol=1e-12)
    with pytest.raises(RuntimeError, match="SciPy"):
        linalg.splu(a)


@pytest.mark.parametrize("name", ["convection", "rows shuffled", "saddle point", "complex"])
@pytest.mark.parametrize("n", [5, 3000])
def test_kept_factors(name, n):
    a = sp.csr_array(sp.diags_array(scales(n, 3, 0)) @ SYSTEMS[name](n))
    factors = linalg.splu(a)
    for trans, matrix in {"N": a, "T": a.T, "H": a.T.conj()}.items():
        for b in (normal(n), normal(n, 37), normal(n, 2) * (1 + 2j)):
            assert backward_error(matrix, factors.solve(b, trans).to_numpy(), b) < 1e-13
    product = (factors.L @ factors.U).to_scipy("csr")[factors.perm_r][:, factors.perm_c]
    assert abs(product - a).max() < 1e-10 * abs(a).max()
    np.testing.assert_array_equal(factors.L.diagonal(), 1)
    again = pickle.loads(pickle.dumps(linalg.factorized(a)))
    np.testing.assert_allclose(again(normal(n)), factors.solve(normal(n)))


def test_many_sides_stay_on_the_device():
    factors, b = linalg.splu(grid(40)), gpula.asarray(normal(1600, 200))
    before = gpula.stats()["bytes_downloaded"]
    x = factors.solve(b)
    assert gpula.stats()["bytes_downloaded"] - before < 1000
    np.testing.assert_allclose(grid(40) @ x.to_numpy(), b, atol=1e-11)
    with pytest.raises(RuntimeError, match="singular"):
        linalg.splu(SINGULAR["repeated row"](20))


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("unit", [True, False])
@pytest.mark.parametrize("per_row", [3, 300])
def test_triangles(lower, unit, per_row):
    n = 20_000 if per_row == 3 else 700
    a = scattered((n, n), per_row) / per_row / 3 + 2 * sp.eye_array(n)
    side = sp.tril(a, format="csr") if lower else sp.triu(a, format="csr")
    for b in (normal(n), normal(n, 6) * 1j):
        expected = reference.spsolve_triangular(side, b, lower, unit_diagonal=unit)
        found = linalg.spsolve_triangular(a, b, lower, unit_diagonal=unit)
        np.testing.assert_allclose(found, expected, atol=1e-12)


def operators_for(a):
    on_device = sparse.csr_array(a)
    return [
        a,
        reference.aslinearoperator(a),
        reference.LinearOperator(a.shape, a.dot, a.T.conj().dot, dtype=a.dtype),
        linalg.LinearOperator(a.shape, on_device.dot, on_device.T.conj().dot),
        (2 * linalg.aslinearoperator(a).H - linalg.aslinearoperator(a.T.conj())).H,
    ]


@pytest.mark.parametrize(
    ("method", "name"),
    [
        ("cg", "definite"), ("cg", "hermitian"), ("minres", "saddle point"), ("gmres", "complex"),
        ("minres", "hermitian"), ("bicgstab", "convection"), ("bicgstab", "complex"),
    ],
)  # fmt: skip
def test_matrices_and_operators_real_and_complex(method, name):
    a = SYSTEMS[name](120)
    for b in (normal(120), normal(120) + 1j * normal(120, seed=1)):
        for given in operators_for(a):
            x, info = getattr(linalg, method)(given, b, rtol=1e-10)
            assert info == 0
            assert norm(a @ x.to_numpy() - b) <= 1.01e-10 * norm(b)


def test_minres_with_a_shift_and_a_preconditioner():
    a, b = grid(12), normal(144)
    for given, M in [
        (a, "ichol0"),
        (reference.aslinearoperator(a), sparse.Preconditioner(a, "amg")),
    ]:
        x, info = linalg.minres(given, b, shift=0.7, rtol=1e-10, M=M)
        assert info == 0
        np.testing.assert_allclose((a - 0.7 * sp.eye_array(144)) @ x.to_numpy(), b, atol=1e-8)
    with pytest.raises(ValueError, match="not symmetric"):
        linalg.minres(reference.aslinearoperator(grid(12, wind=0.5)), b)


@pytest.mark.parametrize("shape", [(90, 40), (40, 90)])
@pytest.mark.parametrize("damp", [0, 0.5])
@pytest.mark.parametrize("unit", [1, 1 + 2j])
def test_lsqr_matches_scipy(shape, damp, unit):
    a, b = scattered(shape) * unit, normal(shape[0])
    options = {"damp": damp, "atol": 1e-12, "btol": 1e-12, "iter_lim": 999, "calc_var": True}
    expected = reference.lsqr(a, b, **options)
    for given in operators_for(a):
        found = linalg.lsqr(given, b, **options)
        np.testing.assert_allclose(found[0], expected[0], atol=1e-9)
        assert found[1] == expected[1]
        assert found[3:5] == pytest.approx(expected[3:5], abs=1e-8)
    assert linalg.lsqr(a, 0 * b)[1:3] == (0, 0)
    assert linalg.lsqr(a, b, iter_lim=2)[1:3] == (7, 2)


def test_operators_that_misbehave():
    def operator(function):
        return linalg.LinearOperator((4, 4), function, dtype=float)

    def in_place(x):
        x *= 2
        return x

    with warnings.catch_warnings(action="error"):
        np.testing.assert_allclose(linalg.cg(operator(in_place), np.ones(4)).x, 0.5)
    assert linalg.gmres(operator(lambda x: x * np.nan), np.ones(4)).info > 0
    for call, error, says in [
        (lambda: linalg.cg(operator(lambda x: x[1:]), np.ones(4)), ValueError, r"into \(3,\)"),
        (lambda: linalg.cg(operator(lambda x: 1j * x), np.ones(4)), TypeError, "complex"),
        (lambda: linalg.cg(operator(lambda x: 1 / 0), np.ones(4)), ZeroDivisionError, "zero"),
        (lambda: linalg.cg(operator(abs), np.ones(4), M="ilu0"), TypeError, "entries"),
        (lambda: linalg.lsqr(operator(abs), np.ones(4)), NotImplementedError, "rmatvec"),
        (lambda: linalg.spsolve(operator(abs), np.ones(4)), TypeError, "entries"),
        (lambda: linalg.eigsh(operator(lambda x: x * np.inf), 1), LinAlgError, "infinity"),
    ]:
        with pytest.raises(error, match=says):
            call()
