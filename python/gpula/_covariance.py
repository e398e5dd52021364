"""Covariance, correlation and distances."""

from __future__ import annotations

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of
from gpula._manipulation import concat

__all__ = ["cdist", "corrcoef", "cov"]


def _observations(operation: str, x: Data, y: Data | None, rowvar: bool) -> Array:
    tables = []
    for part in arrays_of(x) if y is None else arrays_of(x, y):
        if part.ndim > 2:
            raise ValueError(f"{operation} takes at most 2 dimensions, not shape {part.shape}")
        tables.append(part.reshape(-1, 1) if part.ndim < 2 else part.T if rowvar else part)
    return tables[0] if y is None else concat(tables, axis=1)


def cov(
    m: Data,
    /,
    y: Data | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
) -> Array:
    """The covariance matrix. As in NumPy, rows are the variables unless `rowvar` is false."""
    correction = int(not bias) if ddof is None else ddof
    return _core.covariance(
        _observations("cov", m, y, rowvar), False, False, float(correction)
    ).squeeze()


def corrcoef(
    x: Data, /, y: Data | None = None, rowvar: bool = True, *, method: str = "pearson"
) -> Array:
    """The correlation matrix, with variables as in `cov`. `method` may also be "spearman"."""
    if method not in ("pearson", "spearman"):
        raise ValueError(f"corrcoef: method must be 'pearson' or 'spearman', not {method!r}")
    table = _observations("corrcoef", x, y, rowvar)
    return _core.covariance(table, True, method == "spearman", 1).squeeze()


def cdist(xa: Data, xb: Data, /, metric: str = "euclidean", *, p: float = 2) -> Array:
    """The distance from each row of `xa` to each of `xb`.

    `metric` is "euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski" or "cosine".
    """
    first, second = arrays_of(xa, xb)
    return _core.distances(first, second, metric, float(p))
