"""Generated sparse matrices for the tests of solvers and spectra."""

import numpy as np
import scipy.sparse as sp


def line(n, wind=0.0):
    return sp.diags_array(
        [-1 - wind, 2.0, wind - 1], offsets=[-1, 0, 1], shape=(n, n), format="csr"
    )


def grid(side, wind=0.0):
    return sp.kronsum(line(side, wind), line(side), format="csr")


def mesh(n, wind=0.0):
    """A square grid's matrix, cut to any size."""
    return sp.csr_array(grid(int(np.ceil(n**0.5)), wind)[:n, :n])


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def scattered(shape, per_row=5, seed=0):
    random = np.random.default_rng(seed)
    rows = np.repeat(np.arange(shape[0]), per_row)
    places = rows, random.integers(shape[1], size=rows.size)
    return sp.csr_array((random.standard_normal(rows.size), places), shape)


def laplacian_of(a):
    links = abs(sp.triu(a, 1))
    links = links + links.T
    return sp.csr_array(sp.diags_array(links.sum(1)) - links)


def shuffled(a, seed=0):
    order = np.random.default_rng(seed).permutation(a.shape[0])
    return a[order][:, order]
