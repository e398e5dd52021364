"""Runs NumPy's ufuncs and functions on the device. Those with no device version are refused."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from gpula._array import Array

# For each of NumPy's modules, the path to ours.
_MODULES = {
    "numpy": (), "numpy.linalg": ("linalg",), "numpy.fft": ("fft",),
    "numpy.lib.stride_tricks": ("lib", "stride_tricks"), "numpy.lib.scimath": ("emath",),
}  # fmt: skip
# Their answers are not device arrays, whatever they are given.
_DESCRIPTIONS = {"can_cast", "may_share_memory", "result_type", "shares_memory"}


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


def _needs_the_host(value: Any) -> bool:
    """Text, dates and objects, which no device result could hold."""
    if type(value) in (list, tuple):
        return len(value) <= 32 and any(map(_needs_the_host, value))
    return isinstance(value, np.ndarray) and value.dtype.kind not in "biufc"


def _member(namespace: Any, *path: str) -> Any:
    for name in path:
        namespace = vars(namespace).get(name) if namespace else None
    return namespace


def array_ufunc(
    namespace: ModuleType,
    ufunc: np.ufunc,
    method: str,
    inputs: Sequence[Any],
    kwargs: dict[str, Any],
) -> Any:
    name = ufunc.__name__
    targets = inputs[:1] if method == "at" else kwargs.get("out", ())
    if any(isinstance(target, np.ndarray) for target in targets):  # As in `host += x`.
        return getattr(ufunc, method)(*fetched(tuple(inputs)), **fetched(kwargs))
    is_numpys = name in vars(np)
    ours = _member(namespace, name) if is_numpys else _member(namespace, "special", name)
    if ours is None or not hasattr(ours, method):
        shown = name if method == "__call__" else f"{name}.{method}"
        raise TypeError(refusal(f"numpy.{shown}" if is_numpys else shown))
    return getattr(ours, method)(*inputs, **kwargs)


def array_function(
    namespace: ModuleType,
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
) -> Any:
    name, module = function.__name__, function.__module__
    ours = _member(namespace, *_MODULES[module], name) if module in _MODULES else None
    if ours is None:
        raise TypeError(refusal(f"{module}.{name}"))
    if ours is function:  # Ours is NumPy's own, which must not be dispatched again.
        return function._implementation(*args, **kwargs)  # type: ignore[attr-defined]
    if name not in _DESCRIPTIONS and _needs_the_host(tuple(args)):
        return function(*fetched(tuple(args)), **fetched(dict(kwargs)))
    return ours(*args, **kwargs)
