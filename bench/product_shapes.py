"""Times products of many shapes: python bench/product_shapes.py [KIND ...].

The peer is the faster of CuPy and PyTorch, or NumPy on a CPU device. Each library draws its own
normal numbers, and its result must pass Freivalds's test. A time is the best of a few warm calls,
each waited for, or the best mean in a loop that is waited for at its end.
"""

import argparse
import math
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from libraries import GPU_PEERS, Library, Shape, gpula_library, peers_among
from timing import ON_GPU

import gpula

REALS = ("float64", "float32")


@dataclass
class Case:
    # "A B", "A'B", "A'A" or "A'WA".
    form: str
    a: Shape
    b: Shape | None
    dtype: str

    def __str__(self) -> str:
        shapes = (" x ".join(map(str, shape)) for shape in (self.a, self.b) if shape)
        return f"{self.dtype} {self.form}, {' by '.join(shapes)}"


def skinny() -> Iterator[Case]:
    for dtype in REALS:
        for shape in [(3_000_000, 5), (1_000_000, 20), (500_000, 50), (100_000, 300)]:
            yield Case("A'A", shape, None, dtype)
        for n, p, q in [(10**6, 20, 3), (200_000, 100, 10), (30_000, 1000, 5), (5000, 5000, 20)]:
            yield Case("A B", (n, p), (p, q), dtype)
            yield Case("A'B", (n, p), (n, q), dtype)
        for n, p, q in [(5000, 5, 5000), (4000, 50, 3000), (300_000, 10, 100)]:
            yield Case("A B", (n, p), (p, q), dtype)


def stacked() -> Iterator[Case]:
    counts = {3: 500_000, 8: 100_000, 20: 20_000, 32: 10_000, 64: 2000, 100: 500, 300: 50}
    for dtype in REALS:
        for n, count in counts.items():
            yield Case("A B", (count, n, n), (count, n, n), dtype)


def complex_squares() -> Iterator[Case]:
    for dtype in ("complex128", "complex64"):
        for n in (100, 500, 1000, 2048, 4096):
            yield Case("A B", (n, n), (n, n), dtype)
        yield Case("A B", (10_000, 16, 16), (10_000, 16, 16), dtype)


def small() -> Iterator[Case]:
    squares = [(n, n, n) for n in (4, 30, 100, 300, 700)]
    for dtype in REALS:
        for m, k, n in [(256, 784, 128), (2000, 50, 10), *squares]:
            yield Case("A B", (m, k), (k, n), dtype)
        yield Case("A'A", (5000, 20), None, dtype)
        yield Case("A'B", (256, 784), (256, 128), dtype)


def weighted() -> Iterator[Case]:
    for dtype in REALS:
        for shape in [(5000, 20), (1_000_000, 20), (200_000, 100), (50_000, 1000)]:
            yield Case("A'WA", shape, None, dtype)


def large_floats() -> Iterator[Case]:
    for n in (1024, 1500, 2048, 4096, 8192):
        yield Case("A B", (n, n), (n, n), "float32")


KINDS = {
    "skinny": skinny,
    "stacked": stacked,
    "complex": complex_squares,
    "small": small,
    "weighted": weighted,
    "float": large_floats,
}


class Trial:
    """One library's calls on one case. The first call's result is checked."""

    def __init__(self, library: Library, case: Case) -> None:
        self._library, self._dtype = library, case.dtype
        a = self._normal(case.a)
        self._left = a if case.form == "A B" else a.swapaxes(-1, -2)
        self._right = self._normal(case.b) if case.b else a
        self._weights = self._normal((case.a[0], 1)) if case.form == "A'WA" else None
        library.wait(a)
        start = time.perf_counter()
        result = self._call()
        library.wait(result)
        self.first_seconds = time.perf_counter() - start
        v = self._normal((result.shape[-1], 1))
        terms = self._right @ v if self._weights is None else self._right @ v * self._weights
        expected = self._left @ terms
        error = float(abs(result @ v - expected).max() / abs(expected).max())
        if not error < (1e-4 if case.dtype in ("float32", "complex64") else 1e-12):
            raise ArithmeticError(f"{library.name} errs by {error:.2g} on {case}")

    def _normal(self, shape: Shape) -> Any:
        real = {"complex128": "float64", "complex64": "float32"}.get(self._dtype, self._dtype)
        x = self._library.normal(shape, real)
        return x if real == self._dtype else x + 1j * self._library.normal(shape, real)

    def _call(self) -> Any:
        return self._left @ (self._right if self._weights is None else self._right * self._weights)

    def _mean_seconds(self, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            result = self._call()
        self._library.wait(result)
        return (time.perf_counter() - start) / calls

    def times(self) -> tuple[float, float]:
        """Of a call that is waited for, and of one in a loop."""
        alone = min(self._mean_seconds(1) for _ in range(3))
        calls = min(50, math.ceil(0.001 / alone))
        alone = min(alone, *(self._mean_seconds(1) for _ in range(calls)))
        return alone, min(self._mean_seconds(calls) for _ in range(3)) if calls > 1 else alone


def scaled_down(shape: Shape | None) -> Any:
    return shape and tuple(extent if extent <= 100 else extent // 10 for extent in shape)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=f"any of: {', '.join(KINDS)}")
    kinds = parser.parse_args().kinds or list(KINDS)
    if unknown := set(kinds) - set(KINDS):
        parser.error(f"no kind is called {', '.join(unknown)}")
    peers = peers_among(list(GPU_PEERS))
    libraries = [gpula_library(), *peers]
    print(f"{gpula.current_device().name}, beside {' and '.join(peer.name for peer in peers)}\n")
    print("| work | first call, ms | waited for, us | ratio | in a loop, us | ratio |")
    print("|---|---|---|---|---|---|")
    for kind in kinds:
        ratios = []
        for case in KINDS[kind]():
            if not ON_GPU:
                case.a, case.b = scaled_down(case.a), scaled_down(case.b)
            trials = [Trial(library, case) for library in libraries]
            ours, *theirs = (trial.times() for trial in trials)
            ratios.append([min(times[i] for times in theirs) / ours[i] for i in (0, 1)])
            cells = (f"{ours[i] * 1e6:.1f} | {ratios[-1][i]:.2f}" for i in (0, 1))
            print(
                f"| {case} | {trials[0].first_seconds * 1e3:.1f} | {' | '.join(cells)} |",
                flush=True,
            )
        cells = (
            f"{min(each):.2f}, {statistics.median(each):.2f}" for each in zip(*ratios, strict=True)
        )
        print(f"| **{kind}**: least and median | | | {' | | '.join(cells)} |")


if __name__ == "__main__":
    main()
