"""gpula and its peers behind the few calls in which they differ."""

import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from timing import ON_GPU, wait_for_gpula

import gpula

Shape = tuple[int, ...]


@dataclass
class Library:
    module: Any
    normal: Callable[[Shape, str], Any]
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    wait: Callable[[Any], None]
    release_memory: Callable[[], Any]

    @property
    def name(self) -> str:
        return str(self.module.__name__)


def gpula_library() -> Library:
    normal = gpula.random.default_rng(0).standard_normal
    return Library(
        gpula, normal, gpula.asarray, np.asarray, wait_for_gpula, gpula.release_cached_memory
    )


def numpy_library() -> Library:
    random: Any = np.random.default_rng(0)
    return Library(np, random.standard_normal, np.asarray, np.asarray, lambda _: None, lambda: None)


def cupy_library(cupy: Any) -> Library:
    cupy.random.seed(0)
    return Library(
        cupy,
        lambda shape, dtype: cupy.random.standard_normal(shape, dtype=dtype),
        cupy.asarray,
        cupy.asnumpy,
        lambda _: cupy.cuda.Device().synchronize(),
        cupy.get_default_memory_pool().free_all_blocks,
    )


def torch_library(torch: Any) -> Library:
    torch.manual_seed(0)
    return Library(
        torch,
        lambda shape, dtype: torch.randn(shape, dtype=getattr(torch, dtype), device="cuda"),
        lambda x: torch.as_tensor(x, device="cuda"),
        lambda x: x.cpu().numpy(),
        lambda _: torch.cuda.synchronize(),
        torch.cuda.empty_cache,
    )


GPU_PEERS = {"cupy": cupy_library, "torch": torch_library}


def peers_among(names: list[str]) -> list[Library]:
    """Those that are installed, or else NumPy, which is also the peer of a CPU device."""
    installed = [name for name in names if ON_GPU and importlib.util.find_spec(name)]
    return [GPU_PEERS[name](importlib.import_module(name)) for name in installed] or [
        numpy_library()
    ]
