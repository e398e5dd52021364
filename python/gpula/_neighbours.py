"""What pandas and Pillow ask of an array. They have no hooks, so the answer depends on who asks."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar, cast

from gpula._array import Array
from gpula._host import warn

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def kind_for_pandas(x: Array) -> str:
    """pandas fetches this kind by `to_numpy`, and so takes a mask or a number to fill a column."""
    caller = sys._getframe(1).f_back
    fills_column = x.ndim == 0 and caller is not None and caller.f_code.co_name == "sanitize_array"
    if fills_column or (x.ndim == 1 and x.dtype.kind == "b"):
        return "npy_extension"
    raise AttributeError("_typ")


def priority_for_pandas(x: Array) -> int:
    """A Series does its own arithmetic with vectors, but a frame cannot with a device matrix."""
    if x.ndim < 2:
        return 0
    caller = sys._getframe(1).f_back
    if caller and caller.f_code.co_name == "_inplace_method":
        raise TypeError(
            "pandas cannot update a frame in place from a device matrix. Write frame = frame + x "
            "for frame += x, or fetch x with to_numpy()."
        )
    return 5000


def name_for_pandas(x: Array) -> str:
    """`groupby` asks for this first, and would next call the array as a function."""
    if _module(sys._getframe(1)) == "pandas.core.groupby.grouper":
        raise TypeError("pandas cannot group by a device array. Fetch it with to_numpy().")
    raise AttributeError("an Array has no name")


def class_of_scalar(x: Array) -> Any:
    """NumPy's type, for `isinstance`. pandas asks after its compiled tests for numbers fail."""
    caller = sys._getframe().f_back
    function = caller.f_code.co_name if caller else None
    if caller and function == "sanitize_array" and caller.f_locals.get("data") is not x:
        warn(
            "pandas takes gpula's scalars for objects, so this column will not be numeric. "
            "Give it x.item() for each scalar x, or call astype(float) on the result."
        )
    elif caller and function == "__getitem__" and _module(caller) == "pandas.core.indexes.base":
        raise TypeError("a pandas Index cannot be subscripted by gpula's scalar i. Use int(i).")
    return x.dtype.type


def is_filling_a_column() -> bool:
    """Before 3.1, pandas' `where` and `fillna` make a column of whatever `numpy.where` gives."""
    caller = sys._getframe(1).f_back
    return caller is not None and _module(caller) == "pandas.core.computation.expressions"


def as_cell(result: Any) -> Any:
    """A scalar that is computed from host data for pandas' `apply` and its kin, as NumPy's."""
    if hasattr(result, "on_host"):
        frame = sys._getframe().f_back
        for _ in range(8):
            if frame is None:
                break
            if _module(frame).startswith("pandas.core."):
                return result.on_host()
            frame = frame.f_back
    return result


def giving_cells(function: _Function) -> _Function:
    """`as_cell`, for a function whose first argument is its data."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        found = function(*args, **kwargs)
        return as_cell(found) if args and not isinstance(args[0], Array) else found

    return cast(_Function, call)


def interface_for_pillow(x: Array) -> dict[str, Any]:
    """`Image.fromarray` reads this, and because it has strides then calls `tobytes`."""
    if _module(sys._getframe(1)) != "PIL.Image":
        raise AttributeError("a device array has no __array_interface__. Fetch it with to_numpy().")
    return {"shape": x.shape, "strides": x.strides, "typestr": x.dtype.str, "version": 3}
