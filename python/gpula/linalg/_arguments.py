"""Arguments in the core's terms."""

from __future__ import annotations

from gpula import _statistics
from gpula._array import Array
from gpula._core import Transposition, Triangle
from gpula._elementwise import conj, isfinite


def triangle_of(lower: bool) -> Triangle:
    return Triangle.lower if lower else Triangle.upper


def transposition_of(operation: str, trans: int | str) -> Transposition:
    for number, letter in enumerate("NTC"):
        if trans in (number, letter):
            return Transposition(number)
    raise ValueError(f"{operation}: trans must be 'N', 'T' or 'C', or 0, 1 or 2, not {trans!r}")


def adjoint(x: Array) -> Array:
    return conj(x.mT) if x.dtype.kind == "c" else x.mT


def require_finite(operation: str, *arrays: Array) -> None:
    if not all(_statistics.all(isfinite(x)) for x in arrays):
        raise ValueError(f"{operation}: array must not contain infs or NaNs")
