"""Sparse products, solves and spectra, in double. A CPU device gets smaller sizes."""

import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse
from timing import (
    ON_GPU,
    PEER,
    Row,
    compare,
    on_host,
    random_pair,
    seconds_of,
    wait_for_gpula,
    wait_for_peer,
)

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


def even_rows(rows: int, columns: int, per_row: int) -> Any:
    """Each row has one entry in each of `per_row` equal ranges of columns."""
    random, span = np.random.default_rng(0), columns // per_row
    places = random.integers(span, size=(rows, per_row), dtype="int32")
    places += np.arange(per_row, dtype="int32") * span
    starts = np.arange(rows + 1, dtype="int32") * per_row
    return scipy.sparse.csr_array(
        (random.random(places.size), places.ravel(), starts), (rows, columns)
    )


def solvers_of(xp: Any) -> Any:
    return gpula.sparse.linalg if xp is gpula else importlib.import_module(PEER_PACKAGE + ".linalg")


def conjugate_gradients(xp: Any, a: Any, b: Any) -> Any:
    x, info = solvers_of(xp).cg(a, b, rtol=1e-8)
    assert info == 0
    return x


def products_and_solves() -> Iterator[Row]:
    a, size = sparse_pair(power_law_graph(NODES))
    work = f"A x, power-law graph of {NODES:,} nodes ({size})"
    yield compare(work, lambda xp, a, x: a @ x, a, random_pair(NODES))
    for width in (4, 32):
        x = random_pair((width, NODES))
        yield compare(
            f"A X, that graph, {width} columns stored by columns", lambda xp, a, x: a @ x.T, a, x
        )
        x = random_pair((NODES, width))
        yield compare(
            f"A X, that graph, {width} columns stored by rows", lambda xp, a, x: a @ x, a, x
        )

    a, size = sparse_pair(laplacian(SIDE))
    b = random_pair(SIDE**3)
    yield compare(f"A x, {SIDE}^3 Laplacian ({size})", lambda xp, a, x: a @ x, a, b)
    yield compare(f"CG to 1e-8, {SIDE}^3 Laplacian", conjugate_gradients, a, b, tolerance=1e-5)


def eigenvalues(name: str, host: Any) -> Row:
    """CuPy's one vector can miss copies of a repeated value, so its own need only be among ours."""
    a, _ = sparse_pair(host)
    found = {}

    def seconds(xp: Any, matrix: Any, wait: Any) -> float:
        return seconds_of(lambda: found.update({xp: solvers_of(xp).eigsh(matrix, 6)}), wait)

    sides = (gpula, a[0], wait_for_gpula), (PEER, a[1], wait_for_peer)
    ours, theirs = (min(seconds(*side) for _ in range(2)) for side in sides)
    values, vectors = map(on_host, found[gpula])
    np.testing.assert_allclose(host @ vectors, vectors * values, atol=1e-10 * abs(values).max())
    assert (np.sort(abs(values)) >= np.sort(abs(on_host(found[PEER][0]))) * (1 - 1e-10)).all()
    return Row(f"eigsh, 6 values, {name}", ours, PEER.__name__, theirs)


def spectra() -> Iterator[Row]:
    nodes = NODES // 4
    graph = power_law_graph(nodes)
    yield eigenvalues(f"power-law graph of {nodes:,} nodes", graph + graph.T)
    graph = even_rows(nodes, nodes, 5)
    yield eigenvalues(f"random graph of {nodes:,} nodes", graph + graph.T)
    for side in (30, 100) if ON_GPU else (20,):
        yield eigenvalues(f"{side}^3 Laplacian", laplacian(side))


def kept_factors() -> Iterator[Row]:
    side = 300 if ON_GPU else 60
    line = scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(side, side))
    a, _ = sparse_pair(scipy.sparse.kronsum(line, line, format="csr"))
    factors = solvers_of(gpula).splu(a[0]), solvers_of(PEER).splu(a[1].tocsc())
    b = random_pair((side**2, 256))
    work = f"splu's solve, {side}^2 Laplacian, 256 right-hand sides"
    yield compare(work, lambda xp, factors, b: factors.solve(b), factors, b, tolerance=1e-9)


def principal_components() -> None:
    """Prints the time and the peak memory of 50 components. Random data is the hardest case."""
    rows, columns = (1_000_000, 20_000) if ON_GPU else (20_000, 2_000)
    a = gpula.sparse.csr_array(even_rows(rows, columns, columns // 100))
    gpula.synchronize()
    gpula.release_cached_memory()
    size, found = gpula.stats()["bytes_in_use"], []
    seconds = seconds_of(lambda: found.extend(gpula.sparse.pca(a, 50, scale=True)), wait_for_gpula)
    peak = gpula.stats()["bytes_peak"]
    scores, components, variances, _, means, scales = found
    images = (a.T @ scores - means[:, None] * scores.sum(0)) / scales[:, None] / (rows - 1)
    np.testing.assert_allclose(images, components.T * variances, atol=1e-10)
    print(f"50 components of {a.shape}: {seconds:.1f} s, {peak / size:.2f} x {size / 1e9:.2f} GB")


if __name__ == "__main__":
    principal_components()
