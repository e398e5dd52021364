"""Sums, extremes and counts of sparse matrices."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import axis_of, elements_of, limit_of
from gpula._array import Array
from gpula._conversion import asarray
from gpula.sparse._base import Line, SparseBase


def _one_axis(axis: Any) -> int | None:
    """None for the whole matrix."""
    if axis is None:
        return None
    axes = [axis_of(each) for each in elements_of(axis)]
    if len(axes) == 1:
        return axes[0]
    if sorted(each + 2 if each < 0 else each for each in axes) != [0, 1]:
        raise ValueError(f"the axes of a sparse matrix are 0 and 1, each once, not {axis}")
    return None


class Summaries(SparseBase):
    __slots__ = ()

    def _shaped(self, vector: Array, axis: int) -> Array:
        return vector.reshape((-1, 1) if axis % 2 else (1, -1)) if self._keeps_axes else vector

    def diagonal(self, k: int = 0) -> Array:
        return self._matrix.diagonal(limit_of(k))

    def trace(self, offset: int = 0) -> Array:
        return self.diagonal(offset).sum()

    def sum(self, axis: Any = None, dtype: DTypeLike | None = None) -> Array:
        along = _one_axis(axis)
        if along is None:
            return self._matrix.values.sum(dtype=dtype)
        matrix = self._matrix if dtype is None else self.astype(dtype)._matrix
        return self._shaped(asarray(matrix.sum(along), dtype), along)

    def mean(self, axis: Any = None, dtype: DTypeLike | None = None) -> Array:
        along = _one_axis(axis)
        total = self.sum(along, dtype)
        return total / (self.shape[0] * self.shape[1] if along is None else self.shape[along])

    def count_nonzero(self, axis: Any = None) -> Any:
        along = _one_axis(axis)
        marks = self._matrix.with_values(self._matrix.values != 0)
        return int(marks.values.sum()) if along is None else marks.sum(along)

    def getnnz(self, axis: int | None = None) -> Any:
        """Counts stored zeros too."""
        if axis is None:
            return self.nnz
        values = self._matrix.values
        return self._matrix.with_values((values == 0) | (values != 0)).sum(axis_of(axis))

    def nonzero(self) -> tuple[Array, Array]:
        kept = _core.sparse_filtered(self._matrix, self._matrix.values)
        return _core.rows_of_entries(kept).astype("int32"), kept.columns.copy()

    def _extreme(self, axis: Any, largest: bool) -> Any:
        along = _one_axis(axis)
        if along is not None:
            values = _core.sparse_extremes(self._matrix, along, largest)[0]
            return type(self)(self._shaped(values, along)) if self._keeps_axes else Line.of(values)
        values, zero = self._matrix.values, asarray([0], self.dtype, device=self.device)
        if self.nnz < self.shape[0] * self.shape[1]:
            values = _core.concatenate([values, zero], 0)
        return values.max() if largest else values.min()

    def _place_of_extreme(self, axis: Any, largest: bool) -> Any:
        along = _one_axis(axis)
        values, places = _core.sparse_extremes(self._matrix, 1 if along is None else along, largest)
        if along is not None:
            return self._shaped(places, along)
        row = int(values.argmax() if largest else values.argmin())
        return row * self.shape[1] + int(places[row])

    def max(self, axis: Any = None) -> Any:
        """The zeros count, here and in `min`, `argmax` and `argmin`."""
        return self._extreme(axis, True)

    def min(self, axis: Any = None) -> Any:
        return self._extreme(axis, False)

    def argmax(self, axis: Any = None) -> Any:
        return self._place_of_extreme(axis, True)

    def argmin(self, axis: Any = None) -> Any:
        return self._place_of_extreme(axis, False)
