"""pandas' objects as arguments. As with NumPy's functions, results keep their labels."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from gpula._array import Array
from gpula._fetching import fetched

_Function = TypeVar("_Function", bound=Callable[..., Any])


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


def giving_pandas_numbers(function: _Function) -> _Function:
    """The one total of a Series or frame comes as NumPy's scalar, which pandas can hold."""

    @functools.wraps(function)
    def reducing(a: Any, *args: Any, **kwargs: Any) -> Any:
        found = function(a, *args, **kwargs)
        return found.on_host() if is_labelled(a) and hasattr(found, "on_host") else found

    return cast(_Function, reducing)


def leaving_frames_to_numpy(function: _Function) -> _Function:
    """For a function that only rearranges: NumPy has pandas do so, and move the labels too."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if args and is_labelled(args[0]):
            return getattr(np, function.__name__)(*fetched(args), **fetched(kwargs))
        return function(*args, **kwargs)

    return cast(_Function, call)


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
