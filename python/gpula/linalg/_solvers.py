"""Linear systems, inverses and determinants."""

from __future__ import annotations

import operator
from typing import NamedTuple

import numpy as np

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._core import Transposition
from gpula._creation import eye
from gpula._dtypes import result_type
from gpula._manipulation import broadcast_to
from gpula.linalg._arguments import adjoint, require_finite, transposition_of, triangle_of

__all__ = ["det", "expm", "inv", "lstsq", "matrix_power", "slogdet", "solve", "solve_triangular"]


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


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
    transposition = transposition_of("solve_triangular", trans)
    if check_finite:
        require_finite("solve_triangular", a, b)
    if transposition != Transposition.none:
        a, lower = (adjoint(a) if transposition == Transposition.adjoint else a.mT), not lower
    return _core.solve_triangular(a, b, triangle_of(lower), unit_diagonal)


def solve(a: Data, b: Data) -> Array:
    """Solves `a @ x = b` by LU with partial pivoting. `b` is one vector, or matrices."""
    return _core.solve(*arrays_of(a, b))


def inv(a: Data) -> Array:
    """The inverse. To solve a system, `solve` is faster and more accurate."""
    return _core.inverse(asarray(a))


def det(a: Data) -> Array:
    """The determinant. `slogdet` does not overflow."""
    return _core.determinant(asarray(a))[2]


def slogdet(a: Data) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its magnitude."""
    return SlogdetResult(*_core.determinant(asarray(a))[:2])


def lstsq(a: Data, b: Data, rcond: float | None = None) -> tuple[Array, Array, int, Array]:
    """Least squares: the shortest solution, squared residuals, the rank and the singular values."""
    a, b = arrays_of(a, b)
    if rcond is None or rcond < 0:
        epsilon = float(np.finfo(result_type(a, b, 1.0)).eps)
        rcond = epsilon * max(a.shape, default=1) if rcond is None else epsilon
    return _core.least_squares(a, b, float(rcond))


def expm(a: Data, /) -> Array:
    """The matrix exponential, by scaling and squaring. It is NaN where a matrix is not finite."""
    a = asarray(a)
    return _core.exponential(a.reshape(1, 1) if a.size == 1 and a.ndim < 2 else a)


def matrix_power(a: Data, n: int) -> Array:
    """`a` multiplied by itself `n` times. A negative `n` inverts it first."""
    a, n = asarray(a), operator.index(n)
    if a.ndim < 2 or a.shape[-2] != a.shape[-1]:
        raise np.linalg.LinAlgError(f"matrix_power takes square matrices, not shape {a.shape}")
    if n == 0:
        identity = eye(a.shape[-1], dtype=a.dtype, device=a.device)
        return broadcast_to(identity, a.shape).copy()
    base = inv(a) if n < 0 else a
    result = base
    for bit in f"{abs(n):b}"[1:]:
        result = result @ result @ base if bit == "1" else result @ result
    return result
