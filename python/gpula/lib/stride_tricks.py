"""Views whose elements overlap."""

from __future__ import annotations

from numpy.lib.array_utils import normalize_axis_tuple

from gpula import _core
from gpula._arguments import axes_of, integers_of
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._read_only import read_only
from gpula._typing import AxisLike, ShapeLike

__all__ = ["as_strided", "sliding_window_view"]


def as_strided(
    x: Data, shape: ShapeLike | None = None, strides: ShapeLike | None = None, subok: bool = False,
    writeable: bool = True,
) -> Array:  # fmt: skip
    """A view with any strides, in bytes. One that would leave the array's memory is refused."""
    x = asarray(x)
    extents = integers_of(x.shape if shape is None else shape)
    steps = integers_of(x.strides if strides is None else strides, "a stride")
    if any(step % x.itemsize for step in steps):
        raise ValueError(
            f"as_strided: the strides {tuple(steps)} must be multiples of {x.itemsize}"
        )
    view = _core.as_strided(x, extents, [step // x.itemsize for step in steps])
    return view if writeable else read_only(view)


def sliding_window_view(
    x: Data, window_shape: ShapeLike, axis: AxisLike = None, *, subok: bool = False,
    writeable: bool = False,
) -> Array:  # fmt: skip
    """A view of every window of a shape, with the window's axes last."""
    x, window = asarray(x), integers_of(window_shape)
    axes = (
        range(x.ndim) if axis is None else normalize_axis_tuple(axes_of(axis), x.ndim, None, True)
    )
    if len(axes) != len(window):
        raise ValueError(f"sliding_window_view: {tuple(window)} does not fit {len(axes)} axes")
    shape = list(x.shape)
    for each, length in zip(axes, window, strict=True):
        if not 0 <= length <= shape[each]:
            raise ValueError(
                f"sliding_window_view: {tuple(window)} does not fit in shape {x.shape}"
            )
        shape[each] -= length - 1
    strides = x.strides + tuple(x.strides[each] for each in axes)
    return as_strided(x, shape + window, strides, writeable=writeable)
