"""Turns arguments as users write them into what the core takes."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

import gpula
from gpula import _core
from gpula._typing import Data, DeviceLike, DType, Scalar, ShapeLike


def device_of(device: DeviceLike) -> _core.Device:
    if device is None:
        return _core.current_device()
    if isinstance(device, str):
        return _core.find_device(device)
    if not isinstance(device, _core.Device):
        raise TypeError(f"device must be a Device or a selector such as 'gpu', not {device!r}")
    return device


def dtype_or(dtype: Any, unstated: Any, device: _core.Device) -> DType:
    if dtype is None:
        return _core.default_dtype(unstated, device)
    return _core.checked_dtype(dtype)


def integers_of(value: ShapeLike) -> list[int]:
    """A shape or a set of axes, given as one integer or as several."""
    if isinstance(value, Sequence) or getattr(value, "ndim", 0) > 0:
        return [operator.index(each) for each in value]  # type: ignore[union-attr]
    return [operator.index(value)]


def order_of(name: str) -> _core.Order:
    if name not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {name!r}")
    return _core.Order.C if name == "C" else _core.Order.F


def device_among(values: Sequence[object]) -> _core.Device | None:
    return next((value.device for value in values if isinstance(value, gpula.Array)), None)


def arrays_of(*values: Data) -> list[gpula.Array]:
    """Host data goes to the device of the arrays beside it."""
    return [
        value
        if isinstance(value, gpula.Array)
        else gpula.asarray(value, device=device_among(values))
        for value in values
    ]


def operands_of(values: Sequence[Any]) -> list[gpula.Array | Scalar]:
    """As `arrays_of`, but numbers stay numbers, so that they adapt to the arrays' type."""
    operands: list[Any] = list(values)
    has_array = False
    for position, value in enumerate(values):
        if isinstance(value, gpula.Array):
            has_array = True
        elif isinstance(value, int):
            if not -(2**63) <= value < 2**64:
                operands[position] = _huge_integer(value, values)
        elif not isinstance(value, (float, complex, np.number, np.bool_)):
            operands[position] = gpula.asarray(value, device=device_among(values))
            has_array = True
    if not has_array:
        operands[0] = gpula.asarray(values[0])
    return operands


def _huge_integer(value: int, beside: Sequence[Any]) -> float:
    if any(isinstance(other, gpula.Array) and other.dtype.kind in "fc" for other in beside):
        return float(value)
    raise OverflowError(f"the integer {value} does not fit in 64 bits. Use a float.")
