"""Arguments that belong on the host, and the device arrays that must then join them."""

from __future__ import annotations

import datetime
import functools
import inspect
import numbers
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from gpula._array import Array

_Function = TypeVar("_Function", bound=Callable[..., Any])
_LABELS = (str, datetime.date)


def refusal(name: str) -> str:
    return (
        f"{name} has no device version in gpula, and arrays are not downloaded unasked. "
        f"Fetch them with to_numpy(), and call {name} on those."
    )


def fetched(value: Any) -> Any:
    """`value` with the device arrays in it downloaded. Scalars become NumPy's."""
    if isinstance(value, Array):
        host = value.to_numpy()
        return host[()] if np.isscalar(value) else host
    if type(value) in (list, tuple):
        return type(value)(map(fetched, value))
    if type(value) is dict:
        return {key: fetched(each) for key, each in value.items()}
    return value


def needs_the_host(value: Any) -> bool:
    """Whether there are arrays of text, dates or objects, which no device result could hold."""
    if type(value) in (list, tuple):
        return any(map(needs_the_host, value[:32]))
    return isinstance(value, np.ndarray) and value.dtype.kind not in "biufc"


def has_labels(value: Any) -> bool:
    if type(value) in (list, tuple):
        return any(map(has_labels, value[:32]))
    if isinstance(value, Array) or not (hasattr(value, "__array__") or isinstance(value, _LABELS)):
        return False
    host = np.asarray(value)
    if host.dtype.kind == "O":
        return host.size > 0 and not isinstance(host.flat[0], (numbers.Number, np.bool_))
    return is_label_type(host.dtype)


def is_label_type(dtype: Any) -> bool:
    return np.dtype(dtype).kind not in "biufc"


def leaving_labels_to_numpy(function: _Function, data_count: int = 1) -> _Function:
    """With text, dates or objects in its first arguments or as its `dtype`, it is NumPy's."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError:
            named = dict(zip(inspect.signature(function).parameters, args, strict=False)) | kwargs
            if not (has_labels(args[:data_count]) or is_label_type(named.get("dtype"))):
                raise
        return getattr(np, function.__name__)(*fetched(args), **fetched(kwargs))

    return cast(_Function, call)


def writing_in_place(function: _Function) -> _Function:
    """A write to a host array is NumPy's to make, with the other arguments downloaded."""

    @functools.wraps(function)
    def write(*args: Any, **kwargs: Any) -> None:
        target = args[0] if args else kwargs.get(function.__code__.co_varnames[0])
        if isinstance(target, Array):
            function(*args, **kwargs)
        else:
            getattr(np, function.__name__)(*fetched(args), **fetched(kwargs))

    return cast(_Function, write)
