"""NumPy's rules for `x[key]`: slices give views, and arrays in a key gather or scatter."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from gpula import _core
from gpula._array import Array
from gpula._conversion import asarray
from gpula._dtypes import astype
from gpula._scalars import SCALAR_CLASSES


@dataclass
class _Selection:
    """A view, and the arrays that index its axes from `axis` on."""

    view: Array
    axis: int
    arrays: list[Array]
    in_bounds: bool = False

    @property
    def mask(self) -> Array | None:
        return self.arrays[0] if self.arrays[0].dtype.kind == "b" else None


def known_in_bounds(index: Any, extent: int) -> bool:
    """Whether the host can tell that no index is bad, which saves a wait for the device."""
    if isinstance(index, (list, tuple)) and all(type(each) is int for each in index):
        return all(-extent <= each < extent for each in index)
    if type(index) is not np.ndarray or index.dtype.kind not in "iu" or index.size == 0:
        return False
    return -extent <= int(index.min()) and int(index.max()) < extent


def _checked_item(item: Any, device: _core.Device) -> Any:
    if item is None or item is Ellipsis or type(item) is int or isinstance(item, slice):
        return item
    if type(item) in SCALAR_CLASSES and item.dtype.kind in "iu":
        return int(item)
    if not isinstance(item, Array):
        host = np.asarray(item)
        if host.size == 0 and not isinstance(item, np.ndarray):
            host = host.astype(np.int64)
        if host.ndim == 0 and host.dtype.kind in "iu":
            return int(host)
        item = asarray(host, device=device) if host.dtype.kind in "biu" else host
    if item.dtype.kind not in "biu":
        raise IndexError(
            "an index is an integer, a slice, ..., None or an array of integers or booleans, "
            f"not {item.dtype} data"
        )
    return item


def _axes_used(item: Any) -> int:
    if isinstance(item, Array) and item.dtype.kind == "b":
        return item.ndim
    return 0 if item is None or item is Ellipsis else 1


def select(x: Array, key: Any) -> _Selection:
    given = key if type(key) is tuple else (key,)
    items = [_checked_item(item, x.device) for item in given]
    spare_axes = x.ndim - sum(map(_axes_used, items))
    if spare_axes < 0:
        raise IndexError(f"too many indices: {x.ndim - spare_axes} for an array of shape {x.shape}")
    if sum(item is Ellipsis for item in items) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")

    axis, in_bounds = 0, True
    indexed: list[tuple[int, Array]] = []
    for item, as_given in zip(items, given, strict=True):
        if item is Ellipsis:
            axis += spare_axes
        elif item is None:
            x, axis = _core.expand_axis(x, axis), axis + 1
        elif isinstance(item, slice):
            positions = range(x.shape[axis])[item]
            start, step = (
                (positions.start, positions.step)
                if len(positions) > 1
                else (max(positions.start, 0), 1)
            )
            x, axis = _core.slice(x, axis, start, len(positions), step), axis + 1
        elif isinstance(item, int):
            if abs(item) >= 2**63:
                raise IndexError(f"index {item} is out of bounds for size {x.shape[axis]}")
            x = _core.select(x, axis, item)
        else:
            if _axes_used(item) == 0:
                x, item = _core.expand_axis(x, axis), _core.expand_axis(item, 0)
            indexed.append((axis, item))
            in_bounds &= item.dtype.kind == "b" or known_in_bounds(as_given, x.shape[axis])
            axis += _axes_used(item)
    if not indexed:
        return _Selection(x, 0, [])

    # Integers count as arrays here. If slices separate them, their axes come first in the result.
    places = [i for i, item in enumerate(items) if isinstance(item, (int, Array))]
    separated = places[-1] - places[0] >= len(places)
    if len(indexed) == 1 and not separated:
        return _Selection(x, indexed[0][0], [indexed[0][1]], in_bounds)
    axes = [first + i for first, item in indexed for i in range(_axes_used(item))]
    arrays = [each for first, item in indexed for each in _as_integers(x, first, item)]
    if not separated:
        return _Selection(x, axes[0], arrays, in_bounds)
    others = [each for each in range(x.ndim) if each not in axes]
    return _Selection(_core.permute_axes(x, axes + others), 0, arrays, in_bounds)


def _as_integers(x: Array, axis: int, item: Array) -> list[Array]:
    if item.dtype.kind != "b":
        return [item]
    covered = x.shape[axis : axis + item.ndim]
    if item.shape != covered:
        raise IndexError(
            f"a boolean index of shape {item.shape} does not match axes of shape {covered}"
        )
    return _core.nonzero(item)


def read(x: Array, key: Any, /) -> Array:
    if (view := _core.plain_view(x, key)) is not None:
        return view if view.ndim else _core.scalar_of(view)
    selection = select(x, key)
    if not selection.arrays:
        # NumPy gives one element as a value, so that `a[0], a[1] = a[1], a[0]` swaps.
        items = key if type(key) is tuple else (key,)
        if selection.view.ndim == 0 and not any(item is Ellipsis for item in items):
            return _core.scalar_of(selection.view)
        # A 0-d array picks what an integer would, but as any array does, it gives a copy.
        is_copy = any(isinstance(item, np.ndarray) for item in items)
        return _core.copy(selection.view, None) if is_copy else selection.view
    if (mask := selection.mask) is not None:
        return _core.masked_select(selection.view, selection.axis, mask, _core.Order.C)
    return _core.gather(selection.view, selection.axis, selection.arrays, selection.in_bounds)


def write(x: Array, key: Any, value: Any, /) -> None:
    if isinstance(value, Array):
        if value.dtype.kind == "c":
            value = astype(value, x.dtype, copy=False)
    elif isinstance(value, (int, float, complex, np.number, np.bool_)):
        value = x.dtype.type(value)
    else:
        value = asarray(value, x.dtype, device=x.device)
    if (view := _core.plain_view(x, key)) is not None:
        return _core.assign(view, value)
    selection = select(x, key)
    if not selection.arrays:
        _core.assign(selection.view, value)
    elif (mask := selection.mask) is not None:
        _core.masked_assign(selection.view, selection.axis, mask, value, _core.Order.C)
    else:
        _core.scatter(selection.view, selection.axis, selection.arrays, value, selection.in_bounds)
