"""Unpickling. Stored files name this module and its functions, so none may move."""

from __future__ import annotations

import sys
from typing import Any

from numpy.typing import NDArray

from gpula import _core
from gpula._array import Array
from gpula._conversion import asarray
from gpula._host import warn
from gpula.sparse._matrix import restore_format as restore_format
from gpula.sparse._matrix import restore_sparse as restore_sparse


def _moved(name: str) -> Any:
    if not name.startswith("_"):
        for module in ("gpula", "gpula._sorting"):
            if name in vars(sys.modules[module]):
                return vars(sys.modules[module])[name]
    raise AttributeError(name)


def forward_moved_names() -> None:
    """Stored files name functions and classes by the modules that held them then."""
    for module in ("_creation", "_manipulation", "_searching", "_statistics"):
        vars(sys.modules[f"gpula.{module}"])["__getattr__"] = _moved


def restore_scalar(stored: bytes) -> Any:
    return restore_array(stored)[()]


def restore_array(stored: bytes) -> Array | NDArray[Any]:
    """The array on the current device, or in NumPy if there is none that can hold it whole."""
    host = _core.open_stored(stored)
    try:
        return asarray(host, host.dtype)
    except (_core.DeviceError, MemoryError, TypeError) as error:
        warn(f"a stored device array was opened as a NumPy array: {error}")
        return host
