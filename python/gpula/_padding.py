"""Padding."""

from __future__ import annotations

from typing import Any

import numpy as np

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._creation import arange, empty_like
from gpula._elementwise import round
from gpula._grids import linspace
from gpula._quantiles import median
from gpula._reduction import chosen
from gpula._statistics import max, mean, min

__all__ = ["pad"]

_STATISTICS: dict[str, Any] = {"maximum": max, "minimum": min, "mean": mean, "median": median}
# Each mode's option, and its default.
_OPTIONS: dict[str, dict[str, Any]] = {
    "constant": {"constant_values": 0}, "edge": {}, "empty": {}, "linear_ramp": {"end_values": 0},
    "reflect": {"reflect_type": "even"}, "symmetric": {"reflect_type": "even"}, "wrap": {},
    **{name: {"stat_length": None} for name in _STATISTICS},
}  # fmt: skip


def _pairs(value: Any, rank: int) -> list[Any]:
    """A value for each end of each axis."""
    if value is None or np.ndim(value) == 0:
        return [(value, value)] * rank
    return list(np.broadcast_to(np.asarray(value), (rank, 2)).tolist())


def _repeated(x: Array, width: int, mode: str, is_odd: bool) -> Array:
    """The `width` slices that follow the first axis of `x` when it is wrapped or mirrored."""
    length, skipped = len(x), int(mode == "reflect")
    if mode == "edge" or (length == 1 and skipped):
        return x[-1:]
    if width <= length - skipped:
        near = x[:width] if mode == "wrap" else x[::-1][skipped : skipped + width]
        return 2 * x[-1:] - near if is_odd else near
    period = length if mode == "wrap" else 2 * (length - skipped)
    places = arange(length, length + width, device=x.device)
    phase = places % period
    is_mirrored = phase >= length
    found = _core.gather(x, 0, [chosen(is_mirrored, period - 1 + skipped - phase, phase)], True)
    if not is_odd:
        return found
    column = (width,) + (1,) * (x.ndim - 1)
    rise = (places // period).astype(x.dtype).reshape(column) * 2 * (x[-1:] - x[:1])
    return chosen(is_mirrored.reshape(column), 2 * x[-1:] - found, found) + rise


def _following(x: Array, width: int, mode: str, option: Any) -> Any:
    if mode == "constant":
        return option
    if mode == "linear_ramp":
        return linspace(option, x[-1], width, endpoint=False, dtype=x.dtype)[::-1]
    if mode in _STATISTICS:
        near = x if option is None else x[len(x) - int(np.clip(np.round(option), 0, len(x))) :]
        found = _STATISTICS[mode](near, axis=0)
        return round(found) if x.dtype.kind in "iu" else found
    return _repeated(x, width, mode, option == "odd")


def pad(array: Data, pad_width: Any, mode: str = "constant", **kwargs: Any) -> Array:
    """A copy with borders, in any of NumPy's named modes."""
    x = asarray(array)
    if mode not in _OPTIONS:
        raise ValueError(f"pad: mode must be one of {', '.join(_OPTIONS)}, not {mode!r}")
    if unknown := kwargs.keys() - _OPTIONS[mode].keys():
        raise ValueError(f"pad: the mode {mode!r} takes no {sorted(unknown)[0]}")
    if isinstance(pad_width, dict):
        given, pad_width = pad_width, [(0, 0)] * x.ndim
        for axis, each in given.items():
            pad_width[axis] = _pairs(each, 1)[0]
    if np.asarray(pad_width).dtype.kind not in "iu":
        raise TypeError(f"pad: the widths must be integers, not {pad_width!r}")
    widths = [(int(before), int(after)) for before, after in _pairs(pad_width, x.ndim)]
    if any(width < 0 for pair in widths for width in pair):
        raise ValueError(f"pad: the widths must not be negative, but are {pad_width!r}")
    options = _pairs(next(iter({**_OPTIONS[mode], **kwargs}.values()), None), x.ndim)
    result = empty_like(x, shape=[n + sum(pair) for n, pair in zip(x.shape, widths, strict=True)])
    middle = [slice(before, before + n) for n, (before, _) in zip(x.shape, widths, strict=True)]
    result[(*middle, ...)] = x
    for axis in range(x.ndim) if mode != "empty" else ():
        if x.shape[axis] == 0 and mode != "constant" and any(widths[axis]):
            raise ValueError(f"pad: the mode {mode!r} cannot extend the empty axis {axis}")
        # The earlier axes are taken with their borders, which fills the corners.
        lines = _core.move_axis(result[(..., *middle[axis + 1 :])], axis, 0)
        # The front is the back of the reversed lines.
        for side, whole in enumerate((lines[::-1], lines)):
            if width := widths[axis][side]:
                known = whole[-width - x.shape[axis] : -width]
                whole[-width:] = _following(known, width, mode, options[axis][side])
    return result
