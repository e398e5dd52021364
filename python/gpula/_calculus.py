"""Differences."""

from __future__ import annotations

import operator

from numpy.lib.array_utils import normalize_axis_tuple

from gpula import _core
from gpula._arguments import axis_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._manipulation import broadcast_to, concat

__all__ = ["diff"]


def diff(
    x: Array, /, n: int = 1, axis: int = -1, prepend: Data | None = None, append: Data | None = None
) -> Array:
    """Differences of neighbours along an axis, taken `n` times."""
    x, n = asarray(x), operator.index(n)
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
