"""Making arrays."""

from __future__ import annotations

import math
import numbers
import operator
from typing import Any, Literal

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
from gpula._conversion import arrays_of, asarray
from gpula._host_data import host_numbers
from gpula._manipulation import broadcast_arrays, layout_name
from gpula._typing import DeviceLike, OrderName, Scalar, ShapeLike

__all__ = [
    "arange", "array", "copy", "diag", "empty", "empty_like", "eye", "full", "full_like",
    "gpuMatrix", "gpuVector", "linspace", "meshgrid", "ones", "ones_like", "tril", "triu", "zeros",
    "zeros_like",
]  # fmt: skip


def array(
    obj: Data, /, dtype: DTypeLike | None = None, *, device: DeviceLike = None, ndmin: int = 0
) -> Array:
    """As `asarray`, but always a copy, with leading axes added up to rank `ndmin`."""
    made = asarray(obj, dtype, device=device, copy=True)
    return made if made.ndim >= ndmin else made.reshape((1,) * (ndmin - made.ndim) + made.shape)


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
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    order: OrderName = "C",
    device: DeviceLike = None,
) -> Array:
    """An array whose elements are not set."""
    target = device_of(device)
    return _core.empty(integers_of(shape), dtype_or(dtype, float, target), target, order_of(order))


def full(
    shape: ShapeLike,
    fill_value: Scalar | Array,
    dtype: DTypeLike | None = None,
    *,
    order: OrderName = "C",
    device: DeviceLike = None,
) -> Array:
    """An array that holds one value throughout."""
    target = device_of(device)
    if not isinstance(fill_value, Array | Scalar):
        fill_value = asarray(fill_value, dtype, device=target)
    unstated = getattr(fill_value, "dtype", type(fill_value))
    x = empty(shape, dtype_or(dtype, unstated, target), order=order, device=target)
    x[...] = fill_value
    return x


def zeros(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    order: OrderName = "C",
    device: DeviceLike = None,
) -> Array:
    """An array of zeros."""
    return full(shape, 0.0, dtype, order=order, device=device)


def ones(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    order: OrderName = "C",
    device: DeviceLike = None,
) -> Array:
    """An array of ones."""
    return full(shape, 1.0, dtype, order=order, device=device)


def empty_like(
    x: Array,
    /,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """An array with the shape, type, layout and device of `x`, whose elements are not set."""
    if not isinstance(x, Array):
        host = host_numbers(x, None)
        target = device_of(device)
        chosen = dtype_or(dtype, host.dtype, target)
        order: OrderName = "F" if np.isfortran(host) else "C"
        return empty(host.shape if shape is None else shape, chosen, order=order, device=target)
    target = x.device if device is None else device_of(device)
    extents = x.shape if shape is None else integers_of(shape)
    return _core.empty(extents, dtype_or(dtype, x.dtype, target), target, x._handle.order)


def full_like(
    x: Array,
    /,
    fill_value: Scalar | Array,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """An array like `x` that holds one value throughout."""
    result = empty_like(x, dtype, shape=shape, device=device)
    result[...] = fill_value
    return result


def zeros_like(
    x: Array,
    /,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """An array like `x` that holds zeros."""
    return full_like(x, 0, dtype, shape=shape, device=device)


def ones_like(
    x: Array,
    /,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """An array like `x` that holds ones."""
    return full_like(x, 1, dtype, shape=shape, device=device)


def _number(operation: str, value: Any) -> Any:
    if isinstance(value, (Array, np.ndarray, np.generic)) and value.size == 1:
        return value.item()
    if not isinstance(value, numbers.Number):
        raise TypeError(f"{operation} takes single numbers, not {value!r}")
    return value


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> Array:
    """Evenly spaced values from `start` up to, but not including, `stop`."""
    ends = (0, start) if stop is None else (start, stop)
    start, stop, step = (_number("arange", value) for value in (*ends, step))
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


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """`num` evenly spaced values from `start` to `stop`."""
    start, stop = (_number("linspace", value) * 1.0 for value in (start, stop))
    target = device_of(device)
    chosen = dtype_or(dtype, type(start + stop), target)
    if integer_of(num, "linspace: num") < 0:
        raise ValueError(f"linspace: num must not be negative, but is {num}")
    return _core.linspace(start, stop, operator.index(num), endpoint, chosen, target)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> Array:
    """Ones on the diagonal that lies `k` places above the main one, and zeros elsewhere."""
    target = device_of(device)
    rows, columns = integers_of((n_rows, n_rows if n_cols is None else n_cols))
    chosen = dtype_or(dtype, float, target)
    return _core.eye(rows, columns, limit_of(k), chosen, target, _core.Order.C)


def diag(x: Array, /, k: int = 0) -> Array:
    """The diagonal of a matrix, or the matrix that has a vector as its diagonal."""
    x, k = asarray(x), operator.index(k)
    if x.ndim == 2:
        return _core.diagonal(x, limit_of(k))
    if x.ndim != 1:
        raise ValueError(f"diag takes a vector or a matrix, not shape {x.shape}")
    matrix = zeros_like(x, shape=(x.size + abs(k),) * 2)
    _core.assign(_core.diagonal(matrix, k), x)
    return matrix


def tril(x: Array, /, k: int = 0) -> Array:
    """A copy with zeros above the `k`th diagonal."""
    return _core.lower_triangle(x, limit_of(k))


def triu(x: Array, /, k: int = 0) -> Array:
    """A copy with zeros below the `k`th diagonal."""
    return _core.upper_triangle(x, limit_of(k))


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """Coordinate arrays for the grid that the vectors span."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    lines = [
        x.reshape([x.size if each == axis else 1 for each in range(len(axes))])
        for x, axis in zip(arrays_of(*arrays), axes, strict=True)
    ]
    return tuple(copy(x, "C") for x in broadcast_arrays(*lines))
