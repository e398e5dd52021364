"""Turns arguments as users write them into what the core takes."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from numpy.exceptions import AxisError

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
    if dtype is float or dtype is complex:  # Python's types name no precision.
        return _core.default_dtype(dtype, device)
    return _core.checked_dtype(dtype)


def integer_of(value: Any, name: str) -> int:
    """A count or a size, which the core holds in 64 bits."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"{name} is {number}, which does not fit in 64 bits")
    return number


def elements_of(value: Any) -> Any:
    """An argument that is given as one number or as several, as several."""
    if type(value) is int:
        return (value,)
    return value if isinstance(value, Sequence) or getattr(value, "ndim", 0) > 0 else (value,)


def integers_of(value: ShapeLike, name: str = "an extent") -> list[int]:
    return [integer_of(each, name) for each in elements_of(value)]


def limit_of(value: Any) -> int:
    """A bound on iterations or a diagonal's offset, for which any huge number acts alike."""
    return max(-(2**62), min(operator.index(value), 2**62))


def axis_of(value: Any) -> int:
    """The core checks it against the array's rank."""
    axis = operator.index(value)
    if not -(2**31) <= axis < 2**31:
        raise AxisError(f"axis {axis} is out of bounds for any array")
    return axis


def axes_of(value: ShapeLike) -> list[int]:
    return [axis_of(each) for each in elements_of(value)]


def seed_of(value: Any, name: str = "the seed") -> int:
    if not 0 <= operator.index(value) < 2**64:
        raise ValueError(f"{name} must be from 0 to 2**64 - 1, not {value}")
    return operator.index(value)


def order_of(name: str) -> _core.Order:
    if name not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {name!r}")
    return _core.Order.C if name == "C" else _core.Order.F
