"""Ranges, grids, and the objects that build arrays from index expressions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import axis_of, device_of, dtype_or, integer_of, integers_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray, device_among
from gpula._creation import arange, empty, single_number
from gpula._dtypes import common_dtype, result_type
from gpula._elementwise import floor, log10, power, sign
from gpula._manipulation import broadcast_arrays, concat, stack
from gpula._reduction import chosen
from gpula._typing import DeviceLike

__all__ = [
    "c_", "fromfunction", "geomspace", "indices", "ix_", "linspace", "logspace", "meshgrid",
    "mgrid", "ogrid", "r_",
]  # fmt: skip


def _is_number(value: Any) -> bool:
    return isinstance(value, (int, float, complex, np.generic)) and not isinstance(value, Array)


def _between_arrays(start: Array, stop: Array, num: int, endpoint: bool) -> tuple[Array, Array]:
    steps = num - 1 if endpoint else num
    span = stop - start
    places = arange(num, device=span.device).reshape((num,) + (1,) * span.ndim)
    step = span / steps if steps > 0 else span * math.nan
    values = places.astype(span.real.dtype) * (step if steps > 0 else span) + start
    return chosen(places == steps, stop, values) if endpoint and num > 1 else values, step


def linspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, retstep: bool = False,
    dtype: DTypeLike | None = None, axis: int = 0, *, device: DeviceLike = None,
) -> Any:  # fmt: skip
    """`num` evenly spaced values from `start` to `stop`, and the step too if `retstep`."""
    if (num := integer_of(num, "linspace: num")) < 0:
        raise ValueError(f"linspace: num must not be negative, but is {num}")
    target = device_of(device or device_among((start, stop)))
    ends = [end if _is_number(end) else asarray(end, device=target) for end in (start, stop)]
    working = _core.default_dtype(result_type(*ends, 1.0), target)
    wanted = dtype_or(dtype, working, target)
    if all(_is_number(end) or end.ndim == 0 for end in ends):
        start, stop = (single_number("linspace", end) * 1.0 for end in ends)
        values = _core.linspace(start, stop, num, bool(endpoint), wanted, target)
        steps = num - 1 if endpoint else num
        step = working.type((stop - start) / steps if steps > 0 else math.nan)
    else:
        start, stop = (asarray(end, working, device=target) for end in ends)
        values, step = _between_arrays(start, stop, num, endpoint)
        values = (floor(values) if wanted.kind in "iu" else values).astype(wanted, copy=False)
        values = _core.move_axis(values, 0, axis_of(axis))
    return (values, step) if retstep else values


def logspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: Any = 10.0,
    dtype: DTypeLike | None = None, axis: int = 0,
) -> Array:  # fmt: skip
    """`base` to the powers that `linspace` gives."""
    if not _is_number(base) and np.ndim(base) > 0:
        start, stop, base = broadcast_arrays(start, stop, base)
        base = _core.expand_axis(base, axis_of(axis))
    exponents = linspace(start, stop, num, endpoint, axis=axis)
    values = power(base, exponents)
    if dtype is not None and np.dtype(dtype).kind in "iu":
        # The device's pow may fall just short of a whole power, which would then lose 1.
        nearest = _core.elementwise("round", [values])
        is_whole = abs(values - nearest) <= 4 * np.finfo(values.dtype).eps * nearest
        values = chosen(is_whole & (exponents == floor(exponents)), nearest, values)
    return asarray(values, dtype)


def geomspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Array:  # fmt: skip
    """`num` values from `start` to `stop`, each the same multiple of the one before."""
    if any(np.any(np.equal(end, 0)) for end in (start, stop)):
        raise ValueError("geomspace: a geometric sequence cannot include zero")
    start, stop = arrays_of(start, stop)
    wide = complex if "c" in (start.dtype.kind, stop.dtype.kind, np.dtype(dtype).kind) else float
    start, stop = start.astype(wide), stop.astype(wide)
    direction = sign(start)
    values = logspace(log10(start / direction), log10(stop / direction), num, endpoint) * direction
    values[:1] = start
    if endpoint and num > 1:
        values[-1] = stop
    return asarray(_core.move_axis(values, 0, axis_of(axis)), dtype)


def _along(vectors: Sequence[Array], axes: Sequence[int] | None = None) -> list[Array]:
    """Each vector as an array with one long axis."""
    return [
        x.reshape([x.size if each == axis else 1 for each in range(len(vectors))])
        for x, axis in zip(vectors, axes or range(len(vectors)), strict=True)
    ]


def meshgrid(
    *xi: Data, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    """Coordinate arrays for the grid that the vectors span."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    lines = _along(arrays_of(*xi), axes)
    grids = lines if sparse else broadcast_arrays(*lines)
    return tuple(x.copy() if copy else x for x in grids)


