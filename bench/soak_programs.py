"""Memory and the cache folder over many expressions: python bench/soak_programs.py [COUNT].

It takes as long as about 1,000 builds do. PoCL before 4.0 keeps the mappings of programs that it
has released, which the bound on them allows for.
"""

import itertools
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import gpula

MOST_CACHE_BYTES = 128 * 2**20
MOST_GROWTH_BYTES = 500e6
MOST_MAPPINGS = 10_000
STEPS = ["add", "subtract", "multiply", "maximum", "minimum"]


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def mappings() -> int:
    return len(Path("/proc/self/maps").read_text().splitlines())


def main(count: int, cache: Path) -> None:
    host = np.arange(4, dtype="float32")
    x = gpula.asarray(host)
    gpula.synchronize(-x)
    first_bytes, first_mappings = resident_bytes(), mappings()
    for done, names in zip(range(1, count + 1), itertools.product(STEPS, repeat=7), strict=False):
        ours, theirs = x, host
        for name in names:
            ours, theirs = getattr(gpula, name)(ours, 2), getattr(np, name)(theirs, 2)
        np.testing.assert_array_equal(ours.to_numpy(), theirs)
        if done % (count // 10) == 0:
            grown, mapped = resident_bytes() - first_bytes, mappings() - first_mappings
            on_disk = sum(file.stat().st_size for file in cache.rglob("*") if file.is_file())
            print(
                f"{gpula.stats()['kernels_compiled']} programs: memory +{grown / 1e6:.0f} MB,",
                f"+{mapped} mappings, cache folder {on_disk / 2**20:.0f} MiB",
                flush=True,
            )
            assert grown < MOST_GROWTH_BYTES and mapped < MOST_MAPPINGS
            assert on_disk < MOST_CACHE_BYTES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GPULA_CACHE_DIR"] = folder
        print(gpula.current_device())
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000, Path(folder))
