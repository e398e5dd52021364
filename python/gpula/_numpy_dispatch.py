"""Runs NumPy's ufuncs and functions on the device. Those with no device version are refused."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from gpula import _core
from gpula._array import Array
from gpula._conversion import asarray

_RENAMED = {
    "absolute": "abs", "amax": "max", "amin": "min", "arccos": "acos", "arccosh": "acosh",
    "arcsin": "asin", "arcsinh": "asinh", "arctan": "atan", "arctan2": "atan2", "arctanh": "atanh",
    "around": "round", "conjugate": "conj", "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift", "power": "pow", "right_shift": "bitwise_right_shift",
    "rint": "round",
}  # fmt: skip

_METHODS = {
    ("add", "reduce"): "sum", ("multiply", "reduce"): "prod", ("maximum", "reduce"): "max",
    ("minimum", "reduce"): "min", ("logical_and", "reduce"): "all", ("logical_or", "reduce"): "any",
    ("add", "accumulate"): "cumsum", ("multiply", "accumulate"): "cumprod",
}  # fmt: skip

_ATTRIBUTES = ("shape", "ndim", "size")


def store(result: Array, out: Any) -> Array:
    if not isinstance(out, Array):
        raise TypeError(
            "a device result cannot be written into a host array. "
            "Write a = a + x for a += x, or fetch x with to_numpy()."
        )
    if not np.can_cast(result.dtype, out.dtype, "same_kind"):
        raise TypeError(f"a result of type {result.dtype} cannot be stored as {out.dtype}")
    if result.ndim >= out.ndim and result.shape != out.shape:
        raise ValueError(f"a result of shape {result.shape} cannot be stored in shape {out.shape}")
    out._before_write()
    _core.assign(out, result)
    return out


def call(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """Calls one of our functions, adding NumPy's `out`."""
    if not kwargs:
        return function(*args)
    options = dict(kwargs)
    out = options.pop("out", None)
    result = function(*args, **options)
    return result if out is None else store(result, out)


def array_ufunc(
    namespace: ModuleType,
    ufunc: np.ufunc,
    method: str,
    inputs: Sequence[Any],
    kwargs: dict[str, Any],
) -> Any:
    name = _RENAMED.get(ufunc.__name__, ufunc.__name__)
    options = {key: value for key, value in kwargs.items() if value is not None or key == "axis"}
    if "out" in options:
        options["out"] = options["out"][0]
    if (name, method) in _METHODS:
        return call(getattr(namespace, _METHODS[name, method]), inputs, {"axis": 0, **options})
    if method not in ("__call__", "outer") or not hasattr(namespace, name):
        return NotImplemented
    if method == "outer":
        first, second = (asarray(each) for each in inputs)
        inputs = (first.reshape(first.shape + (1,) * second.ndim), second)
    if (dtype := options.pop("dtype", None)) is not None and np.dtype(dtype) != bool:
        inputs = [each if np.isscalar(each) else asarray(each, dtype) for each in inputs]
    return call(getattr(namespace, name), inputs, options)


def array_function(
    namespace: ModuleType,
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
) -> Any:
    name = _RENAMED.get(function.__name__, function.__name__)
    if name in _ATTRIBUTES and len(args) == 1 and not kwargs:
        return getattr(args[0], name)
    module = {"numpy": namespace, "numpy.linalg": namespace.linalg}.get(function.__module__)
    if module is None or not hasattr(module, name):
        return NotImplemented
    return call(getattr(module, name), args, kwargs)
