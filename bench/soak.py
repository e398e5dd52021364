"""Memory over 100,000 mixed operations, and the cost of ten times the data."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from pickle import dumps, loads
from typing import Any

import numpy as np
from timing import ON_GPU, median_seconds, wait_for_gpula

import gpula

OPERATIONS = 100_000
STEPS: list[Callable[[Any], Any]] = [
    lambda x: gpula.exp(-x * x) + 1,
    lambda x: x.T @ x,
    lambda x: x - x.mean(0),
    lambda x: x[x > 0],
    lambda x: gpula.sort(x[:, 0]),
    lambda x: gpula.cumsum(x, axis=0),
    lambda x: gpula.asarray(x.to_numpy()),
    lambda x: loads(dumps(x)),
    lambda x: gpula.linalg.qr(x, mode="r"),
    lambda x: gpula.sparse.csr_array(x) @ x[0],
]


def host_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def soak() -> None:
    random = np.random.default_rng(0)
    for done in range(1, OPERATIONS + 1):
        if done % len(STEPS) == 1:
            x = gpula.asarray(random.standard_normal((random.integers(20, 200), 8)))
        gpula.synchronize(STEPS[done % len(STEPS)](x))
        if done % (OPERATIONS // 5) == 0:
            stats = gpula.stats()
            print(
                f"{done} operations: host {host_megabytes():.1f} MB,",
                f"pool {(stats['bytes_in_use'] + stats['bytes_cached']) / 1e6:.2f} MB,",
                f"{stats['kernels_compiled']} programs",
            )


def all_steps(x: Any) -> None:
    for step in STEPS:
        gpula.synchronize(step(x))


def growth() -> None:
    for rows in (100_000, 1_000_000) if ON_GPU else (2_000, 20_000):
        x = gpula.random.default_rng(0).standard_normal((rows, 32))
        gpula.release_cached_memory()
        seconds = median_seconds(partial(all_steps, x), wait_for_gpula)
        print(f"{rows} x 32: {seconds:.3f} s, peak {gpula.stats()['bytes_peak'] / 1e6:.0f} MB")


if __name__ == "__main__":
    print(gpula.current_device())
    soak()
    growth()
