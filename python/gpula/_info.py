"""What the Array API standard lets libraries ask of this namespace."""

from __future__ import annotations

from typing import Any

import numpy as np

from gpula import _core
from gpula._arguments import device_of
from gpula._typing import DTYPES, DeviceLike, DType

__all__ = ["__array_api_version__", "__array_namespace_info__"]

__array_api_version__ = "2025.12"


class NamespaceInfo:
    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> _core.Device:
        return _core.current_device()

    def devices(self) -> tuple[_core.Device, ...]:
        return tuple(device for device in _core.devices() if device.available)

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, DType]:
        has_double = device_of(device).has_double
        return {
            "real floating": np.dtype("float64" if has_double else "float32"),
            "complex floating": np.dtype("complex128" if has_double else "complex64"),
            "integral": np.dtype("int64"),
            "indexing": np.dtype("int64"),
        }

    def dtypes(
        self, *, device: DeviceLike = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        lacking = () if device_of(device).has_double else ("float64", "complex128")
        return {
            dtype.name: dtype
            for dtype in DTYPES
            if dtype.name not in lacking and (kind is None or np.isdtype(dtype, kind))
        }


def __array_namespace_info__() -> NamespaceInfo:
    """The namespace's devices, types and capabilities."""
    return NamespaceInfo()
