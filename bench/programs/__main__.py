"""Times whole programs beside CuPy and PyTorch: python bench/programs [NAME ...].

Each program has a process of its own, with every cache empty and no builds in the background, so
its first call is cold. Results are compared with each peer's. With no GPU, the peer is NumPy.
"""

import argparse
import json
import multiprocessing
import statistics
import sys
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1]))

from catalogue import PROGRAMS, SIZES
from measuring import COMPILED, measure


def ratio(times: dict[str, float]) -> float:
    peers = (seconds for name, seconds in times.items() if name not in ("gpula", COMPILED))
    return min(peers) / times["gpula"]


def report(results: dict[str, Any]) -> None:
    print(f"| ms (ratio) | {' | '.join(SIZES)} | torch.compile | first call, s: gpula, peers |")
    print("|---" * (len(SIZES) + 3) + "|")
    ratios = {}
    for name, result in results.items():
        warm = result["warm"]
        ratios |= {f"{name}, {size}": ratio(times) for size, times in warm.items()}
        cells = [name.replace("_", " ")]
        for size in SIZES:
            times = warm.get(size)
            cells.append(f"{times['gpula'] * 1e3:.3g} ({ratio(times):.2f})" if times else "")
        compiled = [t[COMPILED] / t["gpula"] for t in warm.values() if COMPILED in t]
        cells.append(", ".join(f"{each:.2f}" for each in compiled))
        cells.append(", ".join(f"{seconds:.1f}" for seconds in result["cold"].values()))
        print(f"| {' | '.join(cells)} |")
    worst = min(ratios, key=ratios.__getitem__)
    print(f"\nMedian of {len(ratios)} ratios: {statistics.median(ratios.values()):.2f}.", end=" ")
    print(f"Worst: {ratios[worst]:.2f} ({worst}).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(PROGRAMS)}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--compile", action="store_true", help="time torch.compile too")
    parser.add_argument("--jobs", type=int, default=1, help="programs that warm up at once")
    parser.add_argument("--json", type=Path, help="also write the times to this file")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(PROGRAMS):
        parser.error(f"no program is called {', '.join(unknown)}")

    names, results = arguments.names or list(PROGRAMS), {}
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager:
        for first in range(0, len(names), arguments.jobs):
            wave = names[first : first + arguments.jobs]
            turns = manager.Barrier(len(wave)), manager.Lock()
            jobs = [(name, arguments.sizes, arguments.compile, *turns) for name in wave]
            with context.Pool(len(wave)) as pool:
                for name, result in pool.imap_unordered(measure, jobs):
                    print(name, json.dumps(result), file=sys.stderr, flush=True)
                    results[name] = result
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=1))
    report({name: results[name] for name in names if "warm" in results[name]})
    if failed := [name for name in names if "warm" not in results[name]]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
