"""NumPy's `errstate`. Looking for errors means waiting, so only "raise" does anything."""

from __future__ import annotations

import contextvars
import functools
import sys
from collections.abc import Sequence
from types import FrameType
from typing import Any

import numpy as np

from gpula import _core
from gpula._array import Array

_WAYS_IN = ("gpula._ufunc", "gpula._methods", "gpula._numpy_dispatch")
_POLES = {
    "divide": 1, "floor_divide": 1, "reciprocal": 0, "power": 0, "float_power": 0, "log": 0,
    "log2": 0, "log10": 0,
}  # fmt: skip


def _numpys_variable() -> contextvars.ContextVar[Any]:
    np.seterr(all="warn")
    return next(iter(contextvars.copy_context()))


# It gives the default that it is passed unless some state has been set, far faster than `geterr`.
error_state = contextvars.Context().run(_numpys_variable).get


@functools.lru_cache(16)
def _state_raises(state: object) -> bool:
    return "raise" in np.geterr().values()


def errors_raise() -> bool:
    """Each change of NumPy's state makes a new object, so the answer for one can be kept."""
    state = error_state(None)
    return state is not None and _state_raises(state)


def _is_inner_step() -> bool:
    """Whether a function of ours asked for the operation, and so deals with its NaNs itself."""
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_globals.get("__name__") in _WAYS_IN:
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__", "").startswith("gpula.")


def check(name: str, result: Any, operands: Sequence[Any]) -> None:
    """Raises as NumPy would if `result` has an infinity or a NaN that the operands lack."""
    if not isinstance(result, Array) or _is_inner_step():
        return
    modes = np.geterr()
    if result.dtype.kind not in "fc":
        is_division = name in ("floor_divide", "remainder", "fmod") and result.size > 0
        if is_division and modes["divide"] == "raise" and np.any(operands[1] == 0):
            raise FloatingPointError(f"divide by zero encountered in {name}")
        return
    new_nan, new_inf = (_core.elementwise(test, [result]) for test in ("isnan", "isinf"))
    for each in operands:
        new_nan, new_inf = new_nan & (each == each), new_inf & (abs(each) < np.inf)
    at_pole = operands[_POLES[name]] == 0 if name in _POLES else name in ("log1p", "arctanh")
    for kind, what, found in (
        ("divide", "divide by zero", new_inf & at_pole),
        ("over", "overflow", new_inf > at_pole),
        ("invalid", "invalid value", new_nan),
    ):
        if modes[kind] == "raise" and found.any():  # type: ignore[literal-required]
            raise FloatingPointError(f"{what} encountered in {name}")
