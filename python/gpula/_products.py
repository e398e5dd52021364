"""Products. All of them are the core's batched matrix product, or one fused reduction."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from gpula import _core, _statistics
from gpula._arguments import (
    axes_of,
    axis_of,
)
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._elementwise import conj
from gpula._labelled import labelled_product
from gpula._manipulation import diagonal, moveaxis
from gpula._output import store

__all__ = ["dot", "inner", "matmul", "outer", "tensordot", "trace", "vecdot"]


def matmul(x1: Data, x2: Data, /, out: Any = None, *, dtype: DTypeLike | None = None) -> Array:
    """The matrix product `x1 @ x2`. Leading axes are a stack of matrices."""
    if type(x1) is Array and type(x2) is Array and out is None and dtype is None:
        return _core.matmul(x1, x2)
    product = _core.matmul(*(asarray(x, dtype) for x in arrays_of(x1, x2)))
    return labelled_product(product, x1, x2) if out is None else store(product, out)


def tensordot(x1: Data, x2: Data, /, axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """Sums products over pairs of axes: those given, or the last of `x1` and the first of `x2`."""
    a, b = arrays_of(x1, x2)
    if isinstance(axes, (int, np.integer)):
        if not 0 <= axes <= min(a.ndim, b.ndim):
            raise ValueError(f"tensordot: shapes {a.shape} and {b.shape} do not share {axes} axes")
        axes = range(-int(axes), 0), range(axes)
    of_a, of_b = (
        normalize_axis_tuple(axes_of(each), x.ndim) for each, x in zip(axes, (a, b), strict=True)
    )
    summed = [a.shape[axis] for axis in of_a]
    if summed != [b.shape[axis] for axis in of_b]:
        raise ValueError(
            f"tensordot: axes {of_a} of shape {a.shape} do not match axes {of_b} of shape {b.shape}"
        )
    a = moveaxis(a, of_a, range(-len(summed), 0))
    b = moveaxis(b, of_b, range(len(summed)))
    left, right = a.shape[: a.ndim - len(summed)], b.shape[len(summed) :]
    inner_extent = math.prod(summed)
    product = a.reshape(math.prod(left), inner_extent) @ b.reshape(inner_extent, math.prod(right))
    return product.reshape(left + right)


def dot(x1: Data, x2: Data, /) -> Array:
    """NumPy's `dot`: over the last axis of `x1` and the last but one of `x2`."""
    a, b = arrays_of(x1, x2)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    return a @ b if b.ndim <= 2 else tensordot(a, b, ([-1], [-2]))


def inner(x1: Data, x2: Data, /) -> Array:
    """Sums products over the last axes."""
    a, b = arrays_of(x1, x2)
    return a * b if a.ndim == 0 or b.ndim == 0 else tensordot(a, b, ([-1], [-1]))


def outer(x1: Data, x2: Data, /) -> Array:
    """The matrix of each element of `x1` times each of `x2`."""
    return _core.outer(*(x.reshape(-1) for x in arrays_of(x1, x2)))


def vecdot(x1: Data, x2: Data, /, *, axis: int = -1) -> Array:
    """Dot products along an axis, with `x1` conjugated. The other axes broadcast."""
    a, b = (_core.move_axis(x, axis_of(axis), -1) for x in arrays_of(x1, x2))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vecdot: the vectors have lengths {a.shape[-1]} and {b.shape[-1]}")
    products = (conj(a) if a.dtype.kind == "c" else a) * b
    return _statistics.sum(products, -1, products.dtype)


def trace(
    x: Array, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None
) -> Array:
    """The sum of a diagonal."""
    return _statistics.sum(diagonal(x, offset, axis1, axis2), -1, dtype)
