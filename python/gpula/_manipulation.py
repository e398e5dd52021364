"""Reshaping, joining and rearranging. Results are views where NumPy's are."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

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
from gpula._flat import flatiter, is_contiguous
from gpula._output import require_castable, store
from gpula._read_only import read_only
from gpula._typing import AxisLike, ShapeLike

__all__ = [
    "broadcast", "broadcast_arrays", "broadcast_shapes", "broadcast_to", "concat", "concatenate",
    "diagonal", "expand_dims", "flip", "fliplr", "flipud", "matrix_transpose", "may_share_memory",
    "moveaxis", "ndim", "permute_dims", "ravel", "repeat", "reshape", "roll", "rollaxis", "rot90",
    "shape", "shares_memory", "size", "squeeze", "stack", "swapaxes", "tile", "transpose",
    "unstack",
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


def broadcast_to(array: Array, shape: ShapeLike, subok: bool = False) -> Array:
    """A read-only view in a larger shape."""
    return read_only(_core.broadcast_to(array, integers_of(shape)))


def broadcast_arrays(*arrays: Data, subok: bool = False) -> tuple[Array, ...]:
    """Views of the arrays in their common shape."""
    on_device = arrays_of(*arrays)
    shape = broadcast_shapes(*(x.shape for x in on_device))
    return tuple(_core.broadcast_to(x, shape) for x in on_device)


class broadcast:
    """The shape that arrays have in common, and their elements side by side."""

    def __init__(self, *arrays: Data) -> None:
        self._arrays, self.numiter = arrays, len(arrays)
        self.shape = broadcast_shapes(*map(shape, arrays))
        self.ndim, self.size = len(self.shape), math.prod(self.shape)

    def __iter__(self) -> Iterator[tuple[Array, ...]]:
        return zip(*map(flatiter, broadcast_arrays(*self._arrays)), strict=True)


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


def transpose(a: Array, axes: Sequence[int] | None = None) -> Array:
    """A view with the axes reversed, or in the order given."""
    return _core.transpose(a) if axes is None else _core.permute_axes(a, axes_of(axes))


permute_dims = transpose


def matrix_transpose(x: Array, /) -> Array:
    """A view with the last two axes swapped."""
    return asarray(x).mT


def swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    return _core.swap_axes(a, axis_of(axis1), axis_of(axis2))


def moveaxis(a: Data, source: ShapeLike, destination: ShapeLike) -> Array:
    """A view with some axes moved, and the others in their old order."""
    x = asarray(a)
    sources, destinations = _axes_or_all(x, source), _axes_or_all(x, destination)
    if len(sources) != len(destinations):
        raise ValueError(f"moveaxis: {source} and {destination} differ in length")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(place, axis)
    return _core.permute_axes(x, order)


def rollaxis(a: Data, axis: int, start: int = 0) -> Array:
    """A view with an axis moved to lie before the axis `start`."""
    x = asarray(a)
    axis = normalize_axis_index(axis, x.ndim)
    start = start if start == x.ndim else normalize_axis_index(start, x.ndim)
    return _core.move_axis(x, axis, start - 1 if axis < start else start)


def expand_dims(a: Data, axis: ShapeLike = 0) -> Array:
    """A view with new axes of length 1, at these places in the result."""
    x = asarray(a)
    axes = axes_of(axis)
    return functools.reduce(
        _core.expand_axis, sorted(normalize_axis_tuple(axes, x.ndim + len(axes))), x
    )


def squeeze(a: Data, axis: AxisLike = None) -> Array:
    """A view without the given axes of length 1, by default all of them."""
    (x,) = arrays_of(a)
    for each in sorted(_axes_or_all(x, axis), reverse=True):
        if x.shape[each] == 1:
            x = _core.select(x, each, 0)
        elif axis is not None:
            raise ValueError(f"squeeze: axis {each} has length {x.shape[each]}, not 1")
    return x


def flip(m: Data, axis: AxisLike = None) -> Array:
    """A view with the elements reversed along some axes, by default all."""
    x = asarray(m)
    axes = _axes_or_all(x, axis)
    return functools.reduce(_core.flip, axes, x) if x.ndim else x[()]


def fliplr(m: Data) -> Array:
    """A view with the columns reversed."""
    return flip(m, 1)


def flipud(m: Data) -> Array:
    """A view with the rows reversed."""
    return flip(m, 0)


def rot90(m: Data, k: int = 1, axes: Sequence[int] = (0, 1)) -> Array:
    """A view turned `k` quarters, from the first of two axes towards the second."""
    x = asarray(m)
    if len(axes) != 2:
        raise ValueError(f"rot90 turns in the plane of two axes, not {axes}")
    first, second = _axes_or_all(x, axes)
    flipped = flip(x, ((), second, (first, second), first)[k % 4])
    return swapaxes(flipped, first, second) if k % 2 else flipped[...]


def diagonal(a: Data, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A read-only view of a diagonal, which becomes the last axis."""
    return read_only(_core.diagonal(moveaxis(a, (axis1, axis2), (-2, -1)), limit_of(offset)))


