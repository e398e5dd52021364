"""Covariance, correlation and distances."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._creation import ones
from gpula._manipulation import concat

__all__ = ["cdist", "corrcoef", "cov"]


def _observations(operation: str, x: Data, y: Data | None, rowvar: bool) -> Array:
    tables = []
    for part in arrays_of(x) if y is None else arrays_of(x, y):
        if part.ndim > 2:
            raise ValueError(f"{operation} takes at most 2 dimensions, not shape {part.shape}")
        tables.append(part.reshape(-1, 1) if part.ndim < 2 else part.T if rowvar else part)
    return tables[0] if y is None else concat(tables, axis=1)


def _weighted_covariance(table: Array, correction: float, fweights: Any, aweights: Any) -> Array:
    counts, trust = (
        ones(len(table), device=table.device)
        if w is None
        else asarray(w, float, device=table.device)
        for w in (fweights, aweights)
    )
    if counts.shape != table.shape[:1] or trust.shape != counts.shape:
        raise RuntimeError(f"cov: the weights must be vectors of length {len(table)}")
    if (counts != counts.round()).any():
        raise TypeError("cov: fweights must be whole numbers")
    if ((counts < 0) | (trust < 0)).any():
        raise ValueError("cov: the weights must not be negative")
    weights = counts * trust
    total = weights.sum()
    centred = table - (table * weights[:, None]).sum(0) / total
    divisor = (total - correction * (weights * trust).sum() / total).clip(0)
    return centred.T @ (centred * weights[:, None]).conj() / divisor


def cov(
    m: Data, y: Data | None = None, rowvar: bool = True, bias: bool = False,
    ddof: int | None = None, fweights: Data | None = None, aweights: Data | None = None, *,
    dtype: DTypeLike | None = None,
) -> Array:  # fmt: skip
    """The covariance matrix. As in NumPy, rows are the variables unless `rowvar` is false."""
    correction = float(not bias if ddof is None else ddof)
    table = asarray(_observations("cov", m, y, rowvar), dtype)
    if fweights is None and aweights is None:
        return _core.covariance(table, False, False, correction).squeeze()
    return asarray(_weighted_covariance(table, correction, fweights, aweights).squeeze(), dtype)


def corrcoef(
    x: Data, y: Data | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None,
    method: str = "pearson",
) -> Array:  # fmt: skip
    """The correlation matrix, with variables as in `cov`. `method` may also be "spearman"."""
    if method not in ("pearson", "spearman"):
        raise ValueError(f"corrcoef: method must be 'pearson' or 'spearman', not {method!r}")
    table = asarray(_observations("corrcoef", x, y, rowvar), dtype)
    return _core.covariance(table, True, method == "spearman", 1).squeeze()


def cdist(xa: Data, xb: Data, /, metric: str = "euclidean", *, p: float = 2) -> Array:
    """The distance from each row of `xa` to each of `xb`.

    `metric` is "euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski" or "cosine".
    """
    first, second = arrays_of(xa, xb)
    return _core.distances(first, second, metric, float(p))
