"""Reshaping, joining and rearranging. Results are views where NumPy's are."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from gpula import _core
from gpula._arguments import (
    axes_of,
    axis_of,
    elements_of,
    integer_of,
    integers_of,
    limit_of,
    order_of,
)
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._flat import is_contiguous
from gpula._read_only import read_only
from gpula._typing import AxisLike, ShapeLike

__all__ = [
    "broadcast_arrays", "broadcast_shapes", "broadcast_to", "column_stack", "concat", "concatenate",
    "diagonal", "expand_dims", "flip", "hstack", "matrix_transpose", "may_share_memory", "moveaxis",
    "ndim", "permute_dims", "ravel", "repeat", "reshape", "roll", "shape", "size", "squeeze",
    "stack", "swapaxes", "tile", "transpose", "unstack", "vstack",
]  # fmt: skip


def _axes_or_all(x: Array, axis: AxisLike) -> tuple[int, ...]:
    return tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axes_of(axis), x.ndim)


def shape(a: Data) -> tuple[int, ...]:
    """The extent of each axis. Host data stays where it is."""
    return a.shape if isinstance(a, Array) else np.shape(a)


def ndim(a: Data) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: Data, axis: AxisLike = None) -> int:
    """The number of elements, in all or along some axes."""
    extents = shape(a)
    if axis is not None:
        extents = tuple(extents[each] for each in normalize_axis_tuple(axis, len(extents)))
    return math.prod(extents)


def layout_name(x: Data, order: str | None) -> str:
    """NumPy's order "A" is "F" for an array that is laid out only so, and else "C"."""
    if order == "A":
        (x,) = arrays_of(x)
        return "F" if is_contiguous(x, "F") and not is_contiguous(x, "C") else "C"
    return order or "C"


def broadcast_shapes(*shapes: ShapeLike) -> tuple[int, ...]:
    """The shape to which all the shapes broadcast."""
    common: list[int] = []
    for shape in shapes:
        common = _core.broadcast_shapes(common, integers_of(shape), "broadcast")
    return tuple(common)


def broadcast_to(x: Array, /, shape: ShapeLike) -> Array:
    """A read-only view in a larger shape."""
    return read_only(_core.broadcast_to(x, integers_of(shape)))


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    """Views of the arrays in their common shape."""
    on_device = arrays_of(*arrays)
    shape = broadcast_shapes(*(x.shape for x in on_device))
    return tuple(_core.broadcast_to(x, shape) for x in on_device)


def reshape(x: Array, /, shape: ShapeLike, order: str = "C", *, copy: bool | None = None) -> Array:
    """The same elements in a new shape, of which one extent may be -1."""
    extents, layout = integers_of(shape), order_of(layout_name(x, order))
    if copy is not False:
        return _core.reshape(_core.copy(x, layout) if copy else x, extents, layout)
    view = _core.reshape_view(x, extents, layout)
    if view is None:
        raise ValueError(
            f"reshape: this view needs a copy to take shape {shape}, but copy is False"
        )
    return view


def ravel(a: Data, order: str = "C") -> Array:
    """The elements as a vector: a view if they are contiguous in that order, and else a copy."""
    (x,) = arrays_of(a)
    if order == "K":
        x = permute_dims(x, sorted(range(x.ndim), key=lambda axis: -abs(x.strides[axis])))
    order = "C" if order == "K" else layout_name(x, order)
    return reshape(_core.contiguous(x, order_of(order)), -1, order)


def permute_dims(x: Array, /, axes: Sequence[int]) -> Array:
    """A view with the axes in the order given."""
    return _core.permute_axes(x, axes_of(axes))


def transpose(x: Array, /, axes: Sequence[int] | None = None) -> Array:
    """A view with the axes reversed, or in the order given."""
    return _core.transpose(x) if axes is None else permute_dims(x, axes)


def matrix_transpose(x: Array, /) -> Array:
    """A view with the last two axes swapped."""
    return asarray(x).mT


