"""Selecting elements by condition or position."""

from __future__ import annotations

from typing import Any, overload

from numpy.lib.array_utils import normalize_axis_index

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray, operands_of
from gpula._indexing import known_in_bounds
from gpula._manipulation import along_axis
from gpula._output import store

__all__ = ["nonzero", "take", "take_along_axis", "where"]


def nonzero(a: Array) -> tuple[Array, ...]:
    """The coordinates of the elements that are not zero, one vector for each axis."""
    return tuple(_core.nonzero(a))


@overload
def where(condition: Data, /) -> tuple[Array, ...]: ...
@overload
def where(condition: Data, x1: Data, x2: Data, /) -> Array: ...
def where(
    condition: Data, x1: Data | None = None, x2: Data | None = None, /
) -> Array | tuple[Array, ...]:
    """`x1` where the condition holds and `x2` elsewhere. With the condition alone, `nonzero`."""
    if x1 is None and x2 is None:
        return nonzero(asarray(condition))
    return _core.elementwise("where", operands_of((condition, x1, x2)))


def within(name: str, positions: Array, length: int, mode: str) -> Array:
    """Positions from 0 up to `length`. Others are wrapped, clipped or refused, as `mode` says."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"{name}: mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    positions = positions.astype(int, copy=False)
    if mode != "raise" and length > 0:
        return positions % length if mode == "wrap" else positions.clip(0, length - 1)
    if ((positions < 0) | (positions >= length)).any():
        raise ValueError(f"{name}: an index is out of bounds for size {length}")
    return positions


def take(
    a: Data, indices: Data, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Array:
    """The slices at `indices` along an axis, or the elements of the flattened array."""
    x, positions = arrays_of(a, indices)
    x, axis = along_axis(x, axis)
    length = x.shape[axis := normalize_axis_index(axis, x.ndim)]
    if 0 in x.shape[:axis] + x.shape[axis + 1 :]:  # Nothing is read, so no index is out of bounds.
        shape = (*x.shape[:axis], *positions.shape, *x.shape[axis + 1 :])
        return store(_core.empty(shape, x.dtype, x.device, _core.Order.C), out)
    if positions.size == 0 or positions.dtype.kind == "b":
        positions = positions.astype(int)
    if mode != "raise" and positions.dtype.kind in "iu":
        positions = within("take", positions, length, mode)
    in_bounds = mode != "raise" or known_in_bounds(indices, length)
    return store(_core.gather(x, axis, [positions], in_bounds), out)


def take_along_axis(arr: Data, indices: Data, axis: int | None = -1) -> Array:
    """For each slice along an axis, its elements at that slice's `indices`."""
    x, positions = arrays_of(arr, indices)
    x, axis = along_axis(x, axis)
    return _core.take_along_axis(x, positions, axis)
