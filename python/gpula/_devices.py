"""Listing, describing and choosing platforms and devices. Numbers count from 0."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gpula import _core
from gpula._arguments import device_of
from gpula._core import Device, DeviceError, DeviceType, Platform
from gpula._html import html_table
from gpula._typing import DeviceLike

__all__ = [
    "Device", "DeviceError", "Platform", "cpu_info", "current_device", "current_device_reason",
    "current_platform", "detectGPUs", "detect_cpus", "detect_gpus", "detect_platforms", "devices",
    "find_device", "gpu_info", "platformInfo", "platform_info", "platforms", "setPlatform",
    "set_device", "set_platform", "use_device",
]  # fmt: skip

PlatformLike = Platform | int | str


class DeviceList(list[Device]):
    def _repr_html_(self) -> str:
        return html_table(
            ["id", "name", "platform", "memory", "doubles", "usable"],
            [
                [
                    d.id,
                    d.name,
                    d.platform,
                    f"{d.memory_bytes / 2**30:.1f} GiB",
                    "yes" if d.has_double else "no",
                    d.problem or "yes",
                ]
                for d in self
            ],
        )


def _platform_of(platform: PlatformLike) -> Platform:
    if isinstance(platform, Platform):
        return platform
    if isinstance(platform, str):
        return _core.find_platform(platform)
    if not hasattr(platform, "__index__"):
        raise TypeError(
            f"platform must be a number or a selector such as 'nvidia', not {platform!r}"
        )
    return _core.platform_at(operator.index(platform), 0)


def platforms() -> list[Platform]:
    """All platforms, in the loader's order, then those that gpula adopted."""
    return _core.platforms()


def devices() -> DeviceList:
    """The devices of all platforms."""
    return DeviceList(_core.devices())


def detect_platforms() -> int:
    """The number of platforms; 0 with no loader or no driver."""
    return len(platforms())


def detect_gpus(platform: PlatformLike | None = None) -> int:
    """The number of GPUs on one platform, or on all."""
    return _core.count_devices(DeviceType.gpu, None if platform is None else _platform_of(platform))


def detect_cpus(platform: PlatformLike | None = None) -> int:
    """The number of CPU devices on one platform, or on all."""
    return _core.count_devices(DeviceType.cpu, None if platform is None else _platform_of(platform))


def platform_info(platform: PlatformLike | None = None) -> dict[str, Any]:
    """Describes a platform, by default the current one, under the same keys as in R."""
    found = current_platform() if platform is None else _platform_of(platform)
    return {
        "platformName": found.name,
        "platformVendor": found.vendor,
        "platformVersion": found.version,
        "platformExtensions": found.extensions,
    }


def _device_info(kind: DeviceType, device: DeviceLike) -> dict[str, Any]:
    found = device_of(device)
    if found.type != kind.name:
        if device is not None:
            raise ValueError(f"{kind.name}_info: {found.id} is not a {kind.name.upper()}")
        found = _core.best_device(kind, None)
    return {
        "deviceName": found.name,
        "deviceVendor": found.vendor,
        "numberOfCores": found.compute_units,
        "maxWorkGroupSize": found.max_group_size,
        "maxWorkItemDim": len(found.max_item_sizes),
        "maxWorkItemSizes": found.max_item_sizes,
        "deviceMemory": found.memory_bytes,
        "clockFreq": found.clock_mhz,
        "localMem": found.local_memory_bytes,
        "maxAllocatableMem": found.max_buffer_bytes,
        "available": "yes" if found.available else "no",
        "deviceExtensions": found.extensions,
        "double_support": found.has_double,
    }


def gpu_info(device: DeviceLike = None) -> dict[str, Any]:
    """Describes a GPU: by default the current device if it is one, else the best GPU."""
    return _device_info(DeviceType.gpu, device)


def cpu_info(device: DeviceLike = None) -> dict[str, Any]:
    """Describes a CPU device: by default the current device if it is one, else the best."""
    return _device_info(DeviceType.cpu, device)


def find_device(selector: str) -> Device:
    """The best device that matches an id, some of its fields, or a piece of a name."""
    return _core.find_device(selector)


def current_device() -> Device:
    """Where new arrays go."""
    return _core.current_device()


def current_device_reason() -> str:
    """One sentence on why the current device is the one in use."""
    return _core.current_device_reason()


def current_platform() -> Platform:
    """The platform of the current device."""
    return _core.current_platform()


def set_device(device: Device | str) -> None:
    """Sends new arrays, on all threads, to a device. Existing arrays stay where they are."""
    _core.set_device(device_of(device))


def set_platform(platform: PlatformLike) -> None:
    """Sets the best device of a platform, given by number or by selector."""
    _core.set_platform(_platform_of(platform))


@contextmanager
def use_device(device: Device | str) -> Iterator[Device]:
    """Sends new arrays to a device within a `with` block, on this thread alone."""
    chosen = device_of(device)
    earlier = _core.override_device(chosen)
    try:
        yield chosen
    finally:
        _core.override_device(earlier)


detectGPUs = detect_gpus
platformInfo = platform_info
setPlatform = set_platform
