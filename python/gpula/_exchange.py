"""Sharing arrays with other libraries: DLPack, raw OpenCL handles, and the C interface."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gpula import _core
from gpula._array import Array
from gpula._conversion import asarray
from gpula._typing import DeviceLike

__all__ = ["OpenCLHandles", "from_dlpack", "get_include", "opencl_handles"]

_DLPACK_CPU = 1
_DLPACK_OPENCL = 4


@dataclass(frozen=True)
class OpenCLHandles:
    """A `cl_context`, `cl_command_queue` and `cl_mem`, and where in that the array starts.

    gpula keeps ownership. The buffer is the array's only while `array` is alive.
    """

    context: int
    queue: int
    buffer: int
    byte_offset: int
    array: Array


def opencl_handles(x: Array, /) -> OpenCLHandles:
    """Computes `x` and gives its handles, for PyOpenCL's `from_int_ptr` and the like.

    Work put on this queue runs in order with gpula's own. `x.strides` gives the layout.
    """
    return OpenCLHandles(
        _core.native_context(x.device),
        _core.native_queue(x.device),
        _core.native_buffer(x),
        x._handle.offset * x.itemsize,
        x,
    )


def get_include() -> str:
    """The folder of `gpula.h`, for extension modules that work on gpula's arrays."""
    return str(Path(_core.__file__).with_name("include"))


def dlpack_device(device: _core.Device) -> tuple[int, int]:
    return _DLPACK_OPENCL, _core.devices().index(device)


def to_capsule(
    x: Array,
    stream: None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> object:
    if stream is not None:
        raise BufferError("DLPack defines no stream for OpenCL, so stream must be None")
    own = dlpack_device(x.device)
    if dl_device is None or tuple(dl_device) == own:
        versioned = max_version is not None and max_version[0] >= 1
        capsule = _core.to_capsule(x.copy() if copy else x, own[1], versioned)
        return _core.mark_as_copied(capsule) if copy else capsule
    if dl_device[0] != _DLPACK_CPU or copy is False:
        raise BufferError(
            f"an array on {x.device} can be shared there, or copied to the host; "
            f"device {dl_device} with copy={copy} is neither"
        )
    return _core.mark_as_copied(x.to_numpy().__dlpack__(max_version=max_version))


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    """Takes another library's array. gpula's own memory is shared, and any other is copied."""
    kind = x.__dlpack_device__()[0]
    if kind == _DLPACK_OPENCL:
        shared = _core.from_capsule(x.__dlpack__(max_version=(1, 0)))
        if shared is not None:
            return asarray(shared, device=device, copy=copy)
    if copy is False:
        raise BufferError("from_dlpack: this array must be copied to the device, but copy is False")
    host = np.from_dlpack(x) if kind == _DLPACK_CPU else np.from_dlpack(x, device="cpu")
    return asarray(host, device=device)
