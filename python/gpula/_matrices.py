"""Matrices with a pattern, and the indices of their parts."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import limit_of
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._creation import arange, eye, ones, zeros_like
from gpula._dtypes import result_type
from gpula._fetching import writing_in_place
from gpula._flat import repeated_to
from gpula._manipulation import diagonal
from gpula._typing import DeviceLike

__all__ = [
    "diag", "diag_indices", "diag_indices_from", "diagflat", "fill_diagonal", "identity",
    "mask_indices", "tri", "tril", "tril_indices", "tril_indices_from", "triu", "triu_indices",
    "triu_indices_from", "vander",
]  # fmt: skip


def identity(n: int, dtype: DTypeLike | None = None) -> Array:
    """The identity matrix."""
    return eye(n, dtype=dtype)


def diag(v: Data, k: int = 0) -> Array:
    """The diagonal of a matrix, or the matrix that has a vector as its diagonal."""
    x, k = asarray(v), operator.index(k)
    if x.ndim == 2:
        return diagonal(x, k)
    if x.ndim != 1:
        raise ValueError(f"diag takes a vector or a matrix, not shape {x.shape}")
    matrix = zeros_like(x, shape=(x.size + abs(k),) * 2)
    _core.assign(_core.diagonal(matrix, k), x)
    return matrix


def diagflat(v: Data, k: int = 0) -> Array:
    """The matrix that has the flattened array as its diagonal."""
    return diag(asarray(v).ravel(), k)


def _square_if_vector(m: Data) -> Array:
    x = asarray(m)
    return _core.broadcast_to(x, x.shape * 2) if x.ndim == 1 else x


def tril(m: Data, k: int = 0) -> Array:
    """A copy with zeros above the `k`th diagonal."""
    return _core.lower_triangle(_square_if_vector(m), limit_of(k))


def triu(m: Data, k: int = 0) -> Array:
    """A copy with zeros below the `k`th diagonal."""
    return _core.upper_triangle(_square_if_vector(m), limit_of(k))


def _at_or_below(rows: int, columns: int | None, k: int, device: DeviceLike = None) -> Array:
    across = arange(rows if columns is None else columns, device=device)
    return arange(rows, device=device)[:, None] + limit_of(k) >= across


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float) -> Array:
    """Ones on and below the `k`th diagonal, and zeros above it."""
    return _at_or_below(N, M, k).astype(dtype)


def vander(x: Data, N: int | None = None, increasing: bool = False) -> Array:
    """The matrix whose `N` columns are powers of a vector, by default falling to 0."""
    x = asarray(x)
    if x.ndim != 1:
        raise ValueError(f"vander takes a vector, not shape {x.shape}")
    count = x.size if N is None else operator.index(N)
    dtype = _core.default_dtype(result_type(x, "int64"), x.device)
    factors = ones((x.size, count), dtype, device=x.device)
    factors[:, 1:] = x[:, None]
    powers = factors.cumprod(1)
    return powers if increasing else powers[:, ::-1].copy()


def _matrix(name: str, arr: Data) -> Array:
    x = asarray(arr)
    if x.ndim != 2:
        raise ValueError(f"{name} takes a matrix, not shape {x.shape}")
    return x


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The coordinates on and below the `k`th diagonal of an `n` by `m` matrix."""
    return _at_or_below(n, m, k).nonzero()


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The coordinates on and above the `k`th diagonal of an `n` by `m` matrix."""
    return (~_at_or_below(n, m, k - 1)).nonzero()


def tril_indices_from(arr: Data, k: int = 0) -> tuple[Array, ...]:
    """`tril_indices` for the shape of a matrix."""
    x = _matrix("tril_indices_from", arr)
    return _at_or_below(x.shape[0], x.shape[1], k, x.device).nonzero()


def triu_indices_from(arr: Data, k: int = 0) -> tuple[Array, ...]:
    """`triu_indices` for the shape of a matrix."""
    x = _matrix("triu_indices_from", arr)
    return (~_at_or_below(x.shape[0], x.shape[1], k - 1, x.device)).nonzero()


def mask_indices(n: int, mask_func: Callable[..., Any], k: int = 0) -> tuple[Array, ...]:
    """The coordinates that a function such as `triu` keeps of a square matrix."""
    return asarray(mask_func(ones((n, n), int), k)).nonzero()


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """The coordinates of the main diagonal."""
    return (arange(n),) * ndim


def _require_cube(name: str, x: Array) -> None:
    if x.ndim < 2 or len(set(x.shape)) > 1:
        raise ValueError(f"{name} needs two or more axes of one length, not shape {x.shape}")


def diag_indices_from(arr: Data) -> tuple[Array, ...]:
    """`diag_indices` for the shape of an array."""
    x = asarray(arr)
    _require_cube("diag_indices_from", x)
    return (arange(len(x), device=x.device),) * x.ndim


@writing_in_place
def fill_diagonal(a: Any, val: Data, wrap: bool = False) -> None:
    """Writes the main diagonal in place. With `wrap` it starts again lower in a tall matrix."""
    if a.ndim != 2:
        _require_cube("fill_diagonal", a)
    if np.ndim(val) > 0 and np.size(val) == 0:
        return
    if wrap and a.ndim == 2:
        a.flat[:: a.shape[1] + 1] = val
        return
    a._before_write()
    line = a
    while line.ndim > 1:
        line = _core.diagonal(line, 0)
    line.__class__ = Array
    line[...] = repeated_to(arrays_of(val, a)[0], line.size) if np.ndim(val) else val
