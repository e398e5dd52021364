"""Warm, synchronised, checked timings."""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import gpula

ON_GPU = gpula.current_device().type == "gpu"
PEER: Any = importlib.import_module(
    "cupy" if ON_GPU and importlib.util.find_spec("cupy") else "numpy"
)


@dataclass
class Row:
    work: str
    seconds: float
    peer: str
    peer_seconds: float
    flop: float = 0
    bytes: float = 0

    def _cell(self, seconds: float) -> str:
        time = f"{seconds * 1e3:.3g} ms" if seconds >= 1e-4 else f"{seconds * 1e6:.3g} us"
        if self.flop:
            return f"{time} ({self.flop / seconds / 1e12:.3g} TFLOP/s)"
        return f"{time} ({self.bytes / seconds / 1e9:.4g} GB/s)" if self.bytes else time

    def __str__(self) -> str:
        cells = self.work, self._cell(self.seconds), self.peer, self._cell(self.peer_seconds)
        return f"| {' | '.join(cells)} | {self.peer_seconds / self.seconds:.2f} |"


def wait_for_peer(result: Any) -> None:
    if PEER is not np:
        PEER.cuda.Device().synchronize()


def wait_for_gpula(result: Any) -> None:
    gpula.synchronize()


def median_seconds(work: Callable[[], Any], wait: Callable[[Any], None]) -> float:
    """Of up to 25 runs, after one to warm up. Each run is waited for."""
    wait(work())
    times: list[float] = []
    while len(times) < 3 or (len(times) < 25 and sum(times) < 0.15):
        start = time.perf_counter()
        result = work()
        wait(result)
        times.append(time.perf_counter() - start)
        del result
    return statistics.median(times)


def on_host(x: Any) -> Any:
    return x.get() if hasattr(x, "get") else np.asarray(x)


def require_close(ours: Any, theirs: Any) -> None:
    """Compares about a million evenly spread elements, relative to the largest."""
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    step = ours.size // 10**6 | 1
    a, b = (on_host(x.reshape(-1)[::step]) for x in (ours, theirs))
    tolerance = 1e-4 if a.dtype == np.float32 else 1e-11
    np.testing.assert_allclose(a, b, rtol=0, atol=tolerance * abs(b).max())


def random_pair(shape: Any, dtype: str = "float64", seed: int = 0) -> tuple[Any, Any]:
    """The same normal numbers for gpula and for the peer."""
    ours = gpula.random.default_rng(seed).standard_normal(shape, dtype)
    return ours, PEER.asarray(ours.to_numpy())


def compare(
    work: str, function: Callable[..., Any], *pairs: tuple[Any, Any], **rates: float
) -> Row:
    """Times `function(namespace, *arrays)` on both sides."""
    ours, theirs = ([pair[side] for pair in pairs] for side in (0, 1))
    require_close(function(gpula, *ours), function(PEER, *theirs))
    return Row(
        work,
        median_seconds(lambda: function(gpula, *ours), wait_for_gpula),
        PEER.__name__,
        median_seconds(lambda: function(PEER, *theirs), wait_for_peer),
        **rates,
    )
