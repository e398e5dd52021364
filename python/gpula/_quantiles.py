"""Medians and quantiles, found by selection."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._host_data import host_numbers
from gpula._labelled import giving_pandas_numbers
from gpula._nan_reductions import nanmean
from gpula._output import store
from gpula._reduction import options_of, reduced_axes
from gpula._scalars import as_result
from gpula._typing import AxisLike

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

# In the order of the core's types: Hyndman and Fan's nine, then NumPy's own.
_METHODS = (
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
    "hazen", "weibull", "linear", "median_unbiased", "normal_unbiased",
    "lower", "higher", "nearest", "midpoint",
)  # fmt: skip


def _weighted(
    x: Array, q: Any, axis: AxisLike, keepdims: bool, weights: Array, skip_nan: bool
) -> Array:
    """The least values that have each share of the weight at or below them."""
    if not ((q >= 0) & (q <= 1)).all():
        raise ValueError(f"quantile: the probabilities {q} are not all in [0, 1]")
    axes = reduced_axes(x, axis)
    others = [each for each in range(x.ndim) if each not in axes]
    arranged = x.transpose(*others, *axes)
    if weights.shape == x.shape:
        weights = weights.transpose(*others, *axes)
    elif weights.shape != arranged.shape[len(others) :]:
        raise ValueError(
            f"quantile: weights of shape {weights.shape} fit neither the array, of shape "
            f"{x.shape}, nor its axes {axes}"
        )
    rows = arranged.reshape(-1, math.prod(x.shape[each] for each in axes))
    weights = _core.broadcast_to(weights, arranged.shape).reshape(rows.shape)
    if (weights < 0).any():
        raise ValueError("quantile: weights must be non-negative")
    order = _core.argsort(rows, 1, False)
    rows = _core.take_along_axis(rows, order, 1)
    is_nan = _core.elementwise("isnan", [rows])
    weights = _core.take_along_axis(weights, order, 1).astype(
        _core.default_dtype(np.dtype(float), x.device)
    )
    shares = (weights * ~is_nan if skip_nan else weights).cumsum(1)
    is_missing = is_nan[:, 0] if skip_nan else is_nan[:, -1]
    if not ((shares[:, -1] > 0) & (shares[:, -1] < math.inf) | is_missing).all():
        raise ValueError("quantile: weights included NaN or infinity, or were all zero")
    shares = shares / shares[:, -1:]
    wanted = asarray(q.reshape(-1, 1, 1), shares.dtype, device=x.device)
    places = ((shares < wanted) | (shares == 0)).sum(-1)
    places = _core.elementwise("where", [is_missing, rows.shape[1] - 1, places])
    kept = [1 if each in axes else x.shape[each] for each in range(x.ndim)]
    shape = kept if keepdims else arranged.shape[: len(others)]
    return _core.take_along_axis(rows, places.T, 1).T.reshape(q.size, *shape)


def _quantiles(
    a: Data,
    q: Any,
    axis: AxisLike,
    out: Array | None,
    method: str,
    keepdims: bool,
    weights: Data | None,
    skip_nan: bool,
) -> Array:
    if method not in _METHODS:
        raise ValueError(f"quantile: method must be one of {_METHODS}, not {method!r}")
    x, probabilities = asarray(a), host_numbers(q, np.dtype(float))
    if x.size == 0 and skip_nan:
        means = nanmean(x, axis, keepdims=keepdims)
        found = _core.copy(_core.broadcast_to(means, (probabilities.size, *means.shape)), None)
    elif weights is None:
        options = options_of(axis, bool(keepdims), skip_nan=skip_nan)
        found = _core.quantiles(
            x, probabilities.ravel().tolist(), _METHODS.index(method) + 1, options
        )
    elif method == "inverted_cdf":
        weights = asarray(weights, device=x.device)
        found = _weighted(x, probabilities, axis, keepdims, weights, skip_nan)
    else:
        raise ValueError(f"quantile: only method 'inverted_cdf' supports weights, not {method!r}")
    found = found.reshape(probabilities.shape + found.shape[1:])
    return as_result(found) if out is None else store(found, out)


@giving_pandas_numbers
def quantile(
    a: Data,
    q: Any,
    axis: AxisLike = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Data | None = None,
) -> Array:
    """Quantiles, by any of NumPy's methods. The axes of `q` come first."""
    return _quantiles(a, q, axis, out, method, keepdims, weights, False)


@giving_pandas_numbers
def nanquantile(
    a: Data,
    q: Any,
    axis: AxisLike = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Data | None = None,
) -> Array:
    """`quantile`, leaving out NaN."""
    return _quantiles(a, q, axis, out, method, keepdims, weights, True)


@giving_pandas_numbers
def percentile(
    a: Data,
    q: Any,
    axis: AxisLike = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Data | None = None,
) -> Array:
    """`quantile`, with `q` from 0 to 100."""
    return _quantiles(a, host_numbers(q, None) / 100, axis, out, method, keepdims, weights, False)


@giving_pandas_numbers
def nanpercentile(
    a: Data,
    q: Any,
    axis: AxisLike = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Data | None = None,
) -> Array:
    """`percentile`, leaving out NaN."""
    return _quantiles(a, host_numbers(q, None) / 100, axis, out, method, keepdims, weights, True)


@giving_pandas_numbers
def median(
    a: Data,
    axis: AxisLike = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The middle value, or the mean of the middle two."""
    x = asarray(a)
    # As in NumPy, the median of nothing is NaN, where a quantile is an error.
    return _quantiles(x, 0.5, axis, out, "linear", keepdims, None, x.size == 0)


@giving_pandas_numbers
def nanmedian(
    a: Data,
    axis: AxisLike = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """`median`, leaving out NaN."""
    return _quantiles(a, 0.5, axis, out, "linear", keepdims, None, True)
