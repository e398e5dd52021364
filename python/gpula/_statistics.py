"""Reductions and running totals. Sums are compensated, and the same from run to run."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import (
    axes_of,
    axis_of,
)
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._core import Reduction
from gpula._creation import full_like
from gpula._elementwise import isclose, isnan, sqrt
from gpula._host_data import host_numbers
from gpula._manipulation import along_axis, broadcast_to, concat
from gpula._scalars import as_result
from gpula._typing import AxisLike

__all__ = [
    "all", "allclose", "any", "argmax", "argmin", "array_equal", "count_nonzero", "cumprod",
    "cumsum", "cumulative_prod", "cumulative_sum", "diff", "max", "mean", "median", "min", "nanmax",
    "nanmean", "nanmin", "nanstd", "nansum", "nanvar", "percentile", "prod", "quantile", "std",
    "sum", "var",
]  # fmt: skip

# NumPy's names for Hyndman and Fan's types 1 to 9.
_QUANTILE_METHODS = (
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
    "hazen", "weibull", "linear", "median_unbiased", "normal_unbiased",
)  # fmt: skip


def _options(
    axis: AxisLike, keepdims: bool, dtype: DTypeLike | None = None, skip_nan: bool = False
) -> _core.ReduceOptions:
    return _core.ReduceOptions(None if axis is None else axes_of(axis), keepdims, skip_nan, dtype)


def _reduce(reduction: Reduction, x: Data, options: _core.ReduceOptions) -> Array:
    return _core.reduce(reduction, asarray(x), options)


def sum(
    x: Array, /, axis: AxisLike = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The sum over some axes, by default all."""
    return _reduce(Reduction.sum, x, _options(axis, keepdims, dtype))


