"""Products of several matrices, and systems whose unknowns have several axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._manipulation import moveaxis
from gpula._output import store
from gpula._scalars import as_result
from gpula.linalg._solvers import inv, solve

__all__ = ["multi_dot", "tensorinv", "tensorsolve"]


def _cheapest_product(matrices: list[Array]) -> Array:
    extents = [x.shape[0] for x in matrices] + [matrices[-1].shape[1]]
    # For each run of matrices: the multiplications that it needs, and where it is then cut.
    best = {(i, i + 1): (0, i) for i in range(len(matrices))}
    for length in range(2, len(matrices) + 1):
        for i, j in zip(range(len(extents)), range(length, len(extents)), strict=False):
            best[i, j] = min(
                (best[i, k][0] + best[k, j][0] + extents[i] * extents[k] * extents[j], k)
                for k in range(i + 1, j)
            )

    def product(i: int, j: int) -> Array:
        cut = best[i, j][1]
        return matrices[i] if j == i + 1 else product(i, cut) @ product(cut, j)

    return product(0, len(matrices))


def multi_dot(arrays: Sequence[Data], *, out: Any = None) -> Array:
    """The product of a chain of matrices, in the cheapest order. Its ends may be vectors."""
    if len(arrays) < 2:
        raise ValueError(f"multi_dot needs two or more arrays, not {len(arrays)}")
    first, *middle, last = arrays_of(*arrays)
    if not middle:
        return store(first.dot(last), out)
    chain = [first[None] if first.ndim == 1 else first, *middle]
    chain.append(last[:, None] if last.ndim == 1 else last)
    if any(x.ndim != 2 for x in chain):
        raise np.linalg.LinAlgError(f"multi_dot takes matrices, not {[x.shape for x in chain]}")
    return store(
        as_result(_cheapest_product(chain).reshape(first.shape[:-1] + last.shape[1:])), out
    )


def tensorsolve(a: Data, b: Data, axes: Sequence[int] | None = None) -> Array:
    """Solves `tensordot(a, x, x.ndim) = b`, after moving `axes` of `a` to the end."""
    a, b = arrays_of(a, b)
    if axes is not None:
        a = moveaxis(a, axes, range(-len(axes), 0))
    if a.size != b.size**2:
        raise np.linalg.LinAlgError(f"tensorsolve: shape {a.shape} is not square for {b.shape}")
    return solve(a.reshape(b.size, b.size), b.reshape(-1)).reshape(a.shape[b.ndim :])


def tensorinv(a: Data, ind: int = 2) -> Array:
    """The inverse for `tensordot` over `ind` axes."""
    a = asarray(a)
    if ind <= 0:
        raise ValueError(f"tensorinv: ind must be positive, not {ind}")
    return inv(a.reshape(-1, math.prod(a.shape[ind:]))).reshape(a.shape[ind:] + a.shape[:ind])
