"""Times each factorisation over many sizes: python bench/sweep.py [ROUTINE ...].

The peer is the faster of CuPy and PyTorch, or NumPy on a CPU device. Each library draws its own
normal numbers, and its result must pass a residual test. A time is the best of a few warm calls,
each waited for. gpula's first call at each size, which may build kernels, is shown too.
"""

import argparse
import json
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from libraries import GPU_PEERS, Library, Shape, gpula_library, peers_among
from residuals import Residuals
from timing import ON_GPU, seconds_of

import gpula

SIZES = (16, 33, 64, 127, 200, 300, 500, 777, 1000, 1531, 2000, 3000, 4096, 6001, 8192)
STACKED_SIZES = (4, 8, 16, 23, 32, 47, 64, 100, 128)
LARGEST_ON_CPU = 1000
SLOW_SECONDS = 0.5
MOST_CALLS = 25


def general(library: Library, shape: Shape, dtype: str) -> tuple[Any, ...]:
    if dtype == "complex128":
        return (library.normal(shape, "float64") + 1j * library.normal(shape, "float64"),)
    return (library.normal(shape, dtype),)


def system(library: Library, shape: Shape, dtype: str) -> tuple[Any, ...]:
    return general(library, shape, dtype) + general(library, (*shape[:-1], 1), dtype)


def symmetric(library: Library, shape: Shape, dtype: str) -> tuple[Any, ...]:
    x = library.normal(shape, dtype)
    return (x + x.swapaxes(-1, -2),)


def positive_definite(library: Library, shape: Shape, dtype: str) -> tuple[Any, ...]:
    x = library.normal((*shape[:-1], shape[-1] + 16), dtype)
    return (x @ x.swapaxes(-1, -2),)


