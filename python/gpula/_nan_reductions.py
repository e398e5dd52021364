"""Reductions and running totals that leave out NaN."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import DTypeLike

from gpula import _statistics
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._core import Reduction
from gpula._elementwise import isnan, sqrt
from gpula._labelled import giving_pandas_numbers
from gpula._output import store
from gpula._reduction import chosen, mask_for, reduced
from gpula._typing import AxisLike

__all__ = [
    "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmin", "nanprod",
    "nanstd", "nansum", "nanvar",
]  # fmt: skip


def _filled(a: Data, value: float) -> Array:
    x = asarray(a)
    return chosen(isnan(x), value, x) if x.dtype.kind in "fc" else x


@giving_pandas_numbers
def nansum(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    keepdims: bool = False, initial: Any = None, where: Any = True,
) -> Array:  # fmt: skip
    """`sum`, leaving out NaN."""
    return reduced(Reduction.sum, asarray(a), axis, dtype, out, keepdims, initial, where, True)


@giving_pandas_numbers
def nanprod(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    keepdims: bool = False, initial: Any = None, where: Any = True,
) -> Array:  # fmt: skip
    """`prod`, leaving out NaN."""
    return reduced(Reduction.prod, _filled(a, 1), axis, dtype, out, keepdims, initial, where)


@giving_pandas_numbers
def nanmean(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    keepdims: bool = False, *, where: Any = True,
) -> Array:  # fmt: skip
    """`mean`, leaving out NaN."""
    x = asarray(a)
    if where is True:
        return reduced(Reduction.mean, x, axis, dtype, out, keepdims, skip_nan=True)
    return _statistics.mean(x, axis, dtype, out, keepdims, where=mask_for(x, where) & ~isnan(x))


@giving_pandas_numbers
def nanmin(
    a: Data, axis: AxisLike = None, out: Any = None, keepdims: bool = False, initial: Any = None,
    where: Any = True,
) -> Array:  # fmt: skip
    """`min`, leaving out NaN."""
    return reduced(Reduction.min, asarray(a), axis, None, out, keepdims, initial, where, True)


@giving_pandas_numbers
def nanmax(
    a: Data, axis: AxisLike = None, out: Any = None, keepdims: bool = False, initial: Any = None,
    where: Any = True,
) -> Array:  # fmt: skip
    """`max`, leaving out NaN."""
    return reduced(Reduction.max, asarray(a), axis, None, out, keepdims, initial, where, True)


def _position(reduction: Reduction, a: Data, axis: int | None, out: Any, keepdims: bool) -> Array:
    x = asarray(a)
    if x.dtype.kind in "fc" and x.size > 0 and isnan(x).all(axis).any():
        raise ValueError(f"nan{reduction.name}: All-NaN slice encountered")
    last = math.inf if reduction is Reduction.argmin else -math.inf
    return reduced(reduction, _filled(x, last), axis, None, out, keepdims)


@giving_pandas_numbers
def nanargmin(
    a: Data, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> Array:
    """`argmin`, leaving out NaN. It is an error if there is nothing else."""
    return _position(Reduction.argmin, a, axis, out, keepdims)


@giving_pandas_numbers
def nanargmax(
    a: Data, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> Array:
    """`argmax`, leaving out NaN. It is an error if there is nothing else."""
    return _position(Reduction.argmax, a, axis, out, keepdims)


@giving_pandas_numbers
def nanvar(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    ddof: float = 0, keepdims: bool = False, *, where: Any = True, mean: Any = None,
    correction: float = 0.0,
) -> Array:  # fmt: skip
    """`var`, leaving out NaN."""
    divisor = correction or ddof
    return store(_statistics.variance(a, axis, dtype, divisor, keepdims, where, mean, True), out)


@giving_pandas_numbers
def nanstd(
    a: Data, axis: AxisLike = None, dtype: DTypeLike | None = None, out: Any = None,
    ddof: float = 0, keepdims: bool = False, *, where: Any = True, mean: Any = None,
    correction: float = 0.0,
) -> Array:  # fmt: skip
    """`std`, leaving out NaN."""
    found = nanvar(
        asarray(a), axis, dtype, None, correction or ddof, keepdims, where=where, mean=mean
    )
    return store(sqrt(found), out)


def nancumsum(
    a: Data, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Array:
    """`cumsum`, with NaN as 0."""
    return _statistics.cumsum(_filled(a, 0), axis, dtype, out)


def nancumprod(
    a: Data, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Array:
    """`cumprod`, with NaN as 1."""
    return _statistics.cumprod(_filled(a, 1), axis, dtype, out)
