"""Arguments that belong on the host, and the device arrays that must then join them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from gpula._array import Array

_Writer = TypeVar("_Writer", bound=Callable[..., None])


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


def needs_the_host(value: Any, counts_text: bool = False) -> bool:
    """Whether there are arrays of text, dates or objects, which no device result could hold."""
    if type(value) in (list, tuple):
        return any(needs_the_host(each, counts_text) for each in value[:32])
    if isinstance(value, np.ndarray):
        return value.dtype.kind not in "biufc"
    return counts_text and isinstance(value, str)


def writing_in_place(function: _Writer) -> _Writer:
    """A write to a host array is NumPy's to make, with the other arguments downloaded."""

    @functools.wraps(function)
    def write(*args: Any, **kwargs: Any) -> None:
        target = args[0] if args else kwargs.get(function.__code__.co_varnames[0])
        if isinstance(target, Array):
            function(*args, **kwargs)
        else:
            getattr(np, function.__name__)(*fetched(args), **fetched(kwargs))

    return cast(_Writer, write)
