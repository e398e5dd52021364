"""Sorting, selection and sets."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import numpy as np

from gpula import _core
from gpula._arguments import axis_of, integer_of, integers_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._creation import full_like
from gpula._dtypes import common_dtype
from gpula._labelled import labelled_like
from gpula._manipulation import along_axis

__all__ = [
    "argpartition", "argsort", "isin", "lexsort", "partition", "searchsorted", "sort",
    "sort_complex", "top_k", "unique", "unique_all", "unique_counts", "unique_inverse",
    "unique_values",
]  # fmt: skip


class TopK(NamedTuple):
    values: Array
    indices: Array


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


def _lines(a: Data, axis: int | None, order: object) -> tuple[Array, int]:
    if order is not None:
        raise ValueError(f"order is {order!r}, but device arrays have no fields. Use lexsort.")
    return along_axis(a, axis)


def sort(
    a: Data,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """A sorted copy, with NaN as the largest value. It is stable whatever the arguments say."""
    return _core.sort(*_lines(a, axis, order), descending)


def argsort(
    a: Data,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """The positions that `sort` would take its elements from."""
    positions = _core.argsort(*_lines(a, axis, order), descending)
    return labelled_like(positions, a) if positions.ndim == 1 else positions


def lexsort(keys: Any, axis: int = -1) -> Array:
    """The positions that sort by the last key, with ties broken by the one before, and so on."""
    each_key: Any = keys if isinstance(keys, (list, tuple)) else asarray(keys)
    return _core.lexsort(arrays_of(*each_key), axis_of(axis))


def sort_complex(a: Data) -> Array:
    """`sort` as complex numbers, which go by real parts and then by imaginary ones."""
    x = asarray(a)
    if x.dtype.kind != "c":
        is_narrow = x.dtype.kind in "iu" and x.dtype.itemsize <= 2
        x = x.astype(_core.default_dtype(np.dtype("c8" if is_narrow else "c16"), x.device))
    return sort(x)


def partition(
    a: Data, kth: Any, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> Array:
    """A copy with each `kth` element as after `sort`, none larger before it, none smaller after."""
    x, axis = _lines(a, axis, order)
    return _core.partition(x, integers_of(kth, "kth"), axis)


def argpartition(
    a: Data, kth: Any, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> Array:
    """The positions that `partition` would take its elements from."""
    x, axis = _lines(a, axis, order)
    return _core.argpartition(x, integers_of(kth, "kth"), axis)


def top_k(
    a: Data, k: int, /, *, axis: int | None = -1, mode: Literal["largest", "smallest"] = "largest"
) -> TopK:
    """The `k` largest or smallest elements along an axis, best first, and their positions.

    Of equal elements the earlier comes first. NaN is the largest value, as in `sort`.
    """
    if mode not in ("largest", "smallest"):
        raise ValueError(f"top_k: mode must be 'largest' or 'smallest', not {mode!r}")
    x, axis = along_axis(a, axis)
    return TopK(*_core.top_k(x, integer_of(k, "k"), axis, mode == "largest"))


def searchsorted(
    a: Data, v: Data, side: Literal["left", "right"] = "left", sorter: Data | None = None
) -> Array:
    """Where each of `v` would go in the ascending vector `a`."""
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: side must be 'left' or 'right', not {side!r}")
    table, values = arrays_of(a, v)
    if sorter is not None:
        table = _core.gather(table, 0, [asarray(sorter, device=table.device)], False)
    return _core.search_sorted(table, values, side == "right")


def isin(
    element: Data,
    test_elements: Data,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Array:
    """Whether each of `element` is among `test_elements`."""
    values, allowed = arrays_of(element, test_elements)
    if allowed.size == 0:
        return full_like(values, invert, bool)
    allowed = sort(allowed.astype(common_dtype(values, allowed)), None)
    places = _core.elementwise("minimum", [searchsorted(allowed, values), allowed.size - 1])
    nearest = _core.gather(allowed, 0, [places], True)
    return nearest != values if invert else nearest == values


def unique_all(x: Array, /) -> UniqueAll:
    """The distinct values, ascending, with first positions, the inverse and counts."""
    return UniqueAll(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: Array, /) -> UniqueCounts:
    """The distinct values, ascending, and how often each occurs."""
    return UniqueCounts(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Array, /) -> UniqueInverse:
    """The distinct values, ascending, and the indices that rebuild `x` from them."""
    return UniqueInverse(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: Array, /) -> Array:
    """The distinct values, ascending. Each NaN is distinct."""
    return _core.unique(asarray(x), False, False, False, False, None)[0]


def unique(
    ar: Data,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements, or slices along an axis, ascending. All NaNs count as one value."""
    wanted = bool(return_index), bool(return_inverse), bool(return_counts)
    along = None if axis is None else axis_of(axis)
    parts = _core.unique(asarray(ar), *wanted, bool(equal_nan), along)
    return tuple(parts) if len(parts) > 1 else parts[0]
