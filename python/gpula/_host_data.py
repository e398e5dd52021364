"""Brings data as users hold it into the form that can be uploaded."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpula import _core
from gpula._typing import DType


def _frame_values(frame: Any) -> NDArray[Any]:
    """pandas makes a frame of mixed or nullable columns an object array; numbers deserve better."""
    columns = [np.asarray(frame.iloc[:, j]) for j in range(frame.shape[1])]
    for name, column, dtype in zip(frame.columns, columns, frame.dtypes, strict=True):
        if column.dtype.kind not in "biufc" or dtype.name == "category":
            raise TypeError(
                f"asarray: column {name!r} holds {dtype} data, not numbers. "
                "Leave it out, for example with select_dtypes('number')."
            )
    return np.stack(columns).T if columns else np.empty(frame.shape)


def host_numbers(data: Any, dtype: DType | None) -> NDArray[Any]:
    """A NumPy array in any layout. What would lose its meaning on the way is refused."""
    if isinstance(data, np.ma.MaskedArray):
        raise TypeError(
            "asarray: a masked array would lose its mask. Use data.filled(numpy.nan) or "
            "data.compressed()."
        )
    if hasattr(type(data), "nnz"):
        raise TypeError(
            "asarray: a sparse matrix is not made dense unasked. Call its toarray(), or use "
            "gpula.sparse.csr_array."
        )
    if hasattr(data, "columns") and hasattr(data, "iloc"):
        data = _frame_values(data)
        if dtype is not None and dtype.kind in "iu" and not np.isfinite(data).all():
            raise ValueError(
                f"asarray: the frame has missing or infinite values, which {dtype} cannot hold. "
                "Use a floating type, or fillna()."
            )
    if isinstance(data, np.ndarray) and data.dtype.kind not in "biufc":
        _core.checked_dtype(data.dtype)
    if isinstance(data, (list, tuple)) and data and isinstance(data[0], np.ma.MaskedArray):
        host_numbers(data[0], dtype)
    return np.asarray(data, dtype=dtype)


def contiguous_host_array(data: Any, dtype: DType | None) -> NDArray[Any]:
    """A contiguous, aligned array in this machine's byte order, copied only if need be."""
    host = host_numbers(data, dtype)
    native = _core.checked_dtype(host.dtype)
    return np.require(host, native, ["F" if host.flags.f_contiguous else "C", "A"])
