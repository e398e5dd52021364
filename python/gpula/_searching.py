"""Selecting, sorting and sets."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, overload

from numpy.lib.array_utils import normalize_axis_index

from gpula import _core
from gpula._arguments import axis_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray, operands_of
from gpula._creation import full_like
from gpula._dtypes import result_type
from gpula._elementwise import isnan, minimum
from gpula._indexing import known_in_bounds
from gpula._manipulation import along_axis
from gpula._statistics import count_nonzero

__all__ = [
    "argsort", "isin", "nonzero", "searchsorted", "sort", "take", "take_along_axis", "unique",
    "unique_all", "unique_counts", "unique_inverse", "unique_values", "where",
]  # fmt: skip


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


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


def sort(
    x: Array,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """A sorted copy, with NaN as the largest value. It is stable whatever the arguments say."""
    return _core.sort(*along_axis(x, axis), descending)


def argsort(
    x: Array,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """The positions that `sort` would take its elements from."""
    return _core.argsort(*along_axis(x, axis), descending)


def searchsorted(
    x1: Array, x2: Data, /, side: Literal["left", "right"] = "left", sorter: Array | None = None
) -> Array:
    """Where each of `x2` would go in the ascending vector `x1`."""
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: side must be 'left' or 'right', not {side!r}")
    x1, values = arrays_of(x1, x2)
    return _core.search_sorted(x1 if sorter is None else take(x1, sorter), values, side == "right")


def isin(x1: Data, x2: Data, /, *, invert: bool = False) -> Array:
    """Whether each element of `x1` is among those of `x2`."""
    values, allowed = arrays_of(x1, x2)
    if allowed.size == 0:
        return full_like(values, invert, bool)
    allowed = sort(allowed.astype(result_type(values, allowed)), None)
    nearest = take(allowed, minimum(searchsorted(allowed, values), allowed.size - 1))
    return nearest != values if invert else nearest == values


def unique_all(x: Array, /) -> UniqueAll:
    """The distinct values, ascending, with first positions, the inverse and counts."""
    return UniqueAll(*_core.unique(x))


def unique_counts(x: Array, /) -> UniqueCounts:
    """The distinct values, ascending, and how often each occurs."""
    found = unique_all(x)
    return UniqueCounts(found.values, found.counts)


def unique_inverse(x: Array, /) -> UniqueInverse:
    """The distinct values, ascending, and the indices that rebuild `x` from them."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: Array, /) -> Array:
    """The distinct values, ascending. Each NaN is distinct."""
    return unique_all(x).values


def unique(
    x: Array,
    /,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
) -> Any:
    """NumPy's `unique` of the flattened array, in which all NaNs count as one value."""
    values, indices, inverse, counts = unique_all(x)
    missing = int(count_nonzero(isnan(values))) if equal_nan else 0
    if missing > 1:
        end = values.size - missing + 1
        values, indices, counts = values[:end], indices[:end], counts[:end]
        inverse, counts[-1] = minimum(inverse, end - 1), missing
    asked = zip(
        (indices, inverse, counts), (return_index, return_inverse, return_counts), strict=True
    )
    extras = [part for part, wanted in asked if wanted]
    return (values, *extras) if extras else values
