"""Quantiles and medians."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gpula import _core
from gpula._array import Array
from gpula._host_data import host_numbers
from gpula._reduction import options_of
from gpula._scalars import as_result
from gpula._typing import AxisLike

__all__ = ["median", "percentile", "quantile"]

# NumPy's names for Hyndman and Fan's types 1 to 9.
_QUANTILE_METHODS = (
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
    "hazen", "weibull", "linear", "median_unbiased", "normal_unbiased",
)  # fmt: skip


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
    found = _core.quantiles(x, probabilities.ravel().tolist(), kind, options_of(axis, keepdims))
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
