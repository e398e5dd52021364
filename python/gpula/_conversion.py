"""Turns data of any kind into device arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import device_of, dtype_or
from gpula._array import Array, Data
from gpula._host import warn
from gpula._host_data import contiguous_host_array
from gpula._scalars import SCALAR_CLASSES
from gpula._typing import DeviceLike, DType, Scalar

__all__ = ["asarray"]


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
    obj: Data,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
) -> Array:
    """Puts a NumPy array, nested list, number or pandas frame on a device.

    Data keeps its type. On a device without doubles, data with no stated `dtype` becomes float32,
    with one warning. A device array stays where it is unless `device` is given.
    """
    if type(obj) is Array and dtype is None and device is None and not copy:
        return obj
    wanted = None if dtype is None else _core.checked_dtype(dtype)
    if isinstance(obj, Array):
        target = obj.device if device is None else device_of(device)
        wanted = dtype_or(wanted, obj.dtype, target)
        if wanted == obj.dtype and target == obj.device:
            is_copied = copy or (copy is None and type(obj) in SCALAR_CLASSES)
            return _core.copy(obj, None) if is_copied else obj
        if copy is False:
            raise ValueError("asarray: another type or device needs a copy, but copy is False")
        return _converted(obj, wanted, target)
    if copy is False:
        raise ValueError("asarray: host data must be copied to the device, but copy is False")
    if isinstance(obj, (list, tuple)) and obj and isinstance(obj[0], Array):
        rows = [_core.expand_axis(row, 0) for row in arrays_of(*obj)]
        return asarray(_core.concatenate(rows, 0), wanted, device=device)
    host = contiguous_host_array(obj, wanted)
    target = device_of(device)
    return _core.upload(host, target, dtype_or(wanted, host.dtype, target))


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
    if not has_array:
        operands[0] = asarray(values[0])
    return operands


def _huge_integer(value: int, beside: Sequence[Any]) -> float:
    if any(isinstance(other, Array) and other.dtype.kind in "fc" for other in beside):
        return float(value)
    raise OverflowError(f"the integer {value} does not fit in 64 bits. Use a float.")
