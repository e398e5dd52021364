"""Joining arrays, splitting them, and adding or removing slices."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import axes_of, integers_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._creation import empty_like, ones, zeros_like
from gpula._flat import repeated_to
from gpula._manipulation import along_axis, concat
from gpula._typing import AxisLike, ShapeLike

__all__ = [
    "append", "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "block", "column_stack",
    "delete", "dsplit", "dstack", "hsplit", "hstack", "insert", "resize", "split", "trim_zeros",
    "vsplit", "vstack",
]  # fmt: skip


def sliced(x: Array, axis: int, *bounds: int | None) -> Array:
    """`x[start:stop:step]` along an axis that is not negative."""
    return x[(slice(None),) * axis + (slice(*bounds),)]


def _with_rank(x: Array, rank: int) -> Array:
    return x if x.ndim >= rank else x.reshape((1,) * (rank - x.ndim) + x.shape)


def _with_depth(x: Array) -> Array:
    return x if x.ndim > 2 else _with_rank(x, 2)[:, :, None]


def _one_or_all(arrays: list[Array]) -> Any:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def atleast_1d(*arys: Data) -> Any:
    """Views with at least one axis."""
    return _one_or_all([_with_rank(x, 1) for x in arrays_of(*arys)])


def atleast_2d(*arys: Data) -> Any:
    """Views with at least two axes; a vector is one row."""
    return _one_or_all([_with_rank(x, 2) for x in arrays_of(*arys)])


def atleast_3d(*arys: Data) -> Any:
    """Views with at least three axes; a matrix gains the last."""
    return _one_or_all([_with_depth(x) for x in arrays_of(*arys)])


def vstack(
    tup: Sequence[Data], *, dtype: DTypeLike | None = None, casting: str = "same_kind"
) -> Array:
    """Joins by rows; a vector is one row."""
    return concat([_with_rank(x, 2) for x in arrays_of(*tup)], dtype=dtype, casting=casting)


def hstack(
    tup: Sequence[Data], *, dtype: DTypeLike | None = None, casting: str = "same_kind"
) -> Array:
    """Joins by columns, or vectors end to end."""
    parts = [_with_rank(x, 1) for x in arrays_of(*tup)]
    return concat(parts, 1 if parts and parts[0].ndim > 1 else 0, dtype=dtype, casting=casting)


def dstack(tup: Sequence[Data]) -> Array:
    """Joins along the third axis."""
    return concat([_with_depth(x) for x in arrays_of(*tup)], 2)


def column_stack(tup: Sequence[Data]) -> Array:
    """Joins by columns; a vector is one column."""
    return concat([x if x.ndim > 1 else x.reshape(x.size, 1) for x in arrays_of(*tup)], 1)


def _leaves(nest: Any, depth: int = 0) -> list[tuple[Any, int]]:
    if type(nest) is tuple:
        raise TypeError("block: arrange the blocks in lists, not in tuples")
    if type(nest) is not list:
        return [(nest, depth)]
    if not nest:
        raise ValueError("block: a list of blocks is empty")
    return [leaf for item in nest for leaf in _leaves(item, depth + 1)]


def block(arrays: Any) -> Array:
    """Assembles nested lists of blocks. The innermost lists run along the last axis."""
    leaves, depths = zip(*_leaves(arrays), strict=True)
    if len(set(depths)) > 1:
        raise ValueError(f"block: the lists are nested {min(depths)} and {max(depths)} deep")
    parts = arrays_of(*leaves)
    rank, remaining = max(depths[0], *(x.ndim for x in parts)), iter(parts)

    def joined(nest: Any, axis: int) -> Array:
        if type(nest) is not list:
            return _with_rank(next(remaining), rank)
        return concat([joined(item, axis + 1) for item in nest], axis)

    return joined(arrays, -depths[0]) if depths[0] else parts[0].copy()


def array_split(ary: Data, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views of the parts between positions, or of that many parts of nearly one length."""
    x = asarray(ary)
    axis = normalize_axis_index(axis, x.ndim)
    if np.ndim(indices_or_sections) > 0:
        cuts = [0, *np.asarray(indices_or_sections).tolist(), x.shape[axis]]
    elif (count := int(indices_or_sections)) > 0:
        length, longer = divmod(x.shape[axis], count)
        cuts = [i * length + min(i, longer) for i in range(count + 1)]
    else:
        raise ValueError(f"array_split: the number of parts must be positive, not {count}")
    return [sliced(x, axis, *bounds) for bounds in itertools.pairwise(cuts)]


