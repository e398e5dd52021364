"""Unpickling. Stored files name this module and its functions, so none may move."""

from __future__ import annotations

import importlib
from typing import Any

from numpy.typing import NDArray

import gpula
from gpula import _core
from gpula._host import warn


def restore_array(stored: bytes) -> gpula.Array | NDArray[Any]:
    """The array on the current device, or in NumPy if there is none that can hold it whole."""
    host = _core.open_stored(stored)
    try:
        return gpula.asarray(host, host.dtype)
    except (_core.DeviceError, MemoryError, TypeError) as error:
        warn(f"a stored device array was opened as a NumPy array: {error}")
        return host


def restore_sparse(shape: tuple[int, int], values: bytes, columns: bytes, starts: bytes) -> Any:
    """Likewise, with SciPy in place of NumPy."""
    parts = tuple(map(_core.open_stored, (values, columns, starts)))
    try:
        return gpula.sparse.csr_array(parts, shape, parts[0].dtype)
    except (_core.DeviceError, MemoryError, TypeError) as error:
        warn(f"a stored sparse device matrix was opened as a SciPy array: {error}")
        return importlib.import_module("scipy.sparse").csr_array(parts, shape)
