"""A ufunc's `reduce`, `accumulate`, `reduceat` and `at`.

The core has the usual ones. Any other associative operation takes a pass for each doubling of the
length, and one that is not associative must take its slices in turn.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from gpula import _core, _indexing
from gpula._array import Array
from gpula._conversion import asarray
from gpula._core import Reduction
from gpula._reduction import chosen, mask_for, reduced, reduced_axes

_REDUCTIONS = {
    "add": Reduction.sum, "multiply": Reduction.prod, "minimum": Reduction.min,
    "maximum": Reduction.max, "fmin": Reduction.min, "fmax": Reduction.max,
    "logical_or": Reduction.any, "logical_and": Reduction.all,
}  # fmt: skip
_SCANS = ("add", "multiply", "minimum", "maximum")
_ASSOCIATIVE = {
    *_REDUCTIONS, "bitwise_and", "bitwise_or", "bitwise_xor", "gcd", "hypot", "lcm", "logaddexp",
    "logaddexp2", "logical_xor",
}  # fmt: skip


@dataclass(frozen=True)
class Operation:
    name: str
    apply: Callable[..., Array]
    identity: Any


def _iota(length: int, beside: Array) -> Array:
    return _core.arange(0, 1, length, np.dtype("int64"), beside.device)


def _in_result_type(operation: Operation, x: Array, dtype: Any) -> Array:
    if dtype is None and operation.name in ("add", "multiply") and x.dtype.kind in "biu":
        dtype = "uint64" if x.dtype.kind == "u" else "int64"
    return asarray(x, operation.apply(x, x).dtype if dtype is None else dtype)


def _joined(*parts: Array) -> Array:
    return _core.concatenate(parts, 0)


def _filled(like: Array, shape: tuple[int, ...], value: Any) -> Array:
    return _core.broadcast_to(asarray(value, device=like.device).astype(like.dtype), shape)


def _folded(operation: Operation, x: Array) -> Array:
    """Over the first axis, which is not empty."""
    if operation.name == "subtract":
        return x[0] - x[1:].sum(0, x.dtype)
    if operation.name not in _ASSOCIATIVE:
        result = _core.copy(x[0], None)
        for each in x[1:]:
            result = operation.apply(result, each)
        return result[()]
    while len(x) > 1:
        half = len(x) // 2
        pairs = operation.apply(x[:half], x[half : 2 * half])
        x = _joined(pairs, x[-1:]) if len(x) % 2 else pairs
    return _core.copy(x[0], None)[()]


def reduce(
    operation: Operation, x: Array, axis: Any, dtype: Any, keepdims: bool, initial: Any, where: Any
) -> Array:
    name = operation.name
    if x.ndim == 0 and axis in (0, -1):
        axis = None
    if name in _REDUCTIONS:
        if dtype is not None and name not in ("add", "multiply"):
            x, dtype = asarray(x, dtype), None
        skip_nan = name in ("fmin", "fmax")
        return reduced(_REDUCTIONS[name], x, axis, dtype, None, keepdims, initial, where, skip_nan)
    x = _in_result_type(operation, x, dtype)
    axes = reduced_axes(x, axis)
    if len(axes) > 1 and name not in _ASSOCIATIVE:
        raise ValueError(f"{name}.reduce depends on the order, so it takes one axis, not {axes}")
    if where is not True:
        if operation.identity is None:
            raise ValueError(f"{name}.reduce has no identity, so it cannot take `where`")
        x = chosen(mask_for(x, where), x, _filled(x, (), operation.identity))
    others = [each for each in range(x.ndim) if each not in axes]
    shape = tuple(x.shape[each] for each in others)
    length = int(np.prod([x.shape[each] for each in axes]))
    rows = _core.permute_axes(x, [*axes, *others]).reshape((length, *shape))
    if initial is None and length <= 1:  # The identity takes the sign off a lone term of hypot.
        if operation.identity is None and length == 0:
            raise ValueError(f"{name}.reduce of an empty axis needs `initial`")
        initial = operation.identity
    if initial is not None:
        rows = _joined(_filled(x, (1, *shape), initial), rows)
    result = _folded(operation, rows)
    if keepdims and x.ndim:
        return result.reshape([1 if each in axes else n for each, n in enumerate(x.shape)])
    return result


def _running(operation: Operation, x: Array, groups: Array | None = None) -> Array:
    """Along the first axis, starting afresh where `groups` changes."""
    step = 1
    while step < len(x):
        later = operation.apply(x[:-step], x[step:])
        if groups is not None:
            is_same = (groups[step:] == groups[:-step]).reshape((-1,) + (1,) * (x.ndim - 1))
            later = chosen(is_same, later, x[step:])
        x, step = _joined(x[:step], later), 2 * step
    return _core.copy(x, None)


def accumulate(operation: Operation, x: Array, axis: int, dtype: Any) -> Array:
    if x.ndim == 0:
        raise TypeError(f"{operation.name}.accumulate needs an axis, but was given a scalar")
    axis = normalize_axis_index(axis, x.ndim)
    if operation.name in _SCANS and (x.dtype.kind != "b" or operation.name in _SCANS[:2]):
        return _core.scan(_REDUCTIONS[operation.name], x, axis, dtype)
    rows = _core.move_axis(_in_result_type(operation, x, dtype), axis, 0)
    if operation.name in _ASSOCIATIVE:
        rows = _running(operation, rows)
    elif operation.name == "subtract":
        rows = _core.scan(Reduction.sum, _joined(rows[:1], -rows[1:]), 0, rows.dtype)
    else:
        rows = _core.copy(rows, None)
        for i in range(1, len(rows)):
            rows[i] = operation.apply(rows[i - 1], rows[i])
    return _core.move_axis(rows, 0, axis)


def reduceat(operation: Operation, x: Array, indices: Any, axis: int, dtype: Any) -> Array:
    axis = normalize_axis_index(axis, x.ndim)
    rows = _core.move_axis(_in_result_type(operation, x, dtype), axis, 0)
    starts = asarray(indices, "int64", device=x.device)
    if starts.ndim != 1:
        raise ValueError(f"reduceat: the indices must be a vector, not shape {starts.shape}")
    if ((starts < 0) | (starts >= len(rows))).any():
        raise IndexError(f"reduceat: an index is out of bounds for an axis of {len(rows)}")
    if starts.size == 0:
        return _core.move_axis(rows[:0].copy(), 0, axis)
    gaps = _joined(starts[1:], _filled(starts, (1,), len(rows))) - starts
    lengths = _core.elementwise("maximum", (gaps, 1))
    if operation.name not in _ASSOCIATIVE:
        result = rows[starts]
        for step in range(1, int(lengths.max())):
            is_inside = step < lengths
            later = operation.apply(result, rows[chosen(is_inside, starts + step, 0)])
            result = chosen(is_inside.reshape((-1,) + (1,) * (x.ndim - 1)), later, result)
        return _core.move_axis(result, 0, axis)
    # Ranges may overlap, so they are first laid end to end.
    ends = lengths.cumsum()
    groups = _core.repeat(_iota(starts.size, x), lengths, 0)
    shifts = _core.gather(starts - (ends - lengths), 0, [groups], True)
    terms = _core.gather(rows, 0, [_iota(groups.size, x) + shifts], True)
    totals = _core.gather(_running(operation, terms, groups), 0, [ends - 1], True)
    return _core.move_axis(totals, 0, axis)


def at(operation: Operation, target: Array, key: Any, operands: list[Any]) -> None:
    target._before_write()
    selection = _indexing.select(target, key)
    if not selection.arrays or selection.mask is not None:  # No element is named twice.
        target[key] = operation.apply(target[key], *operands)
    elif operation.name in (*_SCANS, "subtract") and _adds_up_in_type(target, operands[0]):
        amounts = operands[0].astype(target.dtype, copy=False)
        _core.scatter_reduce(
            _REDUCTIONS.get(operation.name, Reduction.sum), selection.view, selection.axis,
            selection.arrays, -amounts if operation.name == "subtract" else amounts,
            selection.in_bounds,
        )  # fmt: skip
    else:
        _at_sorted_places(operation, target, key, operands)


def _adds_up_in_type(target: Array, amounts: Array) -> bool:
    return target.dtype.kind in "iuf" and np.can_cast(amounts.dtype, target.dtype, "same_kind")


def _at_sorted_places(operation: Operation, target: Array, key: Any, operands: list[Any]) -> None:
    found = _indexing.read(_iota(target.size, target).reshape(target.shape), key)
    if found.size == 0:
        return
    order = _core.argsort(found.reshape(-1), 0, False)
    places = _core.gather(found.reshape(-1), 0, [order], True)
    values = [
        _core.gather(_core.broadcast_to(each, found.shape).reshape(-1), 0, [order], True)
        for each in operands
    ]
    flat = _core.copy(target, _core.Order.C).reshape(-1)

    def update(where: Array, *others: Array) -> None:
        result = operation.apply(_core.gather(flat, 0, [where], True), *others)
        _core.scatter(flat, 0, [where], result, True)

    if operation.name in _ASSOCIATIVE:
        # Of repeated places the last wins, and it holds the whole of its group.
        widened = asarray(values[0], operation.apply(flat[:0], values[0][:0]).dtype)
        update(places, _running(operation, widened, places))
    else:
        earlier_visits = _iota(places.size, target) - _core.search_sorted(places, places, False)
        for visit in range(int(earlier_visits.max()) + 1):
            (now,) = _core.nonzero(earlier_visits == visit)
            update(places[now], *(each[now] for each in values))
    _core.assign(target, flat.reshape(target.shape))
