"""The sparse classes, by SciPy's names."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from gpula import _core
from gpula._host import warn
from gpula.sparse._arithmetic import Arithmetic
from gpula.sparse._base import read_only
from gpula.sparse._subscripts import Subscripts
from gpula.sparse._summaries import Summaries


class _Sparse(Arithmetic, Subscripts, Summaries):
    __slots__ = ()

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__:
            cls._classes[cls.format, cls._keeps_axes] = cls
            cls.__module__ = "gpula.sparse"

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        if type(self) is not csr_array:
            return restore_format, (csr_array(self), self.format, self._keeps_axes)
        parts = self._matrix.values, self._matrix.columns, self._matrix.starts
        return restore_sparse, (self.shape, *map(_core.store, parts))


class csr_array(_Sparse):
    """A sparse matrix in compressed rows on a device.

    It is made as SciPy's is: from a SciPy matrix of any format, a dense matrix, `(rows, columns)`,
    `(data, (row, col))` or `(data, indices, indptr)`. Repeated entries are summed.
    """

    __slots__ = ()


class csc_array(_Sparse):
    """As `csr_array`, but its `data`, `indices` and `indptr` go by columns."""

    __slots__ = ()
    format = "csc"


class coo_array(_Sparse):
    """As `csr_array`, with the `row` and `col` of each entry."""

    __slots__ = ()
    format = "coo"

    @property
    def row(self) -> NDArray[Any]:
        return read_only(_core.rows_of_entries(self._matrix).astype("int32"))

    @property
    def col(self) -> NDArray[Any]:
        return self.indices

    @property
    def coords(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.row, self.col


class csr_matrix(csr_array):
    """As in SciPy, `*` and `**` are matrix products, and rows and sums keep two axes."""

    __slots__ = ()
    _keeps_axes = True


class csc_matrix(csc_array):
    """See `csr_matrix`."""

    __slots__ = ()
    _keeps_axes = True


class coo_matrix(coo_array):
    """See `csr_matrix`."""

    __slots__ = ()
    _keeps_axes = True


def restore_sparse(shape: tuple[int, int], values: bytes, columns: bytes, starts: bytes) -> Any:
    """The matrix on the current device, or in SciPy if there is none that can hold it whole."""
    parts = tuple(map(_core.open_stored, (values, columns, starts)))
    try:
        return csr_array(parts, shape, parts[0].dtype)
    except (_core.DeviceError, MemoryError, TypeError) as error:
        warn(f"a stored sparse device matrix was opened as a SciPy array: {error}")
        return importlib.import_module("scipy.sparse").csr_array(parts, shape)


def restore_format(matrix: Any, format: str, keeps_axes: bool) -> Any:
    if isinstance(matrix, csr_array):
        return matrix._classes[format, keeps_axes](matrix)
    name = f"{format}_matrix" if keeps_axes else f"{format}_array"
    return getattr(importlib.import_module("scipy.sparse"), name)(matrix)


# Stored files find them there.
restore_sparse.__module__ = restore_format.__module__ = "gpula._storage"
