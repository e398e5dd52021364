"""Warm, synchronised, checked timings."""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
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


Timed = tuple[Callable[[], Any], Callable[[Any], None]]


def seconds_of(work: Callable[[], Any], wait: Callable[[Any], None]) -> float:
    start = time.perf_counter()
    result = work()
    wait(result)
    return time.perf_counter() - start


def medians_in_turn(*sides: Timed) -> list[float]:
    """Of 3 to 25 runs, each waited for. Taking turns shares out a hot GPU's lower clock."""
    rounds: list[list[float]] = []
    while len(rounds) < 3 or (len(rounds) < 25 and sum(map(sum, rounds)) < 0.3):
        rounds.append([settled_seconds(side) for side in sides])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def settled_seconds(side: Timed) -> float:
    """A GPU takes a moment to switch between two libraries, so a short run is repeated."""
    seconds = seconds_of(*side)
    return seconds if seconds > 0.1 else seconds_of(*side)


def median_seconds(work: Callable[[], Any], wait: Callable[[Any], None]) -> float:
    return medians_in_turn((work, wait))[0]


def on_host(x: Any) -> Any:
    return x.get() if hasattr(x, "get") else np.asarray(x)


def require_close(ours: Any, theirs: Any, tolerance: float = 1e-11) -> None:
    """Compares about a million evenly spread elements, relative to the largest."""
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    step = ours.size // 10**6 | 1
    a, b = (on_host(x.reshape(-1)[::step]) for x in (ours, theirs))
    tolerance = 1e-4 if a.dtype == np.float32 else tolerance
    np.testing.assert_allclose(a, b, rtol=0, atol=tolerance * abs(b).max())


def random_pair(shape: Any, dtype: str = "float64", seed: int = 0) -> tuple[Any, Any]:
    """The same normal numbers for gpula and for the peer."""
    ours = gpula.random.default_rng(seed).standard_normal(shape, dtype)
    return ours, PEER.asarray(ours.to_numpy())


def compare(
    work: str,
    function: Callable[..., Any],
    *pairs: tuple[Any, Any],
    outcome: Callable[[Any], Any] = lambda result: result,
    tolerance: float = 1e-11,
    **rates: float,
) -> Row:
    """Times `function(namespace, *arrays)` on both sides, whose `outcome`s must agree."""
    ours = partial(function, gpula, *(pair[0] for pair in pairs))
    theirs = partial(function, PEER, *(pair[1] for pair in pairs))
    require_close(outcome(ours()), outcome(theirs()), tolerance)
    seconds, peer_seconds = medians_in_turn((ours, wait_for_gpula), (theirs, wait_for_peer))
    return Row(work, seconds, PEER.__name__, peer_seconds, **rates)
