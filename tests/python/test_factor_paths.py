"""Residuals of LU, Cholesky, QR and the reductions, on each side of their kernels' thresholds."""

import hashlib

import numpy as np
import pytest
from support import run_python, sweep

import gpula
from gpula import linalg

REAL = "float64" if gpula.current_device().has_double else "float32"
COMPLEX = np.result_type(REAL, "complex64").name
TYPES = sweep([REAL, COMPLEX], sorted({"float32", "complex64", REAL, COMPLEX}))
# One launch, one panel, several, and several groups to a panel.
SIZES = sweep([1, 32, 33, 97, 531], [1, 2, 16, 17, 31, 32, 33, 64, 129, 257, 512, 513, 1301, 2600])


@pytest.fixture(autouse=True)
def _use_the_kernels(monkeypatch):
    monkeypatch.setenv("GPULA_HOST_LAPACK", "0")


def normal(shape, dtype, seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def awkward(kind, n, dtype):
    a = normal((n, n), dtype)
    scales = np.logspace(0, np.log10(np.finfo(dtype).eps) * 0.7, n).astype(dtype)
    if kind == "graded":
        return scales[:, None] * a * scales[::-1]
    if kind == "ill-conditioned":
        return np.linalg.qr(a)[0] * scales @ np.linalg.qr(a.T)[0]
    return a


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def assert_small(residual, *factors):
    """LAPACK's own tests allow 30 n eps, in the 1-norm."""

    def norm(a):
        return np.linalg.norm(a, 1, axis=(-2, -1))

    bound = max(residual.shape[-2], 10) * np.finfo(residual.dtype).eps
    assert np.all(norm(residual) <= bound * np.prod([norm(f) for f in factors], axis=0))


def check_solve(a, sides):
    b = normal((*a.shape[:-1], sides), a.dtype, 1)
    x = linalg.solve(a, b).to_numpy()
    assert_small(a @ x - b, a, x)


def check_cholesky(a):
    a = a @ adjoint(a) + (100 * np.finfo(a.dtype).eps) * a.shape[-1] * np.eye(
        a.shape[-1], dtype=a.dtype
    )
    lower = linalg.cholesky(np.tril(a)).to_numpy()
    assert np.array_equal(lower, np.tril(lower))
    assert_small(lower @ adjoint(lower) - a, a)
    upper = linalg.cholesky(np.triu(a), upper=True).to_numpy()
    assert_small(adjoint(upper) @ upper - a, a)


def check_qr(a):
    q, r = (part.to_numpy() for part in linalg.qr(a))
    assert np.array_equal(r, np.triu(r))
    assert_small(q @ r - a, a)
    assert_small(adjoint(q) @ q - np.eye(q.shape[-1], dtype=a.dtype), q)
    return r


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("kind", sweep(["normal"], ["normal", "graded", "ill-conditioned"]))
def test_square_matrices(kind, n, dtype):
    a = awkward(kind, n, dtype)
    check_solve(a, 1)
    check_solve(a, 41)
    inverse = linalg.inv(a).to_numpy()
    assert_small(a @ inverse - np.eye(n, dtype=dtype), a, inverse)
    check_cholesky(a)
    check_qr(a)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("kind", ["graded", "ill-conditioned"])
def test_awkward_matrices(kind, dtype):
    a = awkward(kind, 70, dtype)
    check_solve(a, 3)
    check_cholesky(a)
    check_qr(a)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    "shape", sweep([(70, 33), (33, 70), (1100, 35)], [(600, 1300), (70_000, 70)])
)
def test_qr_has_lapacks_signs_and_takes_dependent_columns(shape, dtype):
    a = normal(shape, dtype)
    tolerance = np.finfo(dtype).eps ** 0.5 * 10
    np.testing.assert_allclose(
        check_qr(a), np.linalg.qr(a, "r"), atol=tolerance * max(shape) ** 0.5
    )
    a[:, 7], a[:, 20] = 0, a[:, 3]
    check_qr(a)


@pytest.mark.parametrize("dtype", sweep([REAL], TYPES))
@pytest.mark.parametrize("n", sweep([40], [4, 33, 64, 65, 128, 130, 260]))
def test_stacks_of_more_matrices_than_multiprocessors(n, dtype):
    a = normal((sweep(50, 140), n, n), dtype)
    check_solve(a, 2)
    check_cholesky(a)
    check_qr(a)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("n", sweep([34, 101], [33, 34, 65, 66, 101, 700, 2100]))
def test_reductions_to_a_band(n, dtype):
    a = normal((n, n), dtype)
    tolerance = 10 * n * np.finfo(dtype).eps * n**0.5
    np.testing.assert_allclose(linalg.eigvalsh(a).to_numpy(), np.linalg.eigvalsh(a), 0, tolerance)
    np.testing.assert_allclose(linalg.svdvals(a).to_numpy(), np.linalg.svdvals(a), 0, tolerance)


@pytest.mark.parametrize("n", [3, 50])
def test_whole_numbers_stay_exact(n):
    a = 49 * np.eye(n, dtype=REAL)[::-1]
    assert np.array_equal(linalg.solve(a, a).to_numpy(), np.eye(n))
    a = np.eye(n, dtype=REAL)
    a[-2:, -2:] = [[9, 3], [3, 1]]
    with pytest.raises(np.linalg.LinAlgError, match=f"order {n} "):
        linalg.cholesky(a)


@pytest.mark.parametrize("n", [3, 50])
def test_nan_gives_nan_as_in_numpy(n):
    a = normal((2, n, n), REAL)
    a[1, 1, 1] = np.nan
    for found in linalg.inv(a), linalg.solve(a, np.ones(n, REAL)), linalg.qr(a)[1][:, 1:, -1]:
        assert np.isfinite(found[0].to_numpy()).all()
        assert np.isnan(found[1].to_numpy()).all()


WAITING = f"""
    import hashlib
    random = np.random.default_rng(0)
    a = random.standard_normal((1000, 40)).astype("{REAL}")
    parts = [gpula.linalg.lu_factor(a[:700])[0], gpula.linalg.qr(a, "r")]
    parts.append(gpula.linalg.eigvalsh(a[:70] @ a[:70].T))
    print(hashlib.sha1(b"".join(part.to_numpy().tobytes() for part in parts)).hexdigest())
"""


def test_groups_give_the_same_bits_whether_they_wait_do_not_or_give_up():
    on_gpu = gpula.current_device().id.split(":")[1] == "gpu"
    variables = {} if on_gpu else {"GPULA_PROFILE": "geforce"}
    stepwise, waiting, impatient = (
        run_python(WAITING, GPULA_GROUP_WAITS=looks, **variables) for looks in (0, 10**9, 1)
    )
    assert len(stepwise.stdout) > hashlib.sha1().digest_size
    assert stepwise.stdout == waiting.stdout == impatient.stdout
    assert "waited too long" not in waiting.stderr
    assert impatient.stderr.count("waited too long") == 1
