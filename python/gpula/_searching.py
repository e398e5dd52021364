"""Selecting elements by condition or position."""

from __future__ import annotations

from typing import overload

from numpy.lib.array_utils import normalize_axis_index

from gpula import _core
from gpula._arguments import axis_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray, operands_of
from gpula._indexing import known_in_bounds
from gpula._manipulation import along_axis

__all__ = ["nonzero", "take", "take_along_axis", "where"]


def nonzero(x: Array, /) -> tuple[Array, ...]:
    """The coordinates of the elements that are not zero, one vector for each axis."""
    return tuple(_core.nonzero(x))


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


def take(x: Array, indices: Data, /, axis: int | None = None) -> Array:
    """The slices at `indices` along an axis, or the elements of the flattened array."""
    x, positions = arrays_of(x, indices)
    x, axis = along_axis(x, axis)
    axis = normalize_axis_index(axis, x.ndim)
    return _core.gather(x, axis, [positions], known_in_bounds(indices, x.shape[axis]))


def take_along_axis(x: Array, indices: Data, /, axis: int = -1) -> Array:
    """For each slice along an axis, its elements at that slice's `indices`."""
    x, positions = arrays_of(x, indices)
    return _core.take_along_axis(x, positions, axis_of(axis))
