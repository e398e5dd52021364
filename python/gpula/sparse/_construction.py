"""Turns the forms that SciPy's constructor takes into the core's matrix."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gpula._arguments import integers_of
from gpula._conversion import asarray
from gpula._core import SparseMatrix
from gpula._creation import array
from gpula._host_data import host_numbers
from gpula._typing import DeviceLike, ShapeLike


def is_scipy_sparse(value: object) -> bool:
    return hasattr(value, "tocoo") and not hasattr(value, "to_scipy")


def _indices(given: Any) -> NDArray[np.int64]:
    host = host_numbers(given, None)
    if host.ndim != 1 or (host.size and host.dtype.kind not in "iu"):
        raise TypeError(
            f"csr_array: indices must be integer vectors, not {host.dtype} of shape {host.shape}"
        )
    if host.dtype.kind == "u" and host.max(initial=0) >= 2**63:
        raise ValueError(f"csr_array: the index {host.max()} is out of range")
    return np.require(host, np.int64, ["C", "A"])


def _extent_of(indices: NDArray[np.int64]) -> int:
    return int(indices.max(initial=-1)) + 1


def _from_parts(
    parts: tuple[Any, ...], shape: list[int] | None, dtype: DTypeLike | None, device: DeviceLike
) -> SparseMatrix:
    SparseMatrix.require_indexable(shape or [0, 0], len(parts[0]))
    values = array(parts[0], dtype, device=device)
    if len(parts) == 2 and np.ndim(parts[1][0]) == 1 and len(parts[1]) == 2:
        rows, columns = map(_indices, parts[1])
        shape = shape or [_extent_of(rows), _extent_of(columns)]
        return SparseMatrix.from_entries(integers_of(shape), rows, columns, values)
    if len(parts) != 3:
        raise ValueError(
            "csr_array: a tuple must be (rows, columns), (data, (row, col)) or "
            "(data, indices, indptr)"
        )
    columns, starts = map(_indices, parts[1:])
    shape = shape or [len(starts) - 1, _extent_of(columns)]
    return SparseMatrix.from_rows(integers_of(shape), starts, columns, values)


def core_matrix_of(
    given: Any, shape: ShapeLike | None, dtype: DTypeLike | None, device: DeviceLike
) -> SparseMatrix:
    wanted = None if shape is None else integers_of(shape)
    if is_scipy_sparse(given):
        SparseMatrix.require_indexable(given.shape, 0)
        if given.format == "csr":
            used = slice(given.indptr[-1])
            parts: tuple[Any, ...] = given.data[used], given.indices[used], given.indptr
        else:
            entries = given.tocoo()
            parts = entries.data, (entries.row, entries.col)
        return _from_parts(parts, list(given.shape), dtype, device)
    if not isinstance(given, tuple) or not given:
        return SparseMatrix.from_dense(asarray(given, dtype, device=device))
    if all(isinstance(each, (int, np.integer)) for each in given):
        return _from_parts(([], ([], [])), integers_of(given), dtype, device)
    return _from_parts(given, wanted, dtype, device)
