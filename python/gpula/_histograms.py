"""Counts and sums by bin. Weighted sums too are the same from run to run."""

from __future__ import annotations

import builtins
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpula import _core
from gpula._arguments import integer_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._host import warn
from gpula._quantiles import quantile

__all__ = ["bincount", "digitize", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]

Range = Any  # A lower and an upper limit, or None.
_RULES = ("auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges")


def _as_widest_real(x: Array) -> Array:
    return asarray(x, _core.default_dtype(np.dtype(float), x.device))


def _totals(bins: Array, count: int, weights: Array | None) -> Array:
    if weights is None:
        return _core.count_by_group(bins, count)
    return _core.sum_by_group(weights.reshape(weights.size, 1), bins.reshape(-1), count)[:, 0]


def _weights_for(name: str, weights: Data | None, like: Array) -> Array | None:
    if weights is None:
        return None
    found = arrays_of(weights, like)[0]
    if found.shape != like.shape:
        raise ValueError(f"{name}: the weights have shape {found.shape}, the data {like.shape}")
    return found


def bincount(x: Data, /, weights: Data | None = None, minlength: int = 0) -> Array:
    """How often each of 0, 1, 2, ... occurs in a vector, or the sum of its weights."""
    values = asarray(x) if weights is None else arrays_of(x, weights)[0]
    count = integer_of(minlength, "minlength")
    if values.ndim != 1 or count < 0:
        raise ValueError(
            "bincount needs a vector and a minlength of 0 or more, "
            f"not shape {values.shape} and {count}"
        )
    if values.dtype.kind in "fc" and values.size:
        raise TypeError(f"bincount needs integers, not {values.dtype}. Convert them with astype.")
    if values.size:
        # As unsigned numbers the negative ones are huge, so one pass finds both ends.
        largest = int(values.astype(np.uint64).max())
        if largest >= 2**63:
            raise ValueError("bincount: the input must have no negative elements")
        count = max(count, integer_of(largest + 1, "the number of bins"))
    else:
        values = values.astype(np.int64)
    amounts = _weights_for("bincount", weights, values)
    if amounts is not None and amounts.dtype.kind == "c":
        raise TypeError("bincount: the weights must be real. Count their two parts apart.")
    return _totals(values, count, None if amounts is None else _as_widest_real(amounts))


def digitize(x: Data, bins: Data, right: bool = False) -> Array:
    """The bin of each value, where bin 0 lies before the first of the monotonic `bins`."""
    values, edges = arrays_of(x, bins)
    if "c" in (values.dtype.kind, edges.dtype.kind):
        raise TypeError("digitize: complex numbers have no order")
    if edges.ndim != 1:
        raise ValueError(f"digitize: bins must be a vector, not of shape {edges.shape}")
    checked: Any = bins if isinstance(bins, Array) else np.asarray(bins)
    if not (checked[1:] < checked[:-1]).any():
        return _core.search_sorted(edges, values, not right)
    if (checked[1:] > checked[:-1]).any():
        raise ValueError("digitize: bins must be monotonically increasing or decreasing")
    return edges.size - _core.search_sorted(edges[::-1], values, not right)


def _ends(x: Array, is_needed: bool = True) -> NDArray[Any]:
    """The least and greatest values, which stand in for the data when NumPy lays out the edges."""
    if x.size == 0 or not is_needed:
        return np.empty(0, x.dtype)
    least, greatest = x.min(), x.max()
    return np.array([least.item(), greatest.item()], x.dtype)


def _stone_width(x: Array, spread: float, limits: tuple[Any, Any]) -> float:
    """The width with the least integrated squared error, by leave-one-out cross-validation."""

    def risk(bins: int) -> float:
        shares = histogram(x, bins, limits)[0].to_numpy() / x.size
        return float((2 - (x.size + 1) * shares.dot(shares)) / (spread / bins))

    most = max(100, int(math.sqrt(x.size)))
    best = min(range(1, most + 1), key=risk)
    if best == most:
        warn("The number of bins estimated may be suboptimal.", RuntimeWarning)
    return spread / best


def _bin_width(x: Array, rule: str, limits: tuple[Any, Any]) -> float:
    least, greatest = _ends(x)
    size = x.size
    spread = greatest - least if x.dtype.kind == "f" else int(greatest) - int(least)
    if spread == 0:
        return 0
    if rule == "stone":
        return _stone_width(x, spread, limits)
    if rule == "scott":
        return float((24 * math.sqrt(math.pi) / size) ** (1 / 3) * x.std().item())
    if rule == "doane":
        if size <= 2:
            return 0
        skewness = (((x - x.mean()) / x.std()) ** 3).mean().item()
        error = math.sqrt(6 * (size - 2) / ((size + 1) * (size + 3)))
        return float(spread / (1 + np.log2(size) + np.log2(1 + abs(skewness) / error)))
    widths = {
        "rice": spread / (2 * size ** (1 / 3)),
        "sqrt": spread / np.sqrt(size),
        "sturges": spread / (np.log2(size) + 1),
    }
    if rule not in widths:
        lower, upper = quantile(x, [0.25, 0.75]).to_numpy()
        widths["fd"] = 2 * (upper - lower) * size ** (-1 / 3)
        widths["auto"] = min(max(widths["fd"], widths["sqrt"] / 2), widths["sturges"])
    return float(widths[rule])


