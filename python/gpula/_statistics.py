"""Reductions and running totals. Sums are compensated, and the same from run to run."""

from __future__ import annotations

import builtins
import math
from typing import Any

from numpy.typing import DTypeLike

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._core import Reduction
from gpula._creation import full_like
from gpula._dtypes import common_dtype
from gpula._elementwise import inexact, isclose, isnan, maximum, sqrt
from gpula._labelled import giving_pandas_numbers, is_labelled, labelled_like, labelled_reduction
from gpula._manipulation import along_axis, broadcast_shapes, concat
from gpula._output import store
from gpula._reduction import chosen, mask_for, options_of, reduced, reduced_axes
from gpula._typing import AxisLike

__all__ = [
    "all", "allclose", "amax", "amin", "any", "argmax", "argmin", "array_equal", "array_equiv",
    "average", "count_nonzero", "cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "max",
    "mean", "min", "prod", "ptp", "std", "sum", "var",
]  # fmt: skip


def sum(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    keepdims: bool = False, initial: Any = None, where: Any = True,
) -> Array:  # fmt: skip
    """The sum over some axes, by default all."""
    return reduced(Reduction.sum, a, axis, dtype, out, keepdims, initial, where)


def prod(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    keepdims: bool = False, initial: Any = None, where: Any = True,
) -> Array:  # fmt: skip
    """The product over some axes, by default all. Only the final value can overflow."""
    return reduced(Reduction.prod, a, axis, dtype, out, keepdims, initial, where)


def mean(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    keepdims: bool = False, *, where: Any = True,
) -> Array:  # fmt: skip
    """The mean over some axes, by default all."""
    if where is True:
        return reduced(Reduction.mean, a, axis, dtype, out, keepdims)
    x = inexact(asarray(a, dtype))
    total, count = sum(x, axis, None, None, keepdims, where=where), mask_for(x, where)
    return store(total / sum(count, axis, keepdims=keepdims).astype(x.real.dtype), out)


def min(
    a: Data, axis: AxisLike = None, out: Any = None, keepdims: bool = False, initial: Any = None,
    where: Any = True,
) -> Array:  # fmt: skip
    """The least element, or NaN if there is one."""
    return reduced(Reduction.min, a, axis, None, out, keepdims, initial, where)


def max(
    a: Data, axis: AxisLike = None, out: Any = None, keepdims: bool = False, initial: Any = None,
    where: Any = True,
) -> Array:  # fmt: skip
    """The greatest element, or NaN if there is one."""
    return reduced(Reduction.max, a, axis, None, out, keepdims, initial, where)


amin, amax = min, max


@giving_pandas_numbers
def ptp(a: Data, axis: AxisLike = None, out: Any = None, keepdims: bool = False) -> Array:
    """The greatest element less the least."""
    (x,) = arrays_of(a)
    return store(max(x, axis, None, keepdims) - min(x, axis, None, keepdims), out)


def _position(reduction: Reduction, a: Any, axis: int | None, out: Any, keepdims: bool) -> Array:
    if is_labelled(a):  # A Series' method, which NumPy would call, passes over NaN.
        last = math.inf if reduction is Reduction.argmin else -math.inf
        found = reduced(
            reduction, asarray(a.fillna(last) if a.ndim == 1 else a), axis, None, out, keepdims
        )
        return found if found.ndim else labelled_reduction(found, a, axis)
    return reduced(reduction, a, axis, None, out, keepdims)


