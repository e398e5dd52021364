"""Draws the products' ratios: python bench/plot.py ROWS.json docs/performance.png."""

import json
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

CURVES = {
    "float64 A B": "double, beside CuPy",
    "float32 A B": "float, beside CuPy",
    "resident": "double, beside NumPy on the host",
    "with transfers": "the same, with both transfers",
}


def main(source: str, target: str) -> None:
    rows = json.loads(Path(source).read_text())
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for work, label in CURVES.items():
        ratios = {
            int(found[1]): row["peer_seconds"] / row["seconds"]
            for row in rows
            if (found := re.fullmatch(rf"{work}, n = (\d+)", row["work"]))
        }
        axes.loglog(list(ratios), list(ratios.values()), "o-", label=label)
    axes.axhline(1, color="grey", linewidth=0.8)
    axes.set_xscale("log", base=2)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.set(xlabel="n, in a product of n x n matrices", ylabel="peer's time / gpula's time")
    axes.legend(frameon=False)
    figure.savefig(target, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
