"""Times gpula beside its peers in one run: python bench/run.py [GROUP ...].

The peer is CuPy where it is installed, else NumPy. Every result is checked before it is timed.
"""

import argparse
import json
from pathlib import Path

import arrays
import factorisations
import int8_products
import products
import sparse_algebra
import statistics_and_draws
import streaming
from timing import PEER, Row

import gpula

GROUPS = {
    "products": products.square,
    "shapes": products.other_shapes,
    "tiers": products.tiers,
    "ozaki": int8_products.doubles,
    "integers": int8_products.small_integers,
    "host": products.beside_the_host,
    "transfers": arrays.transfers,
    "elementwise": arrays.elementwise,
    "reductions": arrays.reductions,
    "algorithms": arrays.algorithms,
    "draws": statistics_and_draws.draws,
    "special": statistics_and_draws.special_functions,
    "solvers": factorisations.solvers,
    "spectra": factorisations.spectra,
    "sparse": sparse_algebra.products_and_solves,
    "sparse-spectra": sparse_algebra.spectra,
    "sparse-factors": sparse_algebra.kept_factors,
    "streaming": streaming.beside_uploading,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of: {', '.join(GROUPS)}")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"no group is called {', '.join(unknown)}")

    device = gpula.current_device()
    print(f"{device.name}, driver {device.driver_version}; {PEER.__name__} {PEER.__version__}\n")
    print("| work | gpula | peer | peer's time | ratio |\n|---|---|---|---|---|")
    rows: list[Row] = []
    for group in arguments.groups or GROUPS:
        for row in GROUPS[group]():
            print(row, flush=True)
            rows.append(row)
        gpula.release_cached_memory()
    if arguments.json:
        arguments.json.write_text(json.dumps([vars(row) for row in rows], indent=1))


if __name__ == "__main__":
    main()