def argmin(a: Data, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The first position of the least element, along an axis or in the flattened array."""
    return _position(Reduction.argmin, a, axis, out, keepdims)


def argmax(a: Data, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The first position of the greatest element, along an axis or in the flattened array."""
    return _position(Reduction.argmax, a, axis, out, keepdims)


def any(
    a: Data, axis: AxisLike = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Array:
    """Whether any element is true."""
    return reduced(Reduction.any, a, axis, None, out, keepdims, None, where)


def all(
    a: Data, axis: AxisLike = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Array:
    """Whether every element is true."""
    return reduced(Reduction.all, a, axis, None, out, keepdims, None, where)


@giving_pandas_numbers
def count_nonzero(a: Data, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """The number of elements that are not zero."""
    return sum(asarray(a, bool), axis, keepdims=keepdims)


def variance(
    a: Data, axis: AxisLike, dtype: DTypeLike | None, correction: float, keepdims: bool,
    where: Any, centre: Any, skip_nan: bool,
) -> Array:  # fmt: skip
    (x,), skip_nan = arrays_of(a), skip_nan or is_labelled(a)
    if dtype is not None:
        x = x.astype(dtype, copy=False)
    if where is True and centre is None:
        return _core.variance(x, float(correction), options_of(axis, keepdims, None, skip_nan))
    x = inexact(x)
    mask = mask_for(x, where) & ~isnan(x) if skip_nan else mask_for(x, where)
    if centre is None:
        centre = mean(x, axis, keepdims=True, where=mask)
    squares = sum(abs(x - centre) ** 2, axis, keepdims=keepdims, where=mask)
    count = sum(mask, axis, keepdims=keepdims).astype(squares.dtype)
    return squares / maximum(count - float(correction), 0)


def var(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    ddof: float = 0, keepdims: bool = False, *, where: Any = True, mean: Any = None,
    correction: float = 0.0,
) -> Array:  # fmt: skip
    """The variance. The divisor is the count less `correction`, or `ddof`."""
    result = variance(a, axis, dtype, correction or ddof, keepdims, where, mean, False)
    return labelled_reduction(store(result, out), a, axis)


def std(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    ddof: float = 0, keepdims: bool = False, *, where: Any = True, mean: Any = None,
    correction: float = 0.0,
) -> Array:  # fmt: skip
    """The square root of `var`."""
    result = variance(a, axis, dtype, correction or ddof, keepdims, where, mean, False)
    return labelled_reduction(store(sqrt(result), out), a, axis)


def _weights_for(x: Array, weights: Array, axis: AxisLike) -> Array:
    if weights.shape == x.shape:
        return weights
    if axis is None:
        raise TypeError(f"average: give an axis for weights of shape {weights.shape} in {x.shape}")
    axes = reduced_axes(x, axis)
    if weights.shape != tuple(x.shape[each] for each in axes):
        raise ValueError(
            f"average: weights of shape {weights.shape} do not fit axis {axis} of shape {x.shape}"
        )
    in_order = weights.transpose(sorted(range(len(axes)), key=axes.__getitem__))
    return in_order.reshape([n if each in axes else 1 for each, n in enumerate(x.shape)])


@giving_pandas_numbers
def average(
    a: Data, axis: AxisLike = None, weights: Data | None = None, returned: bool = False, *,
    keepdims: bool = False,
) -> Any:  # fmt: skip
    """The weighted mean, and if `returned` the sum of the weights too."""
    if weights is None:
        x = asarray(a)
        result = mean(x, axis, keepdims=keepdims)
        count = x.size / builtins.max(result.size, 1)
        return (result, full_like(result, count)[()]) if returned else result
    x, given = arrays_of(a, weights)
    given = _weights_for(x, given, axis).astype(common_dtype(inexact(x), given), copy=False)
    total = sum(given, axis, keepdims=keepdims)
    if any(total == 0):
        raise ZeroDivisionError("average: the weights sum to zero")
    result = sum(x * given, axis, keepdims=keepdims) / total
    return (result, full_like(result, total)[()]) if returned else result


def _scan(reduction: Reduction, a: Data, axis: int | None, dtype: DTypeLike | None) -> Array:
    if not is_labelled(a):
        return _core.scan(reduction, *along_axis(a, axis), dtype)
    x = asarray(a)  # NumPy would call pandas' method, which passes over NaN.
    is_missing = isnan(x)
    totals = _scan(reduction, chosen(is_missing, reduction is Reduction.prod, x), axis or 0, dtype)
    return labelled_like(chosen(is_missing, x, totals).astype(totals.dtype), a)


def cumsum(
    a: Data, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Array:
    """Running sums along an axis, or through the flattened array."""
    return store(_scan(Reduction.sum, a, axis, dtype), out, "unsafe")


def cumprod(
    a: Data, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Array:
    """Running products along an axis, or through the flattened array."""
    return store(_scan(Reduction.prod, a, axis, dtype), out, "unsafe")


def _cumulative(
    reduction: Reduction, x: Array, axis: int | None, dtype: DTypeLike | None, include_initial: bool
) -> Array:
    x = asarray(x)
    if axis is None and x.ndim > 1:
        raise ValueError(
            f"cumulative_{reduction.name}: give an axis for an array of shape {x.shape}"
        )
    totals = _scan(reduction, x, axis, dtype)
    if not include_initial:
        return totals
    shape = list(totals.shape)
    shape[axis or 0] = 1
    initial = full_like(totals, reduction == Reduction.prod, shape=shape)
    return concat([initial, totals], axis or 0)


def cumulative_sum(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None,
    include_initial: bool = False,
) -> Array:  # fmt: skip
    """Running sums, starting from 0 if `include_initial`."""
    return store(_cumulative(Reduction.sum, x, axis, dtype, include_initial), out, "unsafe")


def cumulative_prod(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None,
    include_initial: bool = False,
) -> Array:  # fmt: skip
    """Running products, starting from 1 if `include_initial`."""
    return store(_cumulative(Reduction.prod, x, axis, dtype, include_initial), out, "unsafe")


def allclose(
    a: Data, b: Data, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds throughout."""
    return bool(all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: Data, a2: Data, equal_nan: bool = False) -> bool:
    """Whether shapes and elements are the same."""
    a, b = arrays_of(a1, a2)
    if a.shape != b.shape:
        return False
    return bool(all((a == b) | (isnan(a) & isnan(b)) if equal_nan else a == b))


def array_equiv(a1: Data, a2: Data) -> bool:
    """Whether the shapes broadcast together and the elements are then the same."""
    a, b = arrays_of(a1, a2)
    try:
        broadcast_shapes(a.shape, b.shape)
    except ValueError:
        return False
    return bool(all(a == b))