def swapaxes(x: Array, /, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    return _core.swap_axes(x, axis_of(axis1), axis_of(axis2))


def moveaxis(x: Array, source: ShapeLike, destination: ShapeLike, /) -> Array:
    """A view with some axes moved, and the others in their old order."""
    x = asarray(x)
    sources, destinations = _axes_or_all(x, source), _axes_or_all(x, destination)
    if len(sources) != len(destinations):
        raise ValueError(f"moveaxis: {source} and {destination} differ in length")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(place, axis)
    return _core.permute_axes(x, order)


def expand_dims(x: Array, /, axis: ShapeLike = 0) -> Array:
    """A view with new axes of length 1, at these places in the result."""
    x = asarray(x)
    axes = axes_of(axis)
    return functools.reduce(
        _core.expand_axis, sorted(normalize_axis_tuple(axes, x.ndim + len(axes))), x
    )


def squeeze(x: Array, /, axis: AxisLike = None) -> Array:
    """A view without the given axes of length 1, by default all of them."""
    x = asarray(x)
    for each in sorted(_axes_or_all(x, axis), reverse=True):
        if x.shape[each] == 1:
            x = _core.select(x, each, 0)
        elif axis is not None:
            raise ValueError(f"squeeze: axis {each} has length {x.shape[each]}, not 1")
    return x


def flip(x: Array, /, axis: AxisLike = None) -> Array:
    """A view with the elements reversed along some axes, by default all."""
    x = asarray(x)
    axes = _axes_or_all(x, axis)
    return functools.reduce(_core.flip, axes, x) if x.ndim else x[()]


def diagonal(x: Array, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A read-only view of a diagonal, which becomes the last axis."""
    return read_only(_core.diagonal(moveaxis(x, (axis1, axis2), (-2, -1)), limit_of(offset)))


def _byte_bounds(x: Array) -> tuple[int, int]:
    first = x._handle.offset * x.itemsize
    spans = [(extent - 1) * stride for extent, stride in zip(x.shape, x.strides, strict=True)]
    low, high = sum(min(span, 0) for span in spans), sum(max(span, 0) for span in spans)
    return first + low, first + high + x.itemsize


def may_share_memory(x1: Data, x2: Data, /) -> bool:
    """Whether both are views of one buffer, and their bounds in it overlap."""
    if not (isinstance(x1, Array) and isinstance(x2, Array) and _core.shares_storage(x1, x2)):
        return False
    (low1, high1), (low2, high2) = _byte_bounds(x1), _byte_bounds(x2)
    return x1.size > 0 and x2.size > 0 and low1 < high2 and low2 < high1


def along_axis(x: Data, axis: int | None) -> tuple[Array, int]:
    """For the functions in which no axis means the flattened array."""
    return (reshape(asarray(x), -1), 0) if axis is None else (asarray(x), axis_of(axis))


def concat(arrays: Sequence[Data], /, axis: int | None = 0) -> Array:
    """Joins along an existing axis. With `axis=None` the arrays are flattened first."""
    parts = arrays_of(*arrays)
    return _core.concatenate([along_axis(x, axis)[0] for x in parts], axis_of(axis or 0))


concatenate = concat


def stack(arrays: Sequence[Data], /, axis: int = 0) -> Array:
    """Joins along a new axis."""
    return concat([_core.expand_axis(x, axis_of(axis)) for x in arrays_of(*arrays)], axis)


def vstack(arrays: Sequence[Data], /) -> Array:
    """Joins by rows; a vector is one row."""
    return concat([x if x.ndim > 1 else reshape(x, (1, x.size)) for x in arrays_of(*arrays)])


def hstack(arrays: Sequence[Data], /) -> Array:
    """Joins by columns, or vectors end to end."""
    parts = [x if x.ndim else ravel(x) for x in arrays_of(*arrays)]
    return concat(parts, 1 if parts and parts[0].ndim > 1 else 0)


def column_stack(arrays: Sequence[Data], /) -> Array:
    """Joins by columns; a vector is one column."""
    return concat([x if x.ndim > 1 else reshape(x, (x.size, 1)) for x in arrays_of(*arrays)], 1)


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """Views of the slices along an axis."""
    return tuple(_core.move_axis(x, axis_of(axis), 0))


def repeat(x: Array, repeats: int | Data, /, axis: int | None = None) -> Array:
    """Repeats each slice along an axis, or each element of the flattened array."""
    x, axis = along_axis(x, axis)
    if isinstance(repeats, int):
        return _core.repeat(x, integer_of(repeats, "repeat: the count"), axis)
    if isinstance(repeats, (list, tuple)):
        repeats = asarray(integers_of(repeats, "repeat: a count"), int, device=x.device)
    return _core.repeat(x, arrays_of(x, repeats)[1], axis)


def tile(x: Array, repetitions: ShapeLike, /) -> Array:
    """Repeats the whole array along each axis."""
    return _core.tile(x, integers_of(repetitions, "tile: a count"))


def roll(x: Array, /, shift: ShapeLike, axis: AxisLike = None) -> Array:
    """Shifts elements along axes, or through the flattened array, wrapping at the end."""
    x = asarray(x)
    shifts = [operator.index(each) for each in elements_of(shift)]
    if axis is None:
        return reshape(roll(reshape(x, -1), sum(shifts), 0), x.shape)
    axes = axes_of(axis)
    if len(shifts) == 1:
        shifts *= len(axes)
    elif len(axes) == 1:
        axes *= len(shifts)
    for each_shift, each_axis in zip(shifts, axes, strict=True):
        extent = x.shape[normalize_axis_index(each_axis, x.ndim)]
        x = _core.roll(x, each_shift % max(extent, 1), each_axis)
    return x if axes else _core.copy(x, None)
