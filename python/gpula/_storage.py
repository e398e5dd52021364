"""Unpickling. Stored files name this module and its functions, so none may move."""

from __future__ import annotations

import functools
import sys
from typing import Any

from numpy.typing import NDArray

from gpula import _core
from gpula._array import Array
from gpula._conversion import asarray
from gpula._host import warn
from gpula.sparse._matrix import restore_format as restore_format
from gpula.sparse._matrix import restore_sparse as restore_sparse


def _moved(homes: tuple[str, ...], name: str) -> Any:
    if not name.startswith("_"):
        for module in homes:
            if name in vars(sys.modules[module]):
                return vars(sys.modules[module])[name]
    raise AttributeError(name)


def forward_moved_names() -> None:
    """Stored files name functions and classes by the modules that held them then."""
    sys.modules["gpula.sparse._solvers"] = sys.modules["gpula.sparse.linalg"]
    for homes, modules in (
        (("gpula", "gpula._sorting"), ("_creation", "_manipulation", "_searching", "_statistics")),
        (("gpula.linalg",), ("linalg._decompositions", "linalg._solvers")),
    ):
        for module in modules:
            vars(sys.modules[f"gpula.{module}"])["__getattr__"] = functools.partial(_moved, homes)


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
