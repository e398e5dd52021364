"""Subscripts of sparse matrices, by SciPy's rules."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from gpula import _core
from gpula._arguments import limit_of
from gpula._array import Array
from gpula._conversion import asarray
from gpula._creation import arange
from gpula.sparse._base import Line, SparseBase
from gpula.sparse._construction import is_scipy_sparse

Index = int | range | Array


def _is_outer(rows: Index, columns: Index) -> bool:
    """Whether they choose a block, and not single elements pair by pair."""
    if not (isinstance(rows, Array) and isinstance(columns, Array)):
        return all(each.ndim == 1 for each in (rows, columns) if isinstance(each, Array))
    return rows.ndim == 2 and rows.shape[1] == 1 and columns.shape[:-1] in ((), (1,))


class Subscripts(SparseBase):
    __slots__ = ()

    def _index(self, key: Any, axis: int) -> Index:
        extent = self.shape[axis]
        if isinstance(key, slice):
            return range(extent)[key]
        if not isinstance(key, Array):
            if key is None or isinstance(key, str):
                raise IndexError(f"a sparse matrix takes integers, slices and arrays, not {key!r}")
            key = np.asarray(
                key, np.intp if isinstance(key, (list, tuple, range)) and not key else None
            )
        if key.ndim == 0 and key.dtype.kind in "iuO":
            place = operator.index(key.item())
            if not -extent <= place < extent:
                raise IndexError(
                    f"index {place} is out of bounds for axis {axis} with size {extent}"
                )
            return place % extent
        if key.dtype.kind not in "biu" or key.ndim > 2:
            raise IndexError(
                "a sparse matrix takes integer or boolean indices of one or two axes, "
                f"not {key.dtype} of shape {key.shape}"
            )
        positions = asarray(key, device=self.device)
        if key.dtype.kind != "b":
            return positions
        if key.shape != (extent,):
            raise IndexError(
                f"a mask of shape {key.shape} does not match axis {axis} of {self.shape}"
            )
        return positions.nonzero()[0]

    def _indices(self, key: Any) -> tuple[Index, Index]:
        if not isinstance(key, tuple):
            is_sparse = isinstance(key, SparseBase) or is_scipy_sparse(key)
            if is_sparse or (getattr(key, "ndim", 0) == 2 and np.dtype(key.dtype).kind == "b"):
                mask = self._as_operand(key)
                if mask.shape != self.shape or mask.dtype.kind != "b":
                    raise IndexError(f"a matrix as an index must be boolean, of shape {self.shape}")
                rows, columns = mask.nonzero()
                return rows, columns
            key = (key,)
        keys = [each for each in key if each is not Ellipsis]
        if len(keys) > 2 or len(key) - len(keys) > 1:
            raise IndexError(f"{len(key)} indices are too many for a sparse matrix")
        whole = [slice(None)] * (2 - len(keys))
        first, second = whole + keys if key and key[0] is Ellipsis else keys + whole
        return self._index(first, 0), self._index(second, 1)

    def _positions(self, index: Index) -> Array:
        if isinstance(index, Array):
            return index
        span = range(index, index + 1) if isinstance(index, int) else index
        step = span.step if len(span) > 1 else 1
        return arange(len(span), device=self.device) * step + span.start

    def _paired_positions(self, rows: Index, columns: Index) -> tuple[Array, Array]:
        if isinstance(rows, range) or isinstance(columns, range):
            raise IndexError("a slice and an index of two axes would give a sparse array of three")
        return self._positions(rows), self._positions(columns)

    def _taken(self, matrix: _core.SparseMatrix, axis: int, index: Index) -> _core.SparseMatrix:
        span = range(index, index + 1) if isinstance(index, int) else index
        if isinstance(span, range) and span.step == 1:
            if len(span) == self.shape[axis]:
                return matrix
            if axis == 0:
                return _core.sparse_slice_rows(matrix, span.start, len(span))
        return _core.sparse_take(matrix, axis, self._positions(index).reshape(-1))

    def __getitem__(self, key: Any) -> Any:
        """Blocks are sparse. Single rows, columns and lists of elements are dense vectors."""
        rows, columns = self._indices(key)
        if isinstance(rows, int) and isinstance(columns, int):
            return _core.sparse_elements(self._matrix, *self._paired_positions(rows, columns))[0]
        if not _is_outer(rows, columns):
            found = _core.sparse_elements(self._matrix, *self._paired_positions(rows, columns))
            if found.ndim == 2:
                return type(self)(found)
            return found[None] if self._keeps_axes else found
        block = self._taken(self._taken(self._matrix, 0, rows), 1, columns)
        if self._keeps_axes or not (isinstance(rows, int) or isinstance(columns, int)):
            return self._like(block)
        return Line.of(block.to_dense().reshape(-1))

    def __setitem__(self, key: Any, value: Any) -> None:
        """Each assignment makes the matrix anew, so set many elements at once."""
        rows, columns = self._indices(key)
        value = self._as_operand(value)
        if not _is_outer(rows, columns):
            dense = value.toarray() if isinstance(value, SparseBase) else value
            pairs = self._paired_positions(rows, columns)
            self._matrix = _core.sparse_with_elements(self._matrix, *pairs, dense)
            return
        down, across = (self._positions(index).reshape(-1) for index in (rows, columns))
        shape = down.size, across.size
        if isinstance(value, SparseBase):
            block = value._matrix
        elif value.ndim == 0 and value == 0:
            block = type(self)(shape, dtype=self.dtype, device=self.device)._matrix
        else:
            column = isinstance(columns, int) and value.ndim == 1
            block = _core.SparseMatrix.from_dense(
                _core.broadcast_to(value[:, None] if column else value, shape)
            )
        self._matrix = _core.sparse_with_block(self._matrix, down, across, block)

    def setdiag(self, values: Any, k: int = 0) -> None:
        """As in SciPy, values past the diagonal's end are ignored, and too few set its start."""
        k = limit_of(k)
        length = min(self.shape[0] + min(k, 0), self.shape[1] - max(k, 0))
        given = asarray(values, device=self.device)
        if (k and length <= 0) or given.ndim > 1:
            raise ValueError(f"setdiag: {self.shape} has no diagonal {k} of shape {given.shape}")
        if given.ndim:
            given = given[:length]
        steps = arange(given.size if given.ndim else length, device=self.device)
        self._matrix = _core.sparse_with_elements(
            self._matrix, steps + max(-k, 0), steps + max(k, 0), given
        )

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(self.shape[0]))

    def getrow(self, i: int) -> Any:
        return self[[i], :]

    def getcol(self, j: int) -> Any:
        return self[:, [j]]