def split(ary: Data, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """`array_split`, but a number of parts must divide the axis."""
    parts = array_split(ary, indices_or_sections, axis)
    if np.ndim(indices_or_sections) == 0 and parts[0].shape != parts[-1].shape:
        raise ValueError(
            f"split: an axis of {np.shape(ary)[axis]} has no equal division into {len(parts)} "
            "parts. Use array_split."
        )
    return parts


def _split_with_rank(name: str, ary: Data, rank: int, where: Any, axis: int) -> list[Array]:
    if np.ndim(ary) < rank:
        raise ValueError(f"{name} needs {rank} or more axes, not shape {np.shape(ary)}")
    return split(ary, where, min(axis, np.ndim(ary) - 1))


def hsplit(ary: Data, indices_or_sections: Any) -> list[Array]:
    """`split` by columns."""
    return _split_with_rank("hsplit", ary, 1, indices_or_sections, 1)


def vsplit(ary: Data, indices_or_sections: Any) -> list[Array]:
    """`split` by rows."""
    return _split_with_rank("vsplit", ary, 2, indices_or_sections, 0)


def dsplit(ary: Data, indices_or_sections: Any) -> list[Array]:
    """`split` along the third axis."""
    return _split_with_rank("dsplit", ary, 3, indices_or_sections, 2)


def append(arr: Data, values: Data, axis: int | None = None) -> Array:
    """A copy with `values` at the end of an axis, or of the flattened array."""
    return concat((arr, values), axis)


def _position(name: str, index: Any, length: int, limit: int) -> int:
    position = operator.index(index)
    if not -length <= position < limit:
        raise IndexError(f"{name}: index {position} is out of bounds for an axis of {length}")
    return position + length if position < 0 else position


def delete(arr: Data, obj: Any, axis: int | None = None) -> Array:
    """A copy without the slices that an index, a slice, indices or a mask names."""
    x, axis = along_axis(arr, axis)
    axis = normalize_axis_index(axis, x.ndim)
    if not isinstance(obj, slice) and np.ndim(obj) == 0:
        place = _position("delete", obj, x.shape[axis], x.shape[axis])
        return concat((sliced(x, axis, place), sliced(x, axis, place + 1, None)), axis)
    kept = ones(x.shape[axis], bool, device=x.device)
    kept[list(obj) if type(obj) is tuple else obj] = False
    return _core.masked_select(x, axis, kept, _core.Order.C)


def insert(arr: Data, obj: Any, values: Data, axis: int | None = None) -> Array:
    """A copy with `values` before the slices that an index, a slice, indices or a mask names."""
    x, axis = along_axis(arr, axis)
    axis = normalize_axis_index(axis, x.ndim)
    length, added = x.shape[axis], asarray(values, x.dtype, device=x.device)
    if isinstance(obj, slice):
        obj = range(length)[obj]
    if np.ndim(obj) > 1:
        raise ValueError(f"insert: the indices must be a vector, not shape {np.shape(obj)}")
    if np.ndim(obj) == 0:
        place = _position("insert", obj, length, length + 1)
        return _inserted_once(x, place, _core.move_axis(_with_rank(added, x.ndim), 0, axis), axis)
    places = asarray(obj, device=x.device)
    places = places.nonzero()[0] if places.dtype.kind == "b" else places
    if places.size == 1:
        place = _position("insert", places[0], length, length + 1)
        return _inserted_once(x, place, _with_rank(added, x.ndim), axis)
    if places.size == 0:
        return x.copy()
    if ((places < -length) | (places > length)).any():
        raise IndexError(f"insert: an index is out of bounds for an axis of {length}")
    places = places + length * (places < 0)
    places += places.argsort().argsort()
    result = empty_like(x, shape=(*x.shape[:axis], length + places.size, *x.shape[axis + 1 :]))
    is_old = ones(result.shape[axis], bool, device=x.device)
    is_old[places] = False
    before = (slice(None),) * axis
    result[(*before, places)], result[(*before, is_old)] = added, x
    return result


def _inserted_once(x: Array, place: int, added: Array, axis: int) -> Array:
    middle = _core.broadcast_to(added, (*x.shape[:axis], added.shape[axis], *x.shape[axis + 1 :]))
    return concat((sliced(x, axis, place), middle, sliced(x, axis, place, None)), axis)


def resize(a: Data, new_shape: ShapeLike) -> Array:
    """A new array of the elements, repeated or cut short to fill the shape."""
    x, shape = asarray(a), integers_of(new_shape)
    if x.size == 0 or min(shape, default=1) <= 0:
        return zeros_like(x, shape=shape)
    return repeated_to(x, math.prod(shape)).reshape(shape, copy=True)


def trim_zeros(filt: Data, trim: str = "fb", axis: AxisLike = None) -> Array:
    """A view without the zeros at the front ("f") and back ("b") of some axes, by default all."""
    x = view = asarray(filt)
    if trim.lower() not in ("fb", "bf", "f", "b"):
        raise ValueError(f"trim_zeros: trim must be 'f', 'b' or 'fb', not {trim!r}")
    for each in range(x.ndim) if axis is None else normalize_axis_tuple(axes_of(axis), x.ndim):
        (used,) = x.any([other for other in range(x.ndim) if other != each]).nonzero()
        start = int(used[0]) if used.size and "f" in trim.lower() else 0
        stop = 0 if not used.size else int(used[-1]) + 1 if "b" in trim.lower() else None
        view = sliced(view, each, start, stop)
    return view
