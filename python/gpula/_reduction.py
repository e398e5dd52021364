"""The core's reductions, with NumPy's `where`, `initial` and `out`."""

from __future__ import annotations

import functools
import math
from typing import Any

from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import axes_of
from gpula._array import Array, Data
from gpula._conversion import asarray, operands_of
from gpula._core import Reduction
from gpula._labelled import is_labelled, labelled_reduction
from gpula._output import store
from gpula._typing import AxisLike

_COMBINED_BY = {
    Reduction.sum: "add", Reduction.prod: "multiply", Reduction.min: "minimum",
    Reduction.max: "maximum", Reduction.any: "logical_or", Reduction.all: "logical_and",
}  # fmt: skip
_IDENTITIES = {
    Reduction.sum: False,
    Reduction.prod: True,
    Reduction.any: False,
    Reduction.all: True,
}
_EXTREMES = {
    Reduction.min: Reduction.min, Reduction.argmin: Reduction.min,
    Reduction.max: Reduction.max, Reduction.argmax: Reduction.max,
}  # fmt: skip


@functools.lru_cache(512)
def _usual_options(axis: int | None, keepdims: bool, skip_nan: bool) -> _core.ReduceOptions:
    return _core.ReduceOptions(None if axis is None else axes_of(axis), keepdims, skip_nan, None)


def options_of(
    axis: AxisLike, keepdims: bool, dtype: DTypeLike | None = None, skip_nan: bool = False
) -> _core.ReduceOptions:
    if dtype is None and (axis is None or type(axis) is int):
        return _usual_options(axis, keepdims, skip_nan)
    return _core.ReduceOptions(None if axis is None else axes_of(axis), keepdims, skip_nan, dtype)


def reduced_axes(x: Array, axis: AxisLike) -> tuple[int, ...]:
    return tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axes_of(axis), x.ndim)


def mask_for(x: Array, where: Data) -> Array:
    mask = asarray(where, device=x.device)
    if mask.dtype.kind != "b":
        raise TypeError(f"where must hold booleans, not {mask.dtype}")
    return _core.broadcast_to(mask, x.shape)


def chosen(condition: Any, x: Any, y: Any) -> Array:
    return _core.elementwise("where", operands_of((condition, x, y)))


def _complex_extreme(reduction: Reduction, x: Array, axis: AxisLike, keepdims: bool) -> Array:
    """NumPy orders complex numbers by their real parts, and then by the imaginary ones."""
    extreme, options = _EXTREMES[reduction], options_of(axis, keepdims)
    is_nan = x != x
    real = chosen(is_nan, math.nan, x.real)
    is_tied = real == _core.reduce(extreme, real, options_of(axis, True))
    last = math.inf if extreme is Reduction.min else -math.inf
    found = _core.reduce(
        reduction, chosen(is_nan, math.nan, chosen(is_tied, x.imag, last)), options
    )
    if reduction is not extreme:
        return found
    result = _core.astype(_core.reduce(extreme, real, options), x.dtype)
    _core.assign(result.imag, found)
    return result[()]


def _starting_value(initial: Any, dtype: Any) -> Any:
    return _core.astype(initial, dtype) if isinstance(initial, Array) else dtype.type(initial)


def reduced(
    reduction: Reduction,
    a: Any,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    skip_nan: bool = False,
) -> Array:
    if type(a) is not Array:
        if is_labelled(a):  # NumPy would call pandas' method, which leaves out NaN.
            skips = reduction not in (Reduction.any, Reduction.all)
            found = reduced(
                reduction, asarray(a), axis, dtype, out, keepdims, initial, where, skips
            )
            return labelled_reduction(found, a, axis)
        a = asarray(a)
    if where is not True or initial is not None:
        return store(
            _masked(reduction, a, axis, dtype, keepdims, initial, where, skip_nan), out, "unsafe"
        )
    try:
        result = _core.reduce(reduction, a, options_of(axis, keepdims, dtype, skip_nan))
    except TypeError:
        if a.dtype.kind != "c" or reduction not in _EXTREMES or skip_nan:
            raise
        result = _complex_extreme(reduction, a, axis, keepdims)
    if out is None:
        return result
    if result.shape != getattr(out, "shape", result.shape):
        raise ValueError(f"a result of shape {result.shape} cannot be stored in shape {out.shape}")
    return store(result, out, "unsafe")


def _masked(
    reduction: Reduction,
    x: Array,
    axis: AxisLike,
    dtype: DTypeLike | None,
    keepdims: bool,
    initial: Any,
    where: Any,
    skip_nan: bool,
) -> Array:
    if where is not True:
        if reduction not in _IDENTITIES and initial is None:
            raise ValueError(f"{reduction.name} has no identity, so `where` needs `initial` too")
        neutral = _IDENTITIES.get(reduction)
        if neutral is None:
            neutral = _starting_value(initial, x.dtype)
        x = chosen(mask_for(x, where), x, neutral)
    axes = reduced_axes(x, axis)
    if reduction not in _IDENTITIES and any(x.shape[each] == 0 for each in axes):
        zeros = reduced(Reduction.sum, x, axis, x.dtype, None, keepdims)
        return _core.elementwise("add", (zeros, _starting_value(initial, x.dtype)))
    result = reduced(reduction, x, axis, dtype, None, keepdims, skip_nan=skip_nan)
    if initial is None:
        return result
    row = _COMBINED_BY[reduction]
    if skip_nan and reduction in _EXTREMES:
        row = "f" + reduction.name
    return _core.elementwise(row, (result, _starting_value(initial, result.dtype)))
