"""Norms and powers."""

from __future__ import annotations

from typing import Any

import numpy as np

from gpula import _core
from gpula._arguments import axes_of
from gpula._array import Array
from gpula.sparse._matrix import csr_array


def _vector_norms(x: csr_array, order: Any, axis: int) -> Any:
    if order == 0:
        return x.count_nonzero(axis)
    if isinstance(order, str) or -np.inf < order < 0:
        raise ValueError(f"norm: along one axis the order must be from 0, or -inf, not {order!r}")
    sizes = abs(x if x.dtype.kind in "fc" else x * 1.0)
    if order == 1:
        return sizes.sum(axis)
    peaks = _core.sparse_extremes(sizes._matrix, axis, order > 0)[0]
    if np.isinf(order):
        return peaks
    # Powers of the elements themselves could overflow.
    units = _core.elementwise("where", ((peaks > 0) & (peaks < np.inf), peaks, 1))
    sums: Array = (sizes / (units[:, None] if axis % 2 else units)).power(order).sum(axis)
    return sums ** (1 / order) * units


def norm(x: Any, ord: Any = None, axis: Any = None) -> Any:
    """Of the matrix ("fro", 1, 2 or inf), or of each row or column."""
    matrix = csr_array(x)
    axes = [0, 1] if axis is None else axes_of(axis)
    if len(axes) == 1:
        return _vector_norms(matrix, 2 if ord is None else ord, axes[0])
    if axes not in ([0, 1], [1, 0], [-2, -1], [-1, -2]):
        raise ValueError(f"norm: the axes of a sparse matrix are 0 and 1, each once, not {axis}")
    name = "fro" if ord in (None, "f") else ord if isinstance(ord, str) else f"{ord:g}"
    return _core.sparse_norm((matrix.T if axes[0] % 2 else matrix)._matrix, name)


def matrix_power(A: Any, power: int) -> Any:
    return csr_array(A)._matrix_power(power)
