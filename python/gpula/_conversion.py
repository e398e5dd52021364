"""Turns data of any kind into device arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import device_of, dtype_or, order_of
from gpula._array import Array, Data
from gpula._host import warn
from gpula._host_data import contiguous_host_array
from gpula._scalars import SCALAR_CLASSES
from gpula._typing import DeviceLike, DType, Scalar

__all__ = ["asanyarray", "asarray"]


def _converted(x: Array, dtype: DType, device: _core.Device) -> Array:
    if x.dtype.kind == "c" and dtype.kind not in "bc":
        warn(
            "Casting complex values to real discards the imaginary part",
            np.exceptions.ComplexWarning,
        )
    # Doubles must be converted on the side that has them.
    if x.device.has_double and x.dtype != dtype:
        x = _core.astype(x, dtype)
    x = _core.to_device(x, device)
    return x if x.dtype == dtype else _core.astype(x, dtype)


def asarray(
    a: Data,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
) -> Array:
    """Puts a NumPy array, nested list, number or pandas frame on a device.

    Data keeps its type. On a device without doubles, data with no stated `dtype` becomes float32,
    with one warning. A device array stays where it is unless `device` is given.
    """
    if order in ("C", "F"):
        made, layout = asarray(a, dtype, device=device, copy=copy), order_of(order)
        laid_out = _core.contiguous(made, layout)
        if _core.shares_storage(made, laid_out):
            return made
        if copy is False:
            raise ValueError("asarray: another order needs a copy, but copy is False")
        return laid_out
    if order not in (None, "K", "A"):
        raise ValueError(f"order must be 'C', 'F', 'A' or 'K', not {order!r}")
    if type(a) is Array and dtype is None and device is None and not copy:
        return a
    wanted = None if dtype is None else _core.checked_dtype(dtype)
    if isinstance(a, Array):
        target = a.device if device is None else device_of(device)
        wanted = dtype_or(dtype, a.dtype, target)
        if wanted == a.dtype and target == a.device:
            is_copied = copy or (copy is None and type(a) in SCALAR_CLASSES)
            return _core.copy(a, None) if is_copied else a
        if copy is False:
            raise ValueError("asarray: another type or device needs a copy, but copy is False")
        return _converted(a, wanted, target)
    if copy is False:
        raise ValueError("asarray: host data must be copied to the device, but copy is False")
    if isinstance(a, (list, tuple)) and (home := _device_within(a)) is not None:
        return asarray(_stacked(a, home), dtype, device=device)
    host = contiguous_host_array(a, wanted)
    target = device_of(device)
    return _core.upload(host, target, dtype_or(dtype, host.dtype, target))


asanyarray = asarray


def _device_within(items: Sequence[Any], depth: int = 0) -> _core.Device | None:
    """Of a long list only the ends are looked at. NumPy would download any that this misses."""
    for item in items if len(items) <= (16 if depth < 2 else 2) else (items[0], items[-1]):
        if isinstance(item, Array):
            return item.device
        is_nested = type(item) in (list, tuple) and depth < 4
        if is_nested and (found := _device_within(item, depth + 1)) is not None:
            return found
    return None


def _stacked(items: Sequence[Any], device: _core.Device) -> Array:
    rows = [item if isinstance(item, Array) else asarray(item, device=device) for item in items]
    if any(row.shape != rows[0].shape for row in rows):
        shapes = list(dict.fromkeys(row.shape for row in rows))
        raise ValueError(f"asarray: the items have different shapes, {shapes[0]} and {shapes[1]}")
    return _core.concatenate([_core.expand_axis(row, 0) for row in rows], 0)


def device_among(values: Sequence[object]) -> _core.Device | None:
    return next((value.device for value in values if isinstance(value, Array)), None)


def arrays_of(*values: Data) -> list[Array]:
    """Host data goes to the device of the arrays beside it."""
    return [
        value if isinstance(value, Array) else asarray(value, device=device_among(values))
        for value in values
    ]


def operands_of(values: Sequence[Any]) -> list[Array | Scalar]:
    """As `arrays_of`, but numbers stay numbers, so that they adapt to the arrays' type."""
    operands: list[Any] = list(values)
    has_array = False
    for position, value in enumerate(values):
        if isinstance(value, Array):
            has_array = True
        elif isinstance(value, int):
            if not -(2**63) <= value < 2**64:
                operands[position] = _huge_integer(value, values)
        elif not isinstance(value, (float, complex, np.number, np.bool_)):
            operands[position] = asarray(value, device=device_among(values))
            has_array = True
    if not has_array:  # One that has a type of its own, if any, so that the others still adapt.
        first = next((i for i, value in enumerate(values) if isinstance(value, np.generic)), 0)
        operands[first] = asarray(values[first])
    return operands


def _huge_integer(value: int, beside: Sequence[Any]) -> float:
    if any(isinstance(other, (Array, np.ndarray)) and other.dtype.kind in "fc" for other in beside):
        return float(value)
    raise OverflowError(f"the integer {value} does not fit in 64 bits. Use a float.")
