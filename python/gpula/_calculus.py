"""Differences, integrals and interpolation."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from gpula import _core
from gpula._arguments import axis_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray, device_among
from gpula._creation import empty_like
from gpula._dtypes import result_type
from gpula._elementwise import clip, inexact, isfinite, isinf, isnan
from gpula._joining import sliced
from gpula._manipulation import broadcast_to, concat
from gpula._reduction import chosen, reduced_axes
from gpula._typing import AxisLike

__all__ = ["diff", "ediff1d", "gradient", "interp", "trapezoid", "unwrap"]


def diff(
    a: Data, n: int = 1, axis: int = -1, prepend: Data | None = None, append: Data | None = None
) -> Array:
    """Differences of neighbours along an axis, taken `n` times."""
    x, n = asarray(a), operator.index(n)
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


def ediff1d(ary: Data, to_end: Data | None = None, to_begin: Data | None = None) -> Array:
    """Differences of neighbours in the flattened array, between any given ends."""
    x = asarray(ary).reshape(-1)
    steps = x[1:] - x[:-1]
    if to_begin is None and to_end is None:
        return steps
    parts = [part for part in (to_begin, steps, to_end) if part is not None]
    return concat(parts, None, dtype=x.dtype)


def _even_gradient(f: Array, h: Any, edge_order: int) -> tuple[Array, Array, Array]:
    inner = (f[2:] - f[:-2]) / (2.0 * h)
    if edge_order == 1:
        return (f[1:2] - f[:1]) / h, inner, (f[-1:] - f[-2:-1]) / h
    first = (-1.5 * f[:1] + 2.0 * f[1:2] - 0.5 * f[2:3]) / h
    return first, inner, (1.5 * f[-1:] - 2.0 * f[-2:-1] + 0.5 * f[-3:-2]) / h


def _uneven_gradient(f: Array, gaps: Array, edge_order: int) -> tuple[Array, Array, Array]:
    """The derivatives of the parabola through each three points, from its divided differences."""
    h = gaps.reshape((-1,) + (1,) * (f.ndim - 1))
    slopes = (f[1:] - f[:-1]) / h
    bends = (slopes[1:] - slopes[:-1]) / (h[1:] + h[:-1])
    inner = slopes[:-1] + bends * h[:-1]
    if edge_order == 1:
        return slopes[:1], inner, slopes[-1:]
    return slopes[:1] - bends[:1] * h[:1], inner, slopes[-1:] + bends[-1:] * h[-1:]


def gradient(f: Data, *varargs: Any, axis: AxisLike = None, edge_order: int = 1) -> Any:
    """Derivatives by central differences, given a spacing or coordinates for each axis."""
    x = inexact(asarray(f))
    axes = reduced_axes(x, axis)
    spacings = list(varargs or [1.0])
    if len(spacings) == 1 and np.ndim(spacings[0]) == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: {len(spacings)} spacings do not fit {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: edge_order must be 1 or 2, not {edge_order}")
    results = []
    for each, spacing in zip(axes, spacings, strict=True):
        lines = _core.move_axis(x, each, 0)
        if len(lines) <= edge_order:
            raise ValueError(f"gradient needs {edge_order + 1} points on each axis of {x.shape}")
        if np.ndim(spacing) == 0:
            parts = _even_gradient(lines, spacing, edge_order)
        elif np.shape(spacing) == (len(lines),):
            gaps = diff(inexact(asarray(spacing, device=x.device)))
            parts = _uneven_gradient(lines, gaps, edge_order)
        else:
            raise ValueError(
                f"gradient: coordinates of shape {np.shape(spacing)} do not fit axis {each} "
                f"of shape {x.shape}"
            )
        results.append(empty_like(x))
        target, pending = _core.move_axis(results[-1], each, 0), list(parts)
        del parts
        for place in (slice(-1, None), slice(1, -1), slice(1)):
            _core.assign_from_list(target[place], pending)
    return results[0] if len(results) == 1 else tuple(results)


def trapezoid(y: Data, x: Data | None = None, dx: Any = 1.0, axis: int = -1) -> Array:
    """The integral by the trapezoidal rule, over the points `x` or at a spacing of `dx`."""
    values = asarray(y, device=device_among((y, x)))
    along = normalize_axis_index(axis, values.ndim)
    if x is not None:
        points = asarray(x, device=values.device)
        if points.ndim == 1:
            dx = diff(points).reshape((-1,) + (1,) * (values.ndim - 1 - along))
        else:
            dx = diff(points, axis=axis)
    areas: Array = dx * (sliced(values, along, 1, None) + sliced(values, along, -1)) / 2.0
    return areas.sum(axis)


def unwrap(p: Data, discont: Any = None, axis: int = -1, *, period: Any = 2 * math.pi) -> Array:
    """Adds multiples of the period, so that no step is larger than `discont` or half a period."""
    x = asarray(p)
    axis = normalize_axis_index(axis, x.ndim)
    steps = diff(x, axis=axis)
    is_whole = result_type(steps, period).kind in "iu"
    half = period // 2 if is_whole else period / 2
    wrapped = (steps + half) % period - half
    if not (is_whole and period % 2):  # A step of just half a period keeps its sign.
        wrapped = chosen((wrapped == -half) & (steps > 0), half, wrapped)
    is_small = abs(steps) < (period / 2 if discont is None else discont)
    result = x.astype(wrapped.dtype)
    later = sliced(result, axis, 1, None)
    later += chosen(is_small, 0, wrapped - steps).cumsum(axis)
    return result


def _on_one_period(xp: Array, fp: Array, period: Any) -> tuple[Array, Array]:
    order = (xp % period).argsort()
    xp, fp = (xp % period)[order], fp[order]
    return concat((xp[-1:] - period, xp, xp[:1] + period)), concat((fp[-1:], fp, fp[:1]))


def interp(
    x: Data, xp: Data, fp: Data, left: Any = None, right: Any = None, period: Any = None
) -> Array:
    """The values at `x` of the lines through the points (`xp`, `fp`), where `xp` ascends."""
    x, xp, fp = arrays_of(x, xp, fp)
    if xp.ndim != 1 or xp.shape != fp.shape or xp.size == 0:
        raise ValueError(f"interp needs two vectors of one length, not {xp.shape} and {fp.shape}")
    if "c" in (x.dtype.kind, xp.dtype.kind):
        raise TypeError("interp: only fp may be complex")
    x, xp = asarray(x, float), asarray(xp, float)
    fp = asarray(fp, complex if fp.dtype.kind == "c" else float)
    if period is not None:
        if period == 0:
            raise ValueError("interp: the period must not be zero")
        x, (xp, fp), left, right = x % abs(period), _on_one_period(xp, fp, abs(period)), None, None
    last = xp.size - 1
    lower = clip(_core.search_sorted(xp, x, True) - 1, 0, last)
    x1, f1 = (concat((each[1:], each[-1:])) for each in (xp, fp))
    # A line from an infinite value stays infinite, unless it goes to NaN or the other infinity.
    slopes = chosen(isinf(fp) & (isfinite(f1) | (f1 == fp)), 0, (f1 - fp) / (x1 - xp))
    x0, f0, slope = (_core.gather(each, 0, [lower], True) for each in (xp, fp, slopes))
    found = chosen(x == x0, f0, slope * (x - x0) + f0)
    found = chosen(x < xp[0, ...], f0 if left is None else left, found)
    found = chosen(x > xp[-1, ...], f0 if right is None else right, found)
    return found if last else chosen(isnan(x), f0, found)
