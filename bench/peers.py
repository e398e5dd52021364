"""gpula, CuPy, PyTorch and NumPy behind NumPy's names, so that one text runs on each."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Library:
    name: str
    namespace: Any
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    wait: Callable[[Any], None]
    release_memory: Callable[[], None]
    compile: Callable[[Any], Any] = lambda function: function

    def sample(self, result: Any) -> list[Any]:
        """At most about 1e5 evenly spread elements of each array of a result, on the host."""
        flat = [part.reshape(-1) for part in parts_of(result)]
        return [self.download(part[:: len(part) // 10**5 | 1]) for part in flat]


def parts_of(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def numpy_library() -> Library:
    return Library("NumPy", np, np.array, np.asarray, lambda result: None, lambda: None)


def gpula_library() -> Library:
    import gpula

    def wait(result: Any) -> None:
        gpula.synchronize(*parts_of(result))

    return Library("gpula", gpula, gpula.array, np.asarray, wait, gpula.release_cached_memory)


def cupy_library() -> Library:
    import cupy

    def wait(result: Any) -> None:
        cupy.cuda.Device().synchronize()

    release = cupy.get_default_memory_pool().free_all_blocks
    return Library("CuPy", cupy, cupy.array, cupy.asnumpy, wait, release)


def torch_library() -> Library:
    import torch
    import torch_names

    torch.set_default_dtype(torch.float64)
    return Library(
        "PyTorch",
        torch_names,
        lambda host: torch.from_numpy(host).cuda(),
        lambda tensor: tensor.cpu().numpy(),
        lambda result: torch.cuda.synchronize(),
        torch.cuda.empty_cache,
        lambda function: torch.compile(function, dynamic=False),
    )


def require_agreement(samples: Sequence[list[Any]], tolerance: float) -> None:
    """Compares each library's sample with the first's, relative to the largest element."""
    for other in samples[1:]:
        for ours, theirs in zip(samples[0], other, strict=True):
            assert np.isfinite(theirs).all()
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * abs(theirs).max())


def seconds_of(library: Library, work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    library.wait(work())
    return time.perf_counter() - start


def best_seconds(runs: Sequence[tuple[Library, Callable[[], Any]]]) -> list[float]:
    """Each side's best of 3 to 25 runs, each waited for."""
    best = []
    for run in runs:
        times = [seconds_of(*run) for _ in range(3)]
        while len(times) < 25 and sum(times) < 0.05:
            times.append(seconds_of(*run))
        best.append(min(times))
    return best
