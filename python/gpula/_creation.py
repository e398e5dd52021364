"""Making arrays."""

from __future__ import annotations

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import (
    device_of,
    dtype_or,
    integer_of,
    integers_of,
    limit_of,
    order_of,
)
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._host_data import host_numbers
from gpula._manipulation import layout_name
from gpula._typing import DeviceLike, Scalar, ShapeLike

__all__ = [
    "arange", "array", "asarray_chkfinite", "ascontiguousarray", "asfortranarray", "copy", "empty",
    "empty_like", "eye", "full", "full_like", "gpuMatrix", "gpuVector", "isfortran", "ones",
    "ones_like", "require", "zeros", "zeros_like",
]  # fmt: skip


def array(
    object: Data, dtype: DTypeLike | None = None, *, copy: bool | None = True,
    order: str | None = "K", subok: bool = False, ndmin: int = 0, device: DeviceLike = None,
) -> Array:  # fmt: skip
    """As `asarray`, but by default a copy, with leading axes added up to rank `ndmin`."""
    made = asarray(object, dtype, order, device=device, copy=copy)
    return made if made.ndim >= ndmin else made.reshape((1,) * (ndmin - made.ndim) + made.shape)


def ascontiguousarray(a: Data, dtype: DTypeLike | None = None) -> Array:
    """A row-major array with at least one axis, copied only if need be."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: Data, dtype: DTypeLike | None = None) -> Array:
    """A column-major array with at least one axis, copied only if need be."""
    return array(a, dtype, copy=None, order="F", ndmin=1)


def asarray_chkfinite(a: Data, dtype: DTypeLike | None = None, order: str | None = None) -> Array:
    """`asarray`, but NaN and the infinities are errors."""
    made = asarray(a, dtype, order)
    if not _core.elementwise("isfinite", [made]).all():
        raise ValueError("array must not contain infs or NaNs")
    return made


def require(a: Data, dtype: DTypeLike | None = None, requirements: Any = None) -> Array:
    """An array with NumPy's flags: "C" or "F" for a layout, "W" to write to it, "O" for a copy."""
    flags = {flag[0].upper() for flag in requirements or ()}
    if flags >= {"C", "F"} or not flags <= set("CFAWOE"):
        raise ValueError(f"require: no array meets the requirements {requirements!r}")
    made = asarray(a, dtype, min(flags & {"C", "F"}, default=None))
    return copy(made) if "O" in flags or ("W" in flags and type(made) is not Array) else made


def isfortran(a: Data) -> bool:
    """Whether the array is column-major, and not row-major too."""
    return layout_name(a, "A") == "F" if isinstance(a, Array) else np.isfortran(np.asarray(a))


def copy(a: Data, order: str | None = "K", subok: bool = False) -> Array:
    """An independent copy, by default laid out like `a`."""
    return _core.copy(asarray(a), None if order == "K" else order_of(layout_name(a, order)))


