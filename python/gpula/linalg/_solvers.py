"""Linear systems, inverses and determinants."""

from __future__ import annotations

import operator
from typing import NamedTuple

import numpy as np

from gpula import _core, _statistics
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._core import Triangle
from gpula._creation import eye, tril, triu
from gpula._dtypes import result_type
from gpula._elementwise import conj, isfinite
from gpula._manipulation import broadcast_to
from gpula.linalg._on_host import is_complex, on_host

__all__ = [
    "cho_solve", "cholesky", "det", "expm", "inv", "lstsq", "matrix_power", "slogdet", "solve",
    "solve_triangular",
]  # fmt: skip


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def _triangle(lower: bool) -> Triangle:
    return Triangle.lower if lower else Triangle.upper


def _require_finite(operation: str, *arrays: Array) -> None:
    if not all(_statistics.all(isfinite(x)) for x in arrays):
        raise ValueError(f"{operation}: array must not contain infs or NaNs")


def cholesky(x: Data, /, *, upper: bool = False) -> Array:
    """L with `x = L @ L.T`, or its transpose. Only that triangle of `x` is read."""
    x = asarray(x)
    if is_complex(x):
        return asarray(on_host(np.linalg.cholesky, x, upper=upper))
    return _core.cholesky(x, _triangle(not upper))


def cho_solve(c_and_lower: tuple[Data, bool], b: Data, check_finite: bool = True) -> Array:
    """Solves `a @ x = b` from a Cholesky factor, as in `cho_solve((cholesky(a), True), b)`."""
    given, lower = c_and_lower
    factor, b = arrays_of(given, b)
    if check_finite:
        _require_finite("cho_solve", factor, b)
    if is_complex(factor, b):
        half = solve_triangular(factor, b, "N" if lower else "C", lower)
        return solve_triangular(factor, half, "C" if lower else "N", lower)
    return _core.cholesky_solve(factor, b, _triangle(lower))


def solve_triangular(
    a: Data,
    b: Data,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves `a @ x = b` from one triangle of `a`, or with `trans="T"` its transpose."""
    a, b = arrays_of(a, b)
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"solve_triangular: trans must be 'N', 'T' or 'C', not {trans!r}")
    if check_finite:
        _require_finite("solve_triangular", a, b)
    if trans not in (0, "N"):
        a, lower = (conj(a.mT) if trans in (2, "C") and is_complex(a) else a.mT), not lower
    if not is_complex(a, b):
        return _core.solve_triangular(a, b, _triangle(lower), unit_diagonal)
    a = tril(a) if lower else triu(a)
    if unit_diagonal:
        _core.diagonal(a, 0)[...] = 1
    return solve(a, b)


def solve(x1: Data, x2: Data, /) -> Array:
    """Solves `x1 @ x = x2` by LU with partial pivoting. `x2` is one vector, or matrices."""
    a, b = arrays_of(x1, x2)
    return on_host(np.linalg.solve, a, b) if is_complex(a, b) else _core.solve(a, b)


def inv(x: Data, /) -> Array:
    """The inverse. To solve a system, `solve` is faster and more accurate."""
    x = asarray(x)
    return on_host(np.linalg.inv, x) if is_complex(x) else _core.inverse(x)


def det(x: Data, /) -> Array:
    """The determinant. `slogdet` does not overflow."""
    x = asarray(x)
    return on_host(np.linalg.det, x) if is_complex(x) else _core.determinant(x)[2]


def slogdet(x: Data, /) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its magnitude."""
    x = asarray(x)
    parts = on_host(np.linalg.slogdet, x) if is_complex(x) else _core.determinant(x)
    return SlogdetResult(parts[0], parts[1])


def lstsq(a: Data, b: Data, rcond: float | None = None) -> tuple[Array, Array, int, Array]:
    """Least squares: the shortest solution, squared residuals, the rank and the singular values."""
    a, b = arrays_of(a, b)
    if is_complex(a, b):
        solution, residuals, rank, values = on_host(np.linalg.lstsq, a, b, rcond=rcond)
        return solution, residuals, int(rank), values
    if rcond is None or rcond < 0:
        epsilon = float(np.finfo(result_type(a, b, 1.0)).eps)
        rcond = epsilon * max(a.shape, default=1) if rcond is None else epsilon
    return _core.least_squares(a, b, float(rcond))


def expm(a: Data, /) -> Array:
    """The matrix exponential, by scaling and squaring. It is NaN where a matrix is not finite."""
    a = asarray(a)
    return _core.exponential(a.reshape(1, 1) if a.size == 1 and a.ndim < 2 else a)


def matrix_power(x: Data, n: int, /) -> Array:
    """`x` multiplied by itself `n` times. A negative `n` inverts it first."""
    x, n = asarray(x), operator.index(n)
    if x.ndim < 2 or x.shape[-2] != x.shape[-1]:
        raise np.linalg.LinAlgError(f"matrix_power takes square matrices, not shape {x.shape}")
    if n == 0:
        identity = eye(x.shape[-1], dtype=x.dtype, device=x.device)
        return broadcast_to(identity, x.shape).copy()
    base = inv(x) if n < 0 else x
    result = base
    for bit in f"{abs(n):b}"[1:]:
        result = result @ result @ base if bit == "1" else result @ result
    return result
