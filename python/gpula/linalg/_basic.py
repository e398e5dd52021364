"""Functions of matrices and vectors that need no factorisation."""

from __future__ import annotations

from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from gpula import _core, _products, _statistics
from gpula._arguments import axis_of, limit_of
from gpula._array import Array
from gpula._conversion import arrays_of
from gpula._manipulation import matrix_transpose
from gpula._products import matmul, tensordot, vecdot

__all__ = [
    "cross", "diagonal", "matmul", "matrix_transpose", "outer", "tensordot", "trace", "vecdot",
]  # fmt: skip


def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    """A view of a diagonal of each matrix in a stack."""
    return _core.diagonal(x, limit_of(offset))


def trace(x: Array, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal of each matrix in a stack."""
    return _statistics.sum(_core.diagonal(x, limit_of(offset)), -1, dtype)


def outer(x1: Array, x2: Array, /) -> Array:
    """The outer product of two vectors."""
    x1, x2 = arrays_of(x1, x2)
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError(f"linalg.outer takes vectors, not shapes {x1.shape} and {x2.shape}")
    return _products.outer(x1, x2)


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The cross product of vectors of length 3 along an axis."""
    a, b = arrays_of(x1, x2)
    lengths = [x.shape[normalize_axis_index(axis_of(axis), x.ndim)] for x in (a, b)]
    if lengths != [3, 3]:
        raise ValueError(f"cross takes vectors of length 3, not {lengths[0]} and {lengths[1]}")
    return _products.cross(a, b, axis=axis)