def gpuMatrix(
    data: Data | None = None,
    nrow: int | None = None,
    ncol: int | None = None,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """A two-dimensional device array.

    `data` is a matrix, or a number or flat sequence that fills `nrow` by `ncol` row by row, as
    `reshape` does. A flat sequence alone gives one column. With no data the matrix holds zeros.
    """
    if data is None:
        if nrow is None or ncol is None:
            raise ValueError("gpuMatrix: give data, or both nrow and ncol")
        return zeros((nrow, ncol), dtype, device=device)
    x = array(data, dtype, device=device)
    if x.ndim > 2:
        raise ValueError(f"gpuMatrix: the data has shape {x.shape}. Use asarray for any rank.")
    if x.ndim == 0:
        return copy(
            _core.broadcast_to(x, integers_of([1 if n is None else n for n in (nrow, ncol)]))
        )
    if nrow is None and ncol is None:
        return x if x.ndim == 2 else x[:, None]
    return x.reshape([-1 if n is None else n for n in (nrow, ncol)])


def gpuVector(
    data: Data | None = None,
    length: int | None = None,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """A one-dimensional device array: `data`, a number `length` times, or `length` zeros."""
    if data is None:
        if length is None:
            raise ValueError("gpuVector: give data or length")
        return zeros(length, dtype, device=device)
    x = array(data, dtype, device=device)
    if x.ndim == 0:
        return copy(_core.broadcast_to(x, [integer_of(1 if length is None else length, "length")]))
    if x.ndim > 1 or length not in (None, x.size):
        raise ValueError(
            f"gpuVector: data of shape {x.shape} is not a vector"
            + ("" if length is None else f" of length {length}")
            + ". Reshape it first."
        )
    return x


def empty(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: str = "C", *, device: DeviceLike = None
) -> Array:
    """An array whose elements are not set."""
    target = device_of(device)
    return _core.empty(integers_of(shape), dtype_or(dtype, float, target), target, order_of(order))


def full(
    shape: ShapeLike, fill_value: Data, dtype: DTypeLike | None = None, order: str = "C", *,
    device: DeviceLike = None,
) -> Array:  # fmt: skip
    """An array that holds one value throughout."""
    target = device_of(device)
    if not isinstance(fill_value, Array | Scalar):
        fill_value = asarray(fill_value, dtype, device=target)
    unstated = getattr(fill_value, "dtype", type(fill_value))
    x = empty(shape, dtype_or(dtype, unstated, target), order, device=target)
    x[...] = fill_value
    return x


def zeros(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: str = "C", *, device: DeviceLike = None
) -> Array:
    """An array of zeros."""
    return full(shape, 0.0, dtype, order, device=device)


def ones(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: str = "C", *, device: DeviceLike = None
) -> Array:
    """An array of ones."""
    return full(shape, 1.0, dtype, order, device=device)


def empty_like(
    prototype: Data, dtype: DTypeLike | None = None, order: str = "K", subok: bool = True,
    shape: ShapeLike | None = None, *, device: DeviceLike = None,
) -> Array:  # fmt: skip
    """An array with another's shape, type, layout and device, whose elements are not set."""
    x: Any = prototype
    if isinstance(x, Array):
        target, layout = x.device if device is None else device_of(device), x._handle.order
    else:
        x, target = host_numbers(x, None), device_of(device)
        layout = order_of("F" if np.isfortran(x) else "C")
    if order not in ("K", "A"):
        layout = order_of(order)
    extents = x.shape if shape is None else integers_of(shape)
    return _core.empty(extents, dtype_or(dtype, x.dtype, target), target, layout)


def full_like(
    a: Data, fill_value: Data, dtype: DTypeLike | None = None, order: str = "K",
    subok: bool = True, shape: ShapeLike | None = None, *, device: DeviceLike = None,
) -> Array:  # fmt: skip
    """An array like `a` that holds one value throughout."""
    result = empty_like(a, dtype, order, shape=shape, device=device)
    result[...] = fill_value
    return result


def zeros_like(
    a: Data, dtype: DTypeLike | None = None, order: str = "K", subok: bool = True,
    shape: ShapeLike | None = None, *, device: DeviceLike = None,
) -> Array:  # fmt: skip
    """An array like `a` that holds zeros."""
    return full_like(a, 0, dtype, order, shape=shape, device=device)


def ones_like(
    a: Data, dtype: DTypeLike | None = None, order: str = "K", subok: bool = True,
    shape: ShapeLike | None = None, *, device: DeviceLike = None,
) -> Array:  # fmt: skip
    """An array like `a` that holds ones."""
    return full_like(a, 1, dtype, order, shape=shape, device=device)


def single_number(operation: str, value: Any) -> Any:
    if isinstance(value, (Array, np.ndarray, np.generic)) and value.size == 1:
        return value.item()
    if not isinstance(value, numbers.Number):
        raise TypeError(f"{operation} takes single numbers, not {value!r}")
    return value


def arange(
    start: Any = 0,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> Array:
    """Evenly spaced values from `start` up to, but not including, `stop`."""
    ends = (0, start) if stop is None else (start, stop)
    start, stop, step = (
        single_number("arange", value) for value in (*ends, 1 if step is None else step)
    )
    if step == 0:
        raise ZeroDivisionError("arange: the step is zero")
    whole = all(isinstance(value, int) for value in (start, stop, step))
    steps = -((start - stop) // step) if whole else (stop - start) / step
    if not steps < 2**59:
        raise ValueError(f"arange: {start} to {stop} in steps of {step} is too many elements")
    length = math.ceil(max(steps, 0))
    target = device_of(device)
    chosen = dtype_or(dtype, int if whole else float, target)
    if length <= 1:
        start, step = start if length else 0, 0
    if chosen.kind in "fc":
        start, step = float(start), float(step)
    elif whole:
        limits = np.iinfo(np.uint64 if chosen == np.uint64 and start >= 0 else np.int64)
        for value in (start, start + (length - 1) * step):
            if not limits.min <= value <= limits.max:
                raise OverflowError(f"arange: {value} does not fit in {chosen}. Use a float dtype.")
        step = int(step) % 2**64  # The core's integers wrap.
    return _core.arange(start, step, length, chosen, target)


def eye(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = None, order: str = "C", *,
    device: DeviceLike = None,
) -> Array:  # fmt: skip
    """Ones on the diagonal that lies `k` places above the main one, and zeros elsewhere."""
    target = device_of(device)
    rows, columns = integers_of((N, N if M is None else M))
    chosen = dtype_or(dtype, float, target)
    return _core.eye(rows, columns, limit_of(k), chosen, target, order_of(order))