def _bins_by_rule(x: Array, rule: str, ends: NDArray[Any], limits: Range) -> int:
    if rule not in _RULES:
        raise ValueError(f"histogram: {rule!r} is not a valid estimator for bins; use {_RULES}")
    first, last = np.histogram_bin_edges(ends, 1, limits)
    if limits is not None:
        x = x[(x >= first) & (x <= last)]
    width = _bin_width(x, rule, (first, last)) if x.size else 0
    if width == 0:
        return 1
    return math.ceil(float((last - first) / (width if x.dtype.kind == "f" else max(width, 1))))


def _host_edges(x: Array, bins: Any, limits: Range, is_weighted: bool) -> NDArray[Any]:
    if x.dtype.kind == "c":
        raise TypeError("histogram: complex numbers have no order. Use their real parts or moduli.")
    if x.dtype.kind == "b":
        x = x.astype(np.uint8)
    if isinstance(bins, Array):
        bins = bins.to_numpy()
    ends = _ends(x, limits is None and np.ndim(bins) == 0)
    if limits is not None:
        limits = [end.to_numpy()[()] if isinstance(end, Array) else end for end in limits]
    if isinstance(bins, str):
        if is_weighted:
            raise TypeError(
                f"histogram: the rule {bins!r} takes no weights. Give a number of bins."
            )
        bins = _bins_by_rule(x, bins, ends, limits)
    return np.histogram_bin_edges(ends, bins, limits)


def histogram_bin_edges(
    a: Data, bins: Any = 10, range: Range = None, weights: Data | None = None
) -> Array:
    """The edges that `histogram` would use."""
    x = asarray(a)
    return asarray(_host_edges(x, bins, range, weights is not None), device=x.device)


def histogram(
    a: Data,
    bins: Any = 10,
    range: Range = None,
    density: bool | None = None,
    weights: Data | None = None,
) -> tuple[Array, Array]:
    """The count or total weight in each bin, and the edges. Bins hold their left edge.

    `bins` is a number of even bins, their edges, or the name of one of NumPy's rules.
    """
    x = asarray(a)
    amounts = _weights_for("histogram", weights, x)
    edges = histogram_bin_edges(x, bins, range, amounts)
    if amounts is None:
        totals = _core.histogram(x, edges)
    else:
        totals = _totals(_core.bin_numbers(x, edges), edges.size - 1, amounts).astype(amounts.dtype)
    if density:
        totals = totals / _as_widest_real(edges[1:] - edges[:-1]) / totals.sum()
    return totals, edges


def _edges_of_dimension(x: Array, bins: Any, limits: Range) -> Array:
    if isinstance(bins, Array):
        bins = bins.to_numpy()
    ends = _ends(x, limits is None and np.ndim(bins) == 0)
    if limits is not None:
        limits = [end.to_numpy()[()] if isinstance(end, Array) else end for end in limits]
    edges = np.histogramdd(ends[:, None], [bins], [limits])[1][0]
    return asarray(edges, device=x.device)


def histogramdd(
    sample: Any,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    density: bool | None = None,
    weights: Data | None = None,
) -> tuple[Array, list[Array]]:
    """`histogram` of points, given as a matrix's rows or as one vector for each coordinate."""
    if isinstance(sample, (list, tuple)) and sample and np.ndim(sample[0]) > 0:
        columns = arrays_of(*sample)
        dtype = np.result_type(*(column.dtype for column in columns))
        columns = [asarray(column, _core.default_dtype(dtype, column.device)) for column in columns]
    else:
        points = asarray(sample)
        columns = [points] if points.ndim == 1 else list(points.T)
    if not columns or any(x.ndim != 1 or x.shape != columns[0].shape for x in columns):
        shapes = sorted({column.shape for column in columns})
        raise ValueError(f"histogramdd: coordinates must be vectors of one length, not {shapes}")
    is_listed = isinstance(bins, (list, tuple)) or np.ndim(bins) > 0
    each_bins = list(bins) if is_listed else [bins] * len(columns)
    each_range = [None] * len(columns) if range is None else range
    if not len(each_bins) == len(each_range) == len(columns):
        raise ValueError(
            f"histogramdd: the sample has {len(columns)} dimensions, but bins has "
            f"{len(each_bins)} and range {len(each_range)}"
        )
    edges = [
        _edges_of_dimension(*each) for each in zip(columns, each_bins, each_range, strict=True)
    ]
    shape = [each.size - 1 for each in edges]
    count = integer_of(math.prod(shape), "the number of bins")
    cells: Any = 0
    for column, bounds in zip(columns, edges, strict=True):
        number = _core.bin_numbers(column, bounds).astype(np.int64)
        is_outside = (number < 0) | (cells < 0)
        cells = _core.elementwise("where", [is_outside, -1, cells * (bounds.size - 1) + number])
    amounts = _weights_for("histogramdd", weights, columns[0])
    totals = _totals(cells, count, None if amounts is None else _as_widest_real(amounts))
    totals = _as_widest_real(totals).reshape(shape)
    if density:
        whole = totals.sum()
        for axis in builtins.range(len(shape)):
            widths = edges[axis][1:] - edges[axis][:-1]
            totals = totals / widths.reshape(-1, *[1] * (len(shape) - 1 - axis))
        totals = totals / whole
    return totals, edges


def histogram2d(
    x: Data,
    y: Data,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    density: bool | None = None,
    weights: Data | None = None,
) -> tuple[Array, Array, Array]:
    """`histogramdd` of two coordinates, with the edges of each."""
    is_listed = isinstance(bins, (list, tuple)) or np.ndim(bins) > 0
    if is_listed and len(bins) > 2:
        bins = [bins, bins]
    totals, edges = histogramdd(arrays_of(x, y), bins, range, density, weights)
    return totals, edges[0], edges[1]
