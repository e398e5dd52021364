"""Runs NumPy's ufuncs and functions on the device. Those with no device version are refused."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from gpula._fetching import fetched, needs_the_host, refusal

# For each of NumPy's modules, the path to ours.
_MODULES = {
    "numpy": (), "numpy.linalg": ("linalg",), "numpy.fft": ("fft",),
    "numpy.lib.stride_tricks": ("lib", "stride_tricks"), "numpy.lib.scimath": ("emath",),
}  # fmt: skip
# Their answers are not device arrays, whatever they are given.
_DESCRIPTIONS = {
    "can_cast", "iscomplexobj", "isrealobj", "may_share_memory", "ndim", "result_type", "shape",
    "shares_memory", "size",
}  # fmt: skip
# A plot needs its data on the host, and SciPy's compiled code takes what these functions give it.
_PLOTTING = ("matplotlib", "mpl_toolkits", "seaborn")
_CONVERSIONS = ("atleast_1d", "atleast_2d")


def _is_for_the_host(name: str, caller: FrameType) -> bool:
    package = caller.f_globals.get("__name__", "").partition(".")[0]
    return package in _PLOTTING or (package == "scipy" and name in _CONVERSIONS)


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
    if name not in _DESCRIPTIONS and (
        needs_the_host(tuple(args)) or _is_for_the_host(name, sys._getframe(2))
    ):
        return function._implementation(*fetched(tuple(args)), **fetched(dict(kwargs)))  # type: ignore[attr-defined]
    ours = _member(namespace, *_MODULES[module], name) if module in _MODULES else None
    if ours is None:
        raise TypeError(refusal(f"{module}.{name}"))
    return ours(*args, **kwargs)