@dataclass
class Routine:
    function: str
    operands: Callable[[Library, Shape, str], tuple[Any, ...]]
    dtype: str = "float64"
    options: dict[str, Any] = field(default_factory=dict)
    sizes: tuple[int, ...] = SIZES
    tall: Shape | None = None
    # How many matrices of a size make a stack.
    count: Callable[[int], int] | None = None

    def shapes(self, sizes: list[int] | None) -> list[Shape]:
        if self.count:
            fewer = 1 if ON_GPU else 10
            return [(self.count(n) // fewer, n, n) for n in sizes or STACKED_SIZES]
        if sizes:
            return [(n, n) for n in sizes]
        squares: list[Shape] = [(n, n) for n in self.sizes if ON_GPU or n <= LARGEST_ON_CPU]
        return [self.tall, *squares] if self.tall and ON_GPU else squares


SPECTRAL_SIZES = tuple(sorted((*SIZES, 400)))
ROUTINES = {
    "solve": Routine("solve", system),
    "float-solve": Routine("solve", system, "float32"),
    "complex-solve": Routine("solve", system, "complex128"),
    "inv": Routine("inv", general),
    "cholesky": Routine("cholesky", positive_definite),
    "qr": Routine("qr", general, tall=(20_000, 500)),
    "eigh": Routine("eigh", symmetric, sizes=SPECTRAL_SIZES),
    "eigvalsh": Routine("eigvalsh", symmetric, sizes=SPECTRAL_SIZES),
    "svd": Routine(
        "svd", general, options={"full_matrices": False}, sizes=SPECTRAL_SIZES, tall=(50_000, 300)
    ),
    "stacked-solve": Routine("solve", system, count=lambda n: 2000),
    "stacked-cholesky": Routine("cholesky", positive_definite, count=lambda n: 1000),
    # Past 32 the peers may take the matrices one at a time.
    "stacked-eigh": Routine("eigh", symmetric, count=lambda n: 2000 if n <= 32 else 100),
}


class Trial:
    """One library's calls on one problem. The first call's result is checked."""

    def __init__(self, library: Library, routine: Routine, shape: Shape) -> None:
        operands = routine.operands(library, shape, routine.dtype)
        function = getattr(library.module.linalg, routine.function)
        self._call = partial(function, *operands, **routine.options)
        self._wait = library.wait
        library.wait(operands)
        start = time.perf_counter()
        result = self._call()
        library.wait(result)
        self.first_seconds = time.perf_counter() - start
        check = getattr(Residuals(library, routine.dtype), routine.function)
        self.residual: float = check(*operands, result)
        if not self.residual <= 30 * max(32, *shape[-2:]) * np.finfo(routine.dtype).eps:
            raise ArithmeticError(f"the residual is {self.residual:.2g}")

    def warm_times(self, budget: float, rival: float = math.inf) -> list[float]:
        """Calls until the budget is spent: just once if slow, or far slower than the rival."""
        times = [seconds_of(self._call, self._wait)]
        if times[0] > min(SLOW_SECONDS / 5, 3 * rival):
            return times
        while len(times) < 3 or (len(times) < MOST_CALLS and sum(times) < budget):
            times.append(seconds_of(self._call, self._wait))
        return times


def attempt(library: Library, row: dict[str, Any], work: Callable[[], None]) -> None:
    try:
        work()
    except Exception as error:
        row["failures"][library.name] = f"{type(error).__name__}: {error}".splitlines()[0]


class Curve:
    """The rows of one routine, by rising size."""

    def __init__(self, name: str, ours: Library, peers: list[Library], budget: float) -> None:
        self._name, self._routine = name, ROUTINES[name]
        self._ours, self._peers, self._budget = ours, peers, budget
        # The peers whose last row was so slow that a slow first call is no longer their start-up.
        self._warm: set[str] = set()

    def _time_ours(self, shape: Shape, row: dict[str, Any]) -> None:
        trial = Trial(self._ours, self._routine, shape)
        row["first_seconds"], row["residual"] = trial.first_seconds, trial.residual
        before = gpula.stats()["kernels_launched"]
        times = trial.warm_times(self._budget)
        row["launches"] = (gpula.stats()["kernels_launched"] - before) // len(times)
        row["seconds"] = min(times)

    def _time_peer(self, peer: Library, shape: Shape, times: dict[str, float]) -> None:
        trial = Trial(peer, self._routine, shape)
        if peer.name in self._warm and trial.first_seconds > SLOW_SECONDS:
            times[peer.name] = trial.first_seconds
        else:
            rival = min(times.values(), default=math.inf)
            times[peer.name] = min(trial.warm_times(self._budget, rival))

    def row(self, shape: Shape) -> dict[str, Any]:
        times: dict[str, float] = {}
        row: dict[str, Any] = {
            "routine": self._name,
            "shape": shape,
            "peers": times,
            "failures": {},
        }
        attempt(self._ours, row, partial(self._time_ours, shape, row))
        for peer in self._peers:
            attempt(peer, row, partial(self._time_peer, peer, shape, times))
        if times:
            row["peer"] = min(times, key=times.__getitem__)
            row["peer_seconds"] = times[row["peer"]]
        if times and shape[-2] == shape[-1]:
            self._warm = {name for name, seconds in times.items() if seconds > SLOW_SECONDS / 10}
            limit = max(SLOW_SECONDS / 2, 2 * row["peer_seconds"])
            self._peers = [peer for peer in self._peers if times.get(peer.name, 0) <= limit]
        return row


def line_of(row: dict[str, Any]) -> str:
    def milliseconds(seconds: float) -> str:
        return f"{seconds * 1e3:.4g}"

    cells = [row["routine"], " x ".join(map(str, row["shape"]))]
    if "seconds" in row:
        ratio = row.get("peer_seconds", math.nan) / row["seconds"]
        cells += [f"{ratio:.2f}", milliseconds(row["seconds"]), milliseconds(row["first_seconds"])]
        cells += [str(row["launches"]), f"{row['residual']:.0e}"]
    else:
        cells += [""] * 5
    others = [f"{name} {milliseconds(seconds)}" for name, seconds in row["peers"].items()]
    others += [f"{name} FAILED: {reason}" for name, reason in row["failures"].items()]
    return f"| {' | '.join(cells)} | {', '.join(others)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("routines", nargs="*", help=f"any of: {', '.join(ROUTINES)}")
    parser.add_argument("--sizes", type=int, nargs="+", help="these n alone")
    parser.add_argument("--peers", nargs="+", choices=GPU_PEERS, default=list(GPU_PEERS))
    parser.add_argument("--seconds", type=float, default=0.02, help="for a row's repeated calls")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    arguments = parser.parse_args()
    if unknown := set(arguments.routines) - set(ROUTINES):
        parser.error(f"no routine is called {', '.join(unknown)}")

    start = time.perf_counter()
    ours, peers = gpula_library(), peers_among(arguments.peers)
    device = gpula.current_device()
    versions = ", ".join(f"{peer.name} {peer.module.__version__}" for peer in peers)
    print(f"{device.name}, driver {device.driver_version}; {versions}\n")
    print("| routine | shape | ratio | ms | first call, ms | launches | residual | peers, ms |")
    print("|---" * 8 + "|", flush=True)
    rows: list[dict[str, Any]] = []
    for name in arguments.routines or ROUTINES:
        curve = Curve(name, ours, peers, arguments.seconds)
        for shape in ROUTINES[name].shapes(arguments.sizes):
            rows.append(curve.row(shape))
            print(line_of(rows[-1]), flush=True)
            if arguments.json:
                arguments.json.write_text(json.dumps(rows))
        for library in (ours, *peers):
            attempt(library, rows[-1], library.release_memory)
    print(f"\n{len(rows)} rows in {time.perf_counter() - start:.0f} s")
    return int(any(ours.name in row["failures"] for row in rows))


if __name__ == "__main__":
    sys.exit(main())
