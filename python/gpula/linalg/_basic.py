"""Functions of matrices and vectors that need no factorisation."""

from __future__ import annotations

from numpy.typing import DTypeLike

from gpula import _core, _products, _statistics
from gpula._arguments import axis_of, limit_of
from gpula._array import Array
from gpula._conversion import arrays_of
from gpula._manipulation import matrix_transpose, stack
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
    a, b = (_core.move_axis(x, axis_of(axis), -1) for x in arrays_of(x1, x2))
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError(f"cross takes vectors of length 3, not {a.shape[-1]} and {b.shape[-1]}")
    parts = [a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in ((1, 2), (2, 0), (0, 1))]
    return stack(parts, axis=axis)
