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
from gpula._manipulation import diagonal, moveaxis, stack
from gpula._output import store
from gpula._scalars import as_result

__all__ = [
    "cross", "dot", "inner", "kron", "matmul", "matvec", "outer", "tensordot", "trace", "vdot",
    "vecdot", "vecmat",
]  # fmt: skip


def matmul(x1: Data, x2: Data, /, out: Any = None, *, dtype: DTypeLike | None = None) -> Array:
    """The matrix product `x1 @ x2`. Leading axes are a stack of matrices."""
    if type(x1) is Array and type(x2) is Array and out is None and dtype is None:
        return _core.matmul(x1, x2)
    product = _core.matmul(*(asarray(x, dtype) for x in arrays_of(x1, x2)))
    return labelled_product(product, x1, x2) if out is None else store(product, out)


def tensordot(a: Data, b: Data, axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """Sums products over pairs of axes: those given, or the last of `a` and the first of `b`."""
    a, b = arrays_of(a, b)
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


def dot(a: Data, b: Data, out: Any = None) -> Array:
    """NumPy's `dot`: over the last axis of `a` and the last but one of `b`."""
    a, b = arrays_of(a, b)
    if a.ndim == 0 or b.ndim == 0:
        return store(a * b, out)
    return store(_core.matmul(a, b) if b.ndim <= 2 else tensordot(a, b, ([-1], [-2])), out)


def inner(x1: Data, x2: Data, /) -> Array:
    """Sums products over the last axes."""
    a, b = arrays_of(x1, x2)
    return a * b if a.ndim == 0 or b.ndim == 0 else as_result(tensordot(a, b, ([-1], [-1])))


def outer(a: Data, b: Data, out: Any = None) -> Array:
    """The matrix of each element of `a` times each of `b`."""
    return store(_core.outer(*(x.reshape(-1) for x in arrays_of(a, b))), out)


def vecdot(
    x1: Data, x2: Data, /, out: Any = None, *, axis: int = -1, keepdims: bool = False
) -> Array:
    """Dot products along an axis, with `x1` conjugated. The other axes broadcast."""
    a, b = (_core.move_axis(x, axis_of(axis), -1) for x in arrays_of(x1, x2))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vecdot: the vectors have lengths {a.shape[-1]} and {b.shape[-1]}")
    products = (conj(a) if a.dtype.kind == "c" else a) * b
    totals = _statistics.sum(products, -1, products.dtype)
    return store(_core.expand_axis(totals, axis) if keepdims else totals, out)


def trace(
    a: Data, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None,
    out: Any = None,
) -> Array:  # fmt: skip
    """The sum of a diagonal."""
    return _statistics.sum(diagonal(a, offset, axis1, axis2), -1, dtype, out)


def vdot(a: Data, b: Data, /) -> Array:
    """The dot product of the flattened arrays, with `a` conjugated."""
    return vecdot(*(x.reshape(-1) for x in arrays_of(a, b)))


def matvec(x1: Data, x2: Data, /, out: Any = None) -> Array:
    """Each matrix of a stack times each vector of a stack."""
    a, b = arrays_of(x1, x2)
    return store((a.mT.mT @ b[..., :, None])[..., 0], out)


def vecmat(x1: Data, x2: Data, /, out: Any = None) -> Array:
    """Each vector of a stack, conjugated, times each matrix of a stack."""
    a, b = arrays_of(x1, x2)
    return matvec(b.mT, a.conj(), out)


def kron(a: Data, b: Data) -> Array:
    """The Kronecker product: a block `a[i] * b` for each element of `a`."""
    a, b = arrays_of(a, b)
    outside, inside = ((1,) * (max(a.ndim, b.ndim) - x.ndim) + x.shape for x in (a, b))
    spread_a = a.reshape([n for extent in outside for n in (extent, 1)])
    spread_b = b.reshape([n for extent in inside for n in (1, extent)])
    shape = [m * n for m, n in zip(outside, inside, strict=True)]
    return as_result((spread_a * spread_b).reshape(shape))


def cross(
    a: Data, b: Data, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    """The cross product of vectors of length 3. For two of length 2 it is the third component."""
    if axis is not None:
        axisa = axisb = axisc = axis
    pairs = zip(arrays_of(a, b), (axisa, axisb), strict=True)
    u, v = (_core.move_axis(x, axis_of(each), -1) for x, each in pairs)

    def component(i: int, j: int) -> Array:
        return u[..., i] * v[..., j] - u[..., j] * v[..., i]

    if u.shape[-1] != v.shape[-1] or u.shape[-1] not in (2, 3):
        raise ValueError(f"cross takes vectors of length 3, not {u.shape[-1]} and {v.shape[-1]}")
    if u.shape[-1] == 2:
        return component(0, 1)
    return stack([component(1, 2), component(2, 0), component(0, 1)], axisc)
