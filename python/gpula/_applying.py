"""Applying users' functions to slices and to elements."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from gpula import _core
from gpula._arguments import axes_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._fetching import refusal
from gpula._manipulation import broadcast_arrays, layout_name, moveaxis, stack
from gpula._typing import ShapeLike

__all__ = ["apply_along_axis", "apply_over_axes", "ndenumerate", "nditer"]


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: Data, *args: Any, **kwargs: Any
) -> Array:
    """Calls a function on each vector along an axis. An `axis` argument is far faster."""
    x = asarray(arr)
    axis = normalize_axis_index(axis, x.ndim)
    lines = _core.move_axis(x, axis, -1)
    others = lines.shape[:-1]
    if 0 in others:
        raise ValueError(f"apply_along_axis: shape {x.shape} has no vector along axis {axis}")
    found = arrays_of(x, *(func1d(lines[place], *args, **kwargs) for place in np.ndindex(others)))[
        1:
    ]
    rank = found[0].ndim
    result = stack(found).astype(found[0].dtype, copy=False).reshape(others + found[0].shape)
    return moveaxis(result, range(len(others), len(others) + rank), range(axis, axis + rank))


def apply_over_axes(func: Callable[..., Any], a: Data, axes: ShapeLike) -> Array:
    """Calls `func(a, axis)` for each axis in turn, keeping the rank."""
    x = asarray(a)
    for axis in axes_of(axes):
        found = asarray(func(x, axis + x.ndim if axis < 0 else axis))
        if x.ndim - found.ndim not in (0, 1):
            raise ValueError(f"apply_over_axes: the function made {found.shape} of shape {x.shape}")
        x = found if found.ndim == x.ndim else _core.expand_axis(found, axis)
    return x


def ndenumerate(arr: Data) -> Iterator[tuple[tuple[int, ...], Array]]:
    """The coordinates and the value of each element."""
    x = asarray(arr)
    return ((place, x[place]) for place in np.ndindex(x.shape))


class nditer:
    """0-d views of the elements, with their indices: by rows, unless all lie by columns."""

    def __init__(self, op: Any, flags: Any = None, op_flags: Any = None, order: str = "K") -> None:
        unknown = set(flags or ()) - {"multi_index", "c_index", "zerosize_ok"}
        given = op if isinstance(op, (list, tuple)) else [op]
        if unknown or order not in ("C", "F", "A", "K") or any(x is None for x in given):
            raise TypeError(refusal("numpy.nditer with these options"))
        if not all(isinstance(x, Array) for x in given) and "write" in str(op_flags):
            raise TypeError("nditer writes only to device arrays. Use numpy.nditer for NumPy's.")
        self.operands = broadcast_arrays(*given)
        self.shape, self.itersize, self._step = self.operands[0].shape, self.operands[0].size, 0
        lie_by_columns = all(layout_name(x, "A") == "F" for x in self.operands if any(x.strides))
        self._order: Any = "F" if order == "F" or (order != "C" and lie_by_columns) else "C"

    @property
    def index(self) -> int:
        return int(np.ravel_multi_index(self.multi_index, self.shape))

    @property
    def finished(self) -> bool:
        return self._step >= self.itersize

    @property
    def multi_index(self) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(self._step, self.shape, self._order)))

    def iternext(self) -> bool:
        self._step += 1
        return not self.finished

    def __getitem__(self, operand: int) -> Array:
        return self.operands[operand][(*self.multi_index, ...)]

    def __setitem__(self, operand: int, value: Data) -> None:
        self[operand][...] = value

    def __iter__(self) -> Iterator[Any]:
        while not self.finished:
            views = tuple(self[each] for each in range(len(self.operands)))
            yield views if len(views) > 1 else views[0]
            self.iternext()

    def __enter__(self) -> nditer:
        return self

    def __exit__(self, *error: object) -> None:
        pass
