"""Draws the ratios that run.py or sweep.py wrote: python bench/plot.py ROWS.json PICTURE.png."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

Rows = list[dict[str, Any]]
Curves = dict[str, dict[int, float]]

PRODUCTS = {
    "float64 A B": "double, beside CuPy",
    "float32 A B": "float, beside CuPy",
    "resident": "double, beside NumPy on the host",
    "with transfers": "the same, with both transfers",
}
SWEEP_PANELS = {
    "Linear systems": ("solve", "float-solve", "complex-solve", "inv"),
    "Decompositions": ("cholesky", "qr", "eigh", "eigvalsh", "svd"),
    "Stacks": ("stacked-solve", "stacked-cholesky", "stacked-eigh"),
}


def product_panels(rows: Rows) -> dict[str, Curves]:
    curves = {
        label: {
            int(found[1]): row["peer_seconds"] / row["seconds"]
            for row in rows
            if (found := re.fullmatch(rf"{work}, n = (\d+)", row["work"]))
        }
        for work, label in PRODUCTS.items()
    }
    return {"Products": curves}


def sweep_panels(rows: Rows) -> dict[str, Curves]:
    curves: Curves = {}
    for row in rows:
        m, n = row["shape"][-2:]
        if m == n and "seconds" in row and "peer_seconds" in row:
            curves.setdefault(row["routine"], {})[n] = row["peer_seconds"] / row["seconds"]
    panels = {
        title: {name: curves[name] for name in names if name in curves}
        for title, names in SWEEP_PANELS.items()
    }
    return {title: panel for title, panel in panels.items() if panel}


def main(source: str, target: str) -> None:
    rows = json.loads(Path(source).read_text())
    panels = sweep_panels(rows) if "routine" in rows[0] else product_panels(rows)
    size = (3 + 4 * len(panels), 4)
    figure, grid = plt.subplots(
        1, len(panels), figsize=size, layout="constrained", sharey=True, squeeze=False
    )
    for axes, (title, curves) in zip(grid[0], panels.items(), strict=True):
        for label, ratios in curves.items():
            axes.loglog(*zip(*sorted(ratios.items()), strict=True), "o-", label=label)
        axes.axhline(1, color="grey", linewidth=0.8)
        axes.set_xscale("log", base=2)
        axes.set_yscale("log", base=2)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
        axes.set(title=title, xlabel="n, for n x n matrices")
        axes.legend(frameon=False)
    grid[0, 0].set_ylabel("peer's time / gpula's time")
    figure.savefig(target, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
