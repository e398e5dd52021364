"""Linear algebra under the Array API standard's names."""

from __future__ import annotations

import math

from numpy.typing import DTypeLike

import gpula
from gpula import _core
from gpula._array import Array
from gpula._manipulation import matrix_transpose
from gpula._products import matmul, tensordot, vecdot
from gpula._typing import AxisLike

__all__ = [
    "diagonal", "matmul", "matrix_transpose", "outer", "tensordot", "trace", "vecdot",
    "vector_norm",
]  # fmt: skip


def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    """A view of a diagonal of each matrix in a stack."""
    return _core.diagonal(x, offset)


def trace(x: Array, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal of each matrix in a stack."""
    return gpula.sum(_core.diagonal(x, offset), -1, dtype)


def outer(x1: Array, x2: Array, /) -> Array:
    """The outer product of two vectors."""
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError(f"linalg.outer takes vectors, not shapes {x1.shape} and {x2.shape}")
    return gpula.outer(x1, x2)


def vector_norm(
    x: Array, /, *, axis: AxisLike = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """The `ord`-norm over some axes, by default all."""
    sizes = gpula.abs(x if x.dtype.kind in "fc" else x * 1.0)
    if ord == 0:
        return gpula.sum(sizes != 0, axis, sizes.dtype, keepdims=keepdims)
    if math.isinf(ord) and (sizes.size > 0 or ord < 0):
        return (gpula.max if ord > 0 else gpula.min)(sizes, axis, keepdims=keepdims)
    if ord == 1 or math.isinf(ord):
        return gpula.sum(sizes, axis, keepdims=keepdims)
    return gpula.sum(sizes**ord, axis, keepdims=keepdims) ** (1 / ord)
