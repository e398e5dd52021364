"""Operations on the distinct values of two arrays. Results ascend."""

from __future__ import annotations

from typing import Any

from gpula._array import Array, Data
from gpula._conversion import arrays_of
from gpula._manipulation import concat
from gpula._sorting import isin, sort, unique

__all__ = ["intersect1d", "setdiff1d", "setxor1d", "union1d"]


def _distinct(ar1: Data, ar2: Data, assume_unique: bool) -> list[Array]:
    return [x.reshape(-1) if assume_unique else unique(x) for x in arrays_of(ar1, ar2)]


def union1d(ar1: Data, ar2: Data) -> Array:
    """The values that are in either."""
    return unique(concat((ar1, ar2), None))  # type: ignore[no-any-return]


def intersect1d(
    ar1: Data, ar2: Data, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The values that are in both, and if asked their first positions in each."""
    if not return_indices:
        merged = sort(concat(_distinct(ar1, ar2, assume_unique)))
        return merged[1:][merged[1:] == merged[:-1]]
    (first, in_first), (second, in_second) = (unique(x, True) for x in arrays_of(ar1, ar2))
    both = concat((first, second))
    order = both.argsort()
    merged = both[order]
    is_pair = merged[1:] == merged[:-1]
    from_first, from_second = order[:-1][is_pair], order[1:][is_pair] - first.size
    return both[from_first], in_first[from_first], in_second[from_second]


def setdiff1d(ar1: Data, ar2: Data, assume_unique: bool = False) -> Array:
    """The values of `ar1` that are not in `ar2`. With `assume_unique` they keep their order."""
    first, second = arrays_of(ar1, ar2)
    values: Array = first.reshape(-1) if assume_unique else unique(first)
    return values[isin(values, second, invert=True)]


def setxor1d(ar1: Data, ar2: Data, assume_unique: bool = False) -> Array:
    """The values that are in exactly one."""
    first, second = _distinct(ar1, ar2, assume_unique)
    return sort(concat((setdiff1d(first, second, True), setdiff1d(second, first, True))))
