"""Turns arguments as users write them into what the core takes."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from gpula import _core
from gpula._typing import DeviceLike, DType, ShapeLike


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