def prod(
    x: Array, /, axis: AxisLike = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The product over some axes, by default all. Only the final value can overflow."""
    return _reduce(Reduction.prod, x, _options(axis, keepdims, dtype))


def mean(
    x: Array, /, axis: AxisLike = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The mean over some axes, by default all."""
    return _reduce(Reduction.mean, x, _options(axis, keepdims, dtype))


def min(x: Array, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """The least element, or NaN if there is one."""
    return _reduce(Reduction.min, x, _options(axis, keepdims))


def max(x: Array, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """The greatest element, or NaN if there is one."""
    return _reduce(Reduction.max, x, _options(axis, keepdims))


def argmin(x: Array, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The first position of the least element, along an axis or in the flattened array."""
    return _reduce(Reduction.argmin, x, _options(axis, keepdims))


def argmax(x: Array, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The first position of the greatest element, along an axis or in the flattened array."""
    return _reduce(Reduction.argmax, x, _options(axis, keepdims))


def any(x: Array, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """Whether any element is true."""
    return _reduce(Reduction.any, x, _options(axis, keepdims))


def all(x: Array, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """Whether every element is true."""
    return _reduce(Reduction.all, x, _options(axis, keepdims))


def count_nonzero(x: Array, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """The number of elements that are not zero."""
    return sum(asarray(x, bool), axis, keepdims=keepdims)


def var(
    x: Array,
    /,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    *,
    correction: float = 0.0,
    ddof: float = 0,
    keepdims: bool = False,
) -> Array:
    """The variance, in two passes. The divisor is the count less `correction`, or `ddof`."""
    return _core.variance(asarray(x, dtype), float(correction or ddof), _options(axis, keepdims))


def std(
    x: Array,
    /,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    *,
    correction: float = 0.0,
    ddof: float = 0,
    keepdims: bool = False,
) -> Array:
    """The square root of `var`."""
    return sqrt(var(x, axis, dtype, correction=correction, ddof=ddof, keepdims=keepdims))


def nansum(
    x: Array, /, axis: AxisLike = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """`sum`, leaving out NaN."""
    return _reduce(Reduction.sum, x, _options(axis, keepdims, dtype, skip_nan=True))


def nanmean(
    x: Array, /, axis: AxisLike = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """`mean`, leaving out NaN."""
    return _reduce(Reduction.mean, x, _options(axis, keepdims, dtype, skip_nan=True))


def nanmin(x: Array, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """`min`, leaving out NaN."""
    return _reduce(Reduction.min, x, _options(axis, keepdims, skip_nan=True))


def nanmax(x: Array, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """`max`, leaving out NaN."""
    return _reduce(Reduction.max, x, _options(axis, keepdims, skip_nan=True))


def nanvar(x: Array, /, axis: AxisLike = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    """`var`, leaving out NaN."""
    return _core.variance(x, float(ddof), _options(axis, keepdims, skip_nan=True))


def nanstd(x: Array, /, axis: AxisLike = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
    """`std`, leaving out NaN."""
    return sqrt(nanvar(x, axis, ddof=ddof, keepdims=keepdims))


def quantile(
    x: Array,
    /,
    q: float | Sequence[float],
    axis: AxisLike = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """Quantiles, by one of Hyndman and Fan's nine methods. The axes of `q` come first."""
    if method not in _QUANTILE_METHODS:
        raise ValueError(f"quantile: method must be one of {_QUANTILE_METHODS}, not {method!r}")
    probabilities = host_numbers(q, np.dtype(float))
    kind = _QUANTILE_METHODS.index(method) + 1
    found = _core.quantiles(x, probabilities.ravel().tolist(), kind, _options(axis, keepdims))
    return as_result(found.reshape(probabilities.shape + found.shape[1:]))


def percentile(
    x: Array,
    /,
    q: float | Sequence[float],
    axis: AxisLike = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """`quantile`, with `q` from 0 to 100."""
    return quantile(
        x, (host_numbers(q, None) / 100).tolist(), axis, method=method, keepdims=keepdims
    )


def median(x: Array, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """The middle value, or the mean of the middle two."""
    return quantile(x, 0.5, axis, keepdims=keepdims)


def _scan(reduction: Reduction, x: Array, axis: int | None, dtype: DTypeLike | None) -> Array:
    return _core.scan(reduction, *along_axis(x, axis), dtype)


def cumsum(x: Array, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """Running sums along an axis, or through the flattened array."""
    return _scan(Reduction.sum, x, axis, dtype)


def cumprod(x: Array, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """Running products along an axis, or through the flattened array."""
    return _scan(Reduction.prod, x, axis, dtype)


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
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running sums, starting from 0 if `include_initial`."""
    return _cumulative(Reduction.sum, x, axis, dtype, include_initial)


def cumulative_prod(
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running products, starting from 1 if `include_initial`."""
    return _cumulative(Reduction.prod, x, axis, dtype, include_initial)


def diff(
    x: Array, /, n: int = 1, axis: int = -1, prepend: Data | None = None, append: Data | None = None
) -> Array:
    """Differences of neighbours along an axis, taken `n` times."""
    x, n = asarray(x), operator.index(n)
    if n < 0:
        raise ValueError(f"diff: n must not be negative, but is {n}")
    if n == 0:
        return x
    (axis,) = normalize_axis_tuple(axis_of(axis), x.ndim)
    if prepend is not None or append is not None:
        edge = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        parts = arrays_of(*(part for part in (prepend, x, append) if part is not None))
        x = concat([part if part.ndim else broadcast_to(part, edge) for part in parts], axis)
    before = (slice(None),) * axis
    if n >= x.shape[axis]:
        return _core.copy(x[(*before, slice(0))], None)
    for _ in range(n):
        later, earlier = x[(*before, slice(1, None))], x[(*before, slice(-1))]
        x = later != earlier if x.dtype.kind == "b" else later - earlier
    return x


def allclose(
    x1: Data, x2: Data, /, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds throughout."""
    return bool(all(isclose(x1, x2, rtol, atol, equal_nan)))


def array_equal(x1: Data, x2: Data, /, equal_nan: bool = False) -> bool:
    """Whether shapes and elements are the same."""
    a, b = arrays_of(x1, x2)
    if a.shape != b.shape:
        return False
    return bool(all((a == b) | (isnan(a) & isnan(b)) if equal_nan else a == b))
