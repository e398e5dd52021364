"""Waiting, counters, memory limits and tuning."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import device_of
from gpula._array import Array
from gpula._typing import DeviceLike

__all__ = [
    "memory_limit", "product_tier", "release_cached_memory", "set_memory_limit", "stats",
    "synchronize", "tune", "warm_up",
]  # fmt: skip

_COUNTERS = (
    "bytes_in_use", "bytes_cached", "bytes_peak", "bytes_uploaded", "bytes_downloaded",
    "kernels_launched", "kernels_compiled",
)  # fmt: skip
_TUNING_FIELDS = ("dtype", "kernel", "candidates_tried", "gflops_before", "gflops_after")


def synchronize(*arrays: Array) -> None:
    """Computes the arrays (with none, every pending result) and waits for the device."""
    if arrays:
        _core.synchronize(arrays)
    else:
        _core.synchronize_all()


def stats(device: DeviceLike = None) -> dict[str, int]:
    """A device's counters of memory, transfers and kernels."""
    counters = _core.counters(device_of(device))
    return {name: getattr(counters, name) for name in _COUNTERS}


def memory_limit(device: DeviceLike = None) -> int:
    """The most bytes that gpula may hold on a device."""
    return _core.memory_limit(device_of(device))


def set_memory_limit(limit: float, device: DeviceLike = None) -> None:
    """Caps the bytes that gpula may hold on a device."""
    _core.set_memory_limit(device_of(device), int(min(limit, 2**62)))


def release_cached_memory(device: DeviceLike = None) -> None:
    """Gives unused buffers back to the driver for other programs, and restarts `bytes_peak`."""
    _core.release_cached_memory(device_of(device))


def product_tier(dtype: DTypeLike, device: DeviceLike = None) -> str:
    """The kernel family that serves large products: "ozaki", "tensor", "portable" or "viennacl"."""
    return _core.product_tier(device_of(device), dtype)


def tune(device: DeviceLike = None, *, seconds: float = 60) -> list[dict[str, Any]]:
    """Searches for the fastest correct product kernels, and stores them for later processes."""
    results = _core.tune(device_of(device), seconds)
    return [{name: getattr(result, name) for name in _TUNING_FIELDS} for result in results]


def warm_up(device: DeviceLike = None, *, dtypes: Sequence[DTypeLike] = ()) -> int:
    """Builds the usual kernels into the disk cache, so that later first calls are quick.

    They are those of products, factorisations, reductions and sorts, for `dtypes` or else for
    float64 and float32. Returns the number of programs that had to be built.
    """
    return _core.warm_up(device_of(device), [_core.checked_dtype(dtype) for dtype in dtypes])
