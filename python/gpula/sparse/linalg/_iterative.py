"""Iterative solvers. Each takes a matrix or a `LinearOperator`, real or complex."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from gpula import _core
from gpula._arguments import limit_of
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula.sparse._building import eye_array
from gpula.sparse.linalg._operators import (
    aslinearoperator,
    core_operator,
    device_of_any,
    is_matrix_free,
    preconditioning,
    sparse_on,
)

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


Solution.__module__ = "gpula.sparse"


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
    device = device_of_any(A, b)
    options.guess = None if x0 is None else asarray(x0, device=device)
    options.precondition = preconditioning(M, device)
    x, converged, iterations, residual = _core.solve_iteratively(
        core_operator(A, device),
        asarray(b, device=device),
        options,
        M if isinstance(M, str) else "none",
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
    """Conjugate gradients, for a Hermitian definite `A`. Check the result's `info`.

    It stops once `norm(b - A @ x) <= max(rtol * norm(b), atol)`. `M` is "jacobi", "ilu0", "ilut",
    "ichol0" or "amg", a `Preconditioner`, a matrix or operator near the inverse of `A`, or a
    function.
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


def minres(
    A: Any,
    b: Data,
    x0: Data | None = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback = None,
    show: bool = False,
    check: bool = False,
) -> Solution:
    """As `cg`, for a Hermitian `A - shift I` that may be indefinite. `M` must be positive definite.

    Its test is `cg`'s, which is stricter than that of SciPy's `minres`. Symmetry is always checked.
    """
    if shift:
        device = device_of_any(A, b)
        A = (
            aslinearoperator(A, device=device)
            if is_matrix_free(A)
            else sparse_on(A, device, "minres")
        )
        A = A - float(shift) * eye_array(*A.shape, dtype=A.dtype, device=device)
    return _solve(A, b, x0, M, _options("minres", rtol, 0, maxiter, callback))


def lsqr(
    A: Any,
    b: Data,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: Data | None = None,
) -> tuple[Array, int, int, float, float, float, float, float, float, Array]:
    """Minimises `norm(b - A @ x)**2 + damp**2 * norm(x - x0)**2`, for `A` of any shape.

    It returns SciPy's `x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm, var`. An `istop`
    of 3, 6 or 7 means no convergence. The residuals' norms are computed from `x`.
    """
    device = device_of_any(A, b)
    return _core.lsqr(
        core_operator(A, device),
        asarray(b, device=device),
        float(damp),
        float(atol),
        float(btol),
        float(conlim),
        None if iter_lim is None else limit_of(iter_lim),
        None if x0 is None else asarray(x0, device=device),
        bool(calc_var),
    )
