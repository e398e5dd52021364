"""pandas' objects as arguments. As with NumPy's functions, results keep their labels."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from gpula._array import Array

_Reducer = TypeVar("_Reducer", bound=Callable[..., Any])


def is_labelled(value: object) -> bool:
    return type(value) is not Array and hasattr(type(value), "iloc")


def aligned(values: Sequence[Any]) -> list[Any]:
    """Each Series or frame on the union of their labels."""
    labelled = [value for value in values if is_labelled(value)]
    if len(labelled) < 2 or any(value.ndim != labelled[0].ndim for value in labelled):
        return list(values)
    union = labelled[0]
    for other in labelled[1:]:
        union = union.align(other)[0]
    return [each.align(union, join="right")[0] if is_labelled(each) else each for each in values]


def labelled_like(result: Array, *sources: Any) -> Array:
    """Downloads `result` into the first Series or frame that has its shape, if there is one."""
    for source in sources:
        if is_labelled(source) and source.shape == result.shape:
            names = {"name": source.name} if source.ndim == 1 else {"columns": source.columns}
            made: Array = source._constructor(result.to_numpy(), index=source.index, **names)
            return made
    return result


def labelled_reduction(result: Array, source: Any, axis: Any) -> Array:
    """The totals of a frame's columns or rows as a Series, or a total that a frame can hold."""
    if not is_labelled(source) or result.ndim >= source.ndim:
        return result
    made: Any = result.to_numpy()[()]
    if result.ndim:
        made = source._constructor_sliced(made, source.columns if axis in (0, -2) else source.index)
    return made  # type: ignore[no-any-return]


def giving_pandas_numbers(function: _Reducer) -> _Reducer:
    """The one total of a Series or frame comes as NumPy's scalar, which pandas can hold."""

    @functools.wraps(function)
    def reducing(a: Any, *args: Any, **kwargs: Any) -> Any:
        found = function(a, *args, **kwargs)
        return found.on_host() if is_labelled(a) and hasattr(found, "on_host") else found

    return cast(_Reducer, reducing)


def labelled_product(result: Array, left: Any, right: Any) -> Array:
    """A matrix product, with the row labels of `left` and the column labels of `right`."""
    frames = [each for each in (left, right) if is_labelled(each) and each.ndim == 2]
    if not frames or result.ndim not in (1, 2):
        return result
    rows = left.index if frames[0] is left else None
    columns = right.columns if frames[-1] is right else None
    if result.ndim == 2:
        return cast(Array, frames[0]._constructor(result.to_numpy(), rows, columns))
    labels = columns if rows is None else rows
    return cast(Array, frames[0]._constructor_sliced(result.to_numpy(), labels))


def kind_for_pandas(x: Array) -> str:
    """pandas takes a mask only from the arrays it knows, and fetches this kind by `to_numpy`."""
    if x.ndim == 1 and x.dtype.kind == "b":
        return "npy_extension"
    raise AttributeError("_typ")


def priority_for_pandas(x: Array) -> int:
    """A Series does its own arithmetic with vectors, but a frame cannot with a device matrix."""
    return 5000 if x.ndim > 1 else 0


def name_for_pandas(x: Array) -> str:
    """`groupby` asks for this first, and would next call the array as a function."""
    if sys._getframe(1).f_globals.get("__name__") == "pandas.core.groupby.grouper":
        raise TypeError("pandas cannot group by a device array. Fetch it with to_numpy().")
    raise AttributeError("an Array has no name")