def _byte_bounds(x: Array) -> tuple[int, int]:
    first = x._handle.offset * x.itemsize
    spans = [(extent - 1) * stride for extent, stride in zip(x.shape, x.strides, strict=True)]
    low, high = sum(min(span, 0) for span in spans), sum(max(span, 0) for span in spans)
    return first + low, first + high + x.itemsize


def may_share_memory(x1: Data, x2: Data, /, max_work: int | None = None) -> bool:
    """Whether both are views of one buffer, and their bounds in it overlap."""
    if not (isinstance(x1, Array) or isinstance(x2, Array)):
        return np.may_share_memory(x1, x2)
    if not (isinstance(x1, Array) and isinstance(x2, Array) and _core.shares_storage(x1, x2)):
        return False
    (low1, high1), (low2, high2) = _byte_bounds(x1), _byte_bounds(x2)
    return x1.size > 0 and x2.size > 0 and low1 < high2 and low2 < high1


def _imitation(x: Array, buffer: Any) -> Any:
    """A host array with the same addresses, less the buffer's. Its elements must never be read."""
    start = buffer.ctypes.data + x._handle.offset * x.itemsize
    described = {"shape": x.shape, "strides": x.strides, "typestr": x.dtype.str, "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__={**described, "data": (start, True)}))


def shares_memory(x1: Data, x2: Data, /, max_work: int | None = None) -> bool:
    """Whether some element of one lies in the other."""
    if not (isinstance(x1, Array) or isinstance(x2, Array)):
        return np.shares_memory(x1, x2)
    if not (isinstance(x1, Array) and isinstance(x2, Array) and may_share_memory(x1, x2)):
        return False
    buffer = np.empty(1)
    return np.shares_memory(_imitation(x1, buffer), _imitation(x2, buffer))


def along_axis(x: Data, axis: int | None) -> tuple[Array, int]:
    """For the functions in which no axis means the flattened array."""
    return (reshape(asarray(x), -1), 0) if axis is None else (asarray(x), axis_of(axis))


def concat(
    arrays: Sequence[Data], /, axis: int | None = 0, out: Any = None, *,
    dtype: DTypeLike | None = None, casting: str = "same_kind",
) -> Array:  # fmt: skip
    """Joins along an existing axis. With `axis=None` the arrays are flattened first."""
    parts = arrays_of(*arrays)
    if dtype is not None:
        for x in parts:
            require_castable(x.dtype, dtype, casting)
        parts = [asarray(x, dtype) for x in parts]
    if axis is None:
        parts = [reshape(x, -1) for x in parts]
    return store(_core.concatenate(parts, axis_of(axis or 0)), out, casting)


concatenate = concat


def stack(
    arrays: Sequence[Data], axis: int = 0, out: Any = None, *, dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array:  # fmt: skip
    """Joins along a new axis."""
    parts = [_core.expand_axis(x, axis_of(axis)) for x in arrays_of(*arrays)]
    return concat(parts, axis, out, dtype=dtype, casting=casting)


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """Views of the slices along an axis."""
    return tuple(_core.move_axis(x, axis_of(axis), 0))


def repeat(a: Data, repeats: int | Data, axis: int | None = None) -> Array:
    """Repeats each slice along an axis, or each element of the flattened array."""
    x, axis = along_axis(a, axis)
    if isinstance(repeats, int):
        return _core.repeat(x, integer_of(repeats, "repeat: the count"), axis)
    if isinstance(repeats, (list, tuple)):
        repeats = asarray(integers_of(repeats, "repeat: a count"), int, device=x.device)
    return _core.repeat(x, arrays_of(x, repeats)[1], axis)


def tile(A: Data, reps: ShapeLike) -> Array:
    """Repeats the whole array along each axis."""
    return _core.tile(asarray(A), integers_of(reps, "tile: a count"))


def roll(a: Data, shift: ShapeLike, axis: AxisLike = None) -> Array:
    """Shifts elements along axes, or through the flattened array, wrapping at the end."""
    x = asarray(a)
    if type(shift) is type(axis) is int and abs(shift) < 2**31 and abs(axis) < x.ndim:
        return _core.roll(x, shift, axis)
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
