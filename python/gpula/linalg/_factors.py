"""LU and Cholesky factors, which can be kept for many right-hand sides.

The `overwrite_*` arguments are SciPy's. They permit an overwrite, and none is ever made.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._host import warn
from gpula._searching import take_along_axis
from gpula._sorting import argsort
from gpula.linalg._arguments import require_finite, transposition_of, triangle_of

__all__ = ["cho_factor", "cho_solve", "cholesky", "lu", "lu_factor", "lu_solve", "pivoted_cholesky"]


class PivotedCholeskyResult(NamedTuple):
    factor: Array
    pivots: Array
    rank: Array


def _checked(operation: str, a: Data, check_finite: bool) -> Array:
    a = asarray(a)
    if check_finite:
        require_finite(operation, a)
    return a


def cholesky(x: Data, /, *, upper: bool = False) -> Array:
    """L with `x = L @ L.conj().T`, or its adjoint. Only that triangle of `x` is read."""
    return _core.cholesky(asarray(x), triangle_of(not upper))


def cho_factor(
    a: Data, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The Cholesky factor and `lower`, for `cho_solve`. The other triangle is zero."""
    return _core.cholesky(_checked("cho_factor", a, check_finite), triangle_of(lower)), lower


def cho_solve(
    c_and_lower: tuple[Data, bool], b: Data, check_finite: bool = True, *, overwrite_b: bool = False
) -> Array:
    """Solves `a @ x = b` from `cho_factor(a)`, or from `(cholesky(a), True)`."""
    given, lower = c_and_lower
    factor, b = arrays_of(given, b)
    if check_finite:
        require_finite("cho_solve", factor, b)
    return _core.cholesky_solve(factor, b, triangle_of(lower))


def pivoted_cholesky(
    x: Data, /, *, upper: bool = False, tol: float | None = None
) -> PivotedCholeskyResult:
    """L with `x[pivots][:, pivots] = L @ L.conj().T`, or its adjoint, for a semidefinite `x`.

    As in LAPACK's `pstrf`, it stops at a pivot of `tol` or less: by default `n * eps / 2` times the
    first. L's columns from `rank` on are zero. An indefinite matrix raises `LinAlgError`.
    """
    found = _core.pivoted_cholesky(asarray(x), triangle_of(not upper), -1 if tol is None else tol)
    return PivotedCholeskyResult(*found)


def lu_factor(a: Data, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Array, Array]:
    """L and U in one matrix, and the row that each row was swapped with, for `lu_solve`."""
    factors, pivots, _ = _core.lu_factor(_checked("lu_factor", a, check_finite))
    if (place := _core.first_zero_pivot(factors)) is not None:
        warn(f"Diagonal number {place + 1} is exactly zero. Singular matrix.")
    return factors, pivots


def lu_solve(
    lu_and_piv: tuple[Data, Data],
    b: Data,
    trans: int | str = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves `a @ x = b` from `lu_factor(a)`. `trans` 1 is for `a.T`, and 2 for `a.conj().T`."""
    factors, pivots, b = arrays_of(lu_and_piv[0], lu_and_piv[1], b)
    if check_finite:
        require_finite("lu_solve", b)
    return _core.lu_solve(factors, pivots, b, transposition_of("lu_solve", trans))


def lu(
    a: Data,
    permute_l: bool = False,
    overwrite_a: bool = False,
    check_finite: bool = True,
    p_indices: bool = False,
) -> Any:
    """`(P, L, U)` with `a = P @ L @ U`, by partial pivoting.

    With `permute_l` it gives `(P @ L, U)`. With `p_indices`, P is a vector with `a = L[P] @ U`.
    """
    factors, _, rows = _core.lu_factor(_checked("lu", a, check_finite))
    lower, upper = _core.explicit_lu(factors)
    if not (permute_l or p_indices):
        return _core.permutation_matrix(rows, factors.dtype), lower, upper
    places = argsort(rows)
    if permute_l:
        return take_along_axis(lower, places[..., None], axis=-2), upper
    return places.astype(rows.dtype), lower, upper
