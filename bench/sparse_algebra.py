"""Sparse products and conjugate gradients, in double. A CPU device gets smaller sizes."""

import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse
from timing import ON_GPU, PEER, Row, compare, random_pair

import gpula
import gpula.sparse

PEER_PACKAGE = "scipy.sparse" if PEER is np else "cupyx.scipy.sparse"
SIDE = 256 if ON_GPU else 48
NODES = 4_000_000 if ON_GPU else 100_000


def laplacian(side: int) -> Any:
    """The seven-point stencil on a cube."""
    size = side**3
    offsets, bands = [0], [np.full(size, 6.0)]
    for step in (1, side, side**2):
        band = np.where(np.arange(size - step) // step % side < side - 1, -1.0, 0)
        offsets += [step, -step]
        bands += [band, band]
    return scipy.sparse.diags_array(bands, offsets=offsets, format="csr")


def power_law_graph(nodes: int) -> Any:
    """Out-degrees follow Zipf's law with exponent 2.1, and links lead anywhere."""
    random = np.random.default_rng(0)
    starts = np.append(0, np.cumsum(np.minimum(random.zipf(2.1, nodes), nodes // 4)))
    parts = random.random(starts[-1]), random.integers(nodes, size=starts[-1]), starts
    graph = scipy.sparse.csr_array(parts, (nodes, nodes))
    graph.sum_duplicates()
    return graph


def sparse_pair(host: Any) -> tuple[tuple[Any, Any], str]:
    """The matrix for both sides, and what it takes of gpula's device memory."""
    before = gpula.stats()["bytes_in_use"]
    ours = gpula.sparse.csr_array(host)
    gpula.synchronize()
    size = f"{(gpula.stats()['bytes_in_use'] - before) / ours.nnz:.1f} bytes an entry"
    return (ours, importlib.import_module(PEER_PACKAGE).csr_matrix(host)), size


def conjugate_gradients(xp: Any, a: Any, b: Any) -> Any:
    solvers = gpula.sparse if xp is gpula else importlib.import_module(PEER_PACKAGE + ".linalg")
    x, info = solvers.cg(a, b, rtol=1e-8)
    assert info == 0
    return x


def products_and_solves() -> Iterator[Row]:
    a, size = sparse_pair(power_law_graph(NODES))
    work = f"A x, power-law graph of {NODES:,} nodes ({size})"
    yield compare(work, lambda xp, a, x: a @ x, a, random_pair(NODES))

    a, size = sparse_pair(laplacian(SIDE))
    b = random_pair(SIDE**3)
    yield compare(f"A x, {SIDE}^3 Laplacian ({size})", lambda xp, a, x: a @ x, a, b)
    yield compare(f"CG to 1e-8, {SIDE}^3 Laplacian", conjugate_gradients, a, b, tolerance=1e-5)
