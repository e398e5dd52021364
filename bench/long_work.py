"""How long work is cut, and how soon Ctrl-C stops it: python bench/long_work.py [SECONDS].

Each job grows until it takes SECONDS. The longest launch is seen from outside, as the longest time
for which the count of launches stands still. `stats` waits for a whole reduction, so for that job
only the time after Ctrl-C tells how it is cut.
"""

import itertools
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import gpula

RANDOM = gpula.random.default_rng(0)


def product(work: float) -> Callable[[], Any]:
    a = RANDOM.standard_normal((round(300 * work ** (1 / 3)),) * 2)
    return lambda: a @ a


def deep_cross_product(work: float) -> Callable[[], Any]:
    a = RANDOM.standard_normal((round(10_000 * work ** (1 / 3)), round(70 * work ** (1 / 3))))
    return lambda: a.T @ a


def distances(work: float) -> Callable[[], Any]:
    a = RANDOM.standard_normal((round(200 * work ** (1 / 3)),) * 2)
    return lambda: gpula.cdist(a, a)


def reduction(work: float) -> Callable[[], Any]:
    a = RANDOM.standard_normal(round(1000 * work**0.5))
    return lambda: gpula.broadcast_to(a, (a.size, a.size)).sum()


def watched(job: Callable[[], Any]) -> tuple[float, int, float]:
    """The job's time, its launches, and the longest time between two."""
    changes, running = [time.perf_counter()], True
    first = gpula.stats()["kernels_launched"]

    def watch() -> None:
        seen = first
        while running:
            if (now := gpula.stats()["kernels_launched"]) != seen:
                seen = now
                changes.append(time.perf_counter())
            time.sleep(0.005)

    watcher = threading.Thread(target=watch)
    watcher.start()
    gpula.synchronize(job())
    running = False
    watcher.join()
    changes.append(time.perf_counter())
    longest = max(b - a for a, b in itertools.pairwise(changes))
    return changes[-1] - changes[0], gpula.stats()["kernels_launched"] - first, longest


def seconds_to_stop(job: Callable[[], Any], after: float) -> float:
    start = time.perf_counter()
    threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        while True:
            gpula.synchronize(job())
    except KeyboardInterrupt:
        assert gpula.ones(3).sum() == 3
    return time.perf_counter() - start - after


def main(wanted: float) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assert gpula.ones(3).sum() == 3
    for make in (product, deep_cross_product, distances, reduction):
        work, seconds = 1.0, 0.0
        while seconds < wanted:
            work *= min(8, 1.5 * wanted / max(seconds, 1e-3))
            job = make(work)
            gpula.synchronize(job())  # A new size may need a kernel to be built.
            seconds, launches, longest = watched(job)
        print(
            f"{make.__name__}: {seconds:.1f} s in {launches} launches of at most {longest:.2f} s;",
            f"the next result comes {seconds_to_stop(job, seconds / 3):.2f} s after Ctrl-C",
            flush=True,
        )


if __name__ == "__main__":
    print(gpula.current_device())
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 2)