def indices(dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False) -> Any:
    """The coordinates of each place in a grid, with one axis in front for the coordinate."""
    extents = integers_of(dimensions)
    if min(extents, default=0) < 0:
        raise ValueError(f"indices: the extents {tuple(extents)} must not be negative")
    lines = _along([arange(n, dtype=dtype) for n in extents])
    if sparse:
        return tuple(lines)
    return stack(broadcast_arrays(*lines)) if lines else empty(0, dtype)


def fromfunction(
    function: Callable[..., Any], shape: Sequence[int], *, dtype: DTypeLike = float, **kwargs: Any
) -> Any:
    """Calls `function` once, with an array of coordinates for each axis."""
    return function(*indices(shape, dtype), **kwargs)


def ix_(*args: Data) -> tuple[Array, ...]:
    """Indices that pick the cross product of the vectors, which may be masks."""
    vectors = arrays_of(*args)
    if any(x.ndim != 1 for x in vectors):
        raise ValueError(f"ix_ takes vectors, not shapes {[x.shape for x in vectors]}")
    vectors = [x.nonzero()[0] if x.dtype.kind == "b" else x for x in vectors]
    return tuple(_along([x if x.size else x.astype(int) for x in vectors]))


def _range_of(key: slice) -> Array:
    """An imaginary step is a number of points, and then the stop is among them."""
    start = 0 if key.start is None else key.start
    if isinstance(key.step, (complex, np.complexfloating)):
        return asarray(linspace(start, key.stop, int(abs(complex(key.step)))))
    return arange(start, key.stop, 1 if key.step is None else key.step)


class _Grid:
    """Coordinates for the grid that slices span. A step of `5j` means five points."""

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            return _range_of(key)
        ranges = [_range_of(each) for each in key]
        lines = _along([x.astype(common_dtype(*ranges), copy=False) for x in ranges])
        return tuple(lines) if self.sparse else stack(broadcast_arrays(*lines))


class _Joiner:
    """Joins numbers, slices and arrays. A first item such as "0,2,0" is read as by NumPy's `r_`."""

    def __init__(self, *settings: int) -> None:
        self._settings = settings

    def __getitem__(self, key: Any) -> Array:
        items, settings = list(key) if type(key) is tuple else [key], self._settings
        if items and isinstance(items[0], str):
            directive = items.pop(0)
            try:
                given = tuple(map(int, directive.split(",")))
            except ValueError:
                raise ValueError(f"a directive is up to 3 integers, not {directive!r}") from None
            settings = (*given, *settings[len(given) :])
        axis, least_rank, place = settings
        items = [_range_of(item) if isinstance(item, slice) else item for item in items]
        parts = arrays_of(*items)
        # Python's numbers adapt to the arrays' type.
        pairs = zip(items, parts, strict=True)
        kinds = [item if type(item) in (int, float, complex) else x for item, x in pairs]
        widened = [self._with_rank(x, least_rank, place) for x in parts]
        dtype = _core.default_dtype(result_type(*kinds), parts[0].device)
        return concat(widened, axis).astype(dtype, copy=False)

    @staticmethod
    def _with_rank(x: Array, rank: int, place: int) -> Array:
        added = max(rank - x.ndim, 0)
        before = min(place if place >= 0 else place + added + 1, added)
        return x.reshape((1,) * before + x.shape + (1,) * (added - before))


mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)
r_, c_ = _Joiner(0, 1, -1), _Joiner(-1, 2, 0)
