"""Unpickling. Stored files name this module and function, so neither may move."""

from __future__ import annotations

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
