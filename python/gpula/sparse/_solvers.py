"""Iterative solvers, and a few eigenvalues or singular values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from gpula import _core
from gpula._arguments import integer_of, limit_of
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._creation import copy
from gpula._sorting import argsort
from gpula.sparse._construction import is_scipy_sparse
from gpula.sparse._matrix import csr_array

PreconditionerName = Literal["none", "jacobi", "ilu0", "ilut", "ichol0", "amg"]
Callback = Callable[[Any], object] | None


class Solution(tuple[Array, int]):
    """Unpacks as SciPy's `x, info`. `info` is 0 on convergence, and else the iterations taken.

    `residual` is `norm(b - A @ x) / norm(b)`, computed from `x`.
    """

    iterations: int
    residual: float

    @property
    def x(self) -> Array:
        return self[0]

    @property
    def info(self) -> int:
        return self[1]


class Preconditioner:
    """An approximate inverse of `A`, set up once to serve as `M` in many solves."""

    def __init__(self, A: Any, name: PreconditionerName) -> None:
        matrix = csr_array(A)
        self._device = matrix.device
        self._apply = _core.Preconditioner(matrix._matrix, name)

    def __call__(self, x: Data, /) -> Array:
        return self._apply(asarray(x, device=self._device))


def _as_map(M: Any, A: csr_array) -> Callable[[Array], Array] | None:
    if M is None or isinstance(M, str):
        return None
    if is_scipy_sparse(M) or not callable(M):
        return A._as_operand(M).__matmul__
    # The solver goes on using the vector, which a user's function might write to.
    return lambda x: asarray(M(copy(x)), device=A.device)


def _options(
    method: str, rtol: float, atol: float, most: int | None, callback: Callback
) -> _core.KrylovOptions:
    options = _core.KrylovOptions()
    options.method = method
    options.relative_tolerance = float(rtol)
    options.absolute_tolerance = float(atol)
    options.most_iterations = None if most is None else limit_of(most)
    options.on_iterate = callback
    return options


def _solve(A: Any, b: Data, x0: Data | None, M: Any, options: _core.KrylovOptions) -> Solution:
    A = csr_array(A)
    options.guess = None if x0 is None else asarray(x0, device=A.device)
    options.precondition = _as_map(M, A)
    x, converged, iterations, residual = _core.solve_iteratively(
        A._matrix, asarray(b, device=A.device), options, M if isinstance(M, str) else "none"
    )
    found = Solution((x, 0 if converged else max(iterations, 1)))
    found.iterations = iterations
    found.residual = residual
    return found


def cg(
    A: Any,
    b: Data,
    x0: Data | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback = None,
) -> Solution:
    """Conjugate gradients, for a symmetric definite `A`. Check the result's `info`.

    It stops once `norm(b - A @ x) <= max(rtol * norm(b), atol)`. `M` is "jacobi", "ilu0", "ilut",
    "ichol0" or "amg", a `Preconditioner`, a matrix near the inverse of `A`, or a function.
    """
    return _solve(A, b, x0, M, _options("cg", rtol, atol, maxiter, callback))


def bicgstab(
    A: Any,
    b: Data,
    x0: Data | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback = None,
) -> Solution:
    """As `cg`, for a matrix that need not be symmetric."""
    return _solve(A, b, x0, M, _options("bicgstab", rtol, atol, maxiter, callback))


def gmres(
    A: Any,
    b: Data,
    x0: Data | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback = None,
    callback_type: Literal["x", "pr_norm", "legacy"] | None = None,
) -> Solution:
    """As `cg`, for any square matrix. `maxiter` counts cycles of `restart` iterations (20).

    `callback` gets each iteration's residual, or with `callback_type="x"` each cycle's `x`.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"gmres: callback_type must be 'x' or 'pr_norm', not {callback_type!r}")
    restart = 20 if restart is None else limit_of(restart)
    most = None if maxiter is None else limit_of(maxiter) * restart
    options = _options("gmres", rtol, atol, most, callback if callback_type == "x" else None)
    options.restart = restart
    options.on_estimate = None if callback_type == "x" else callback
    return _solve(A, b, x0, M, options)


def spsolve(A: Any, b: Data) -> Array:
    """Solves by a method that suits `A`, or raises `LinAlgError`. `b` is a vector or a matrix."""
    A = csr_array(A)
    return _core.solve_sparse(A._matrix, asarray(b, device=A.device))


def eigsh(
    A: Any,
    k: int = 6,
    *,
    which: Literal["LM", "LA", "SA"] = "LM",
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
) -> Any:
    """`k` eigenvalues of a symmetric matrix, ascending, and their vectors.

    They are those of largest magnitude, the largest, or the smallest.
    """
    most = 1000 if maxiter is None else limit_of(maxiter)
    values, vectors = _core.leading_eigensystem(
        csr_array(A)._matrix, integer_of(k, "eigsh: k"), which, float(tol), most
    )
    order = argsort(values)
    return (values[order], vectors[:, order]) if return_eigenvectors else values[order]


def svds(
    A: Any,
    k: int = 6,
    *,
    tol: float = 0,
    maxiter: int | None = None,
    return_singular_vectors: bool = True,
) -> Any:
    """`u, s, vh` for the `k` largest singular values, which ascend, as in SciPy."""
    most = 1000 if maxiter is None else limit_of(maxiter)
    u, s, v = _core.leading_svd(csr_array(A)._matrix, integer_of(k, "svds: k"), float(tol), most)
    return (u[:, ::-1], s[::-1], v[:, ::-1].T) if return_singular_vectors else s[::-1]
