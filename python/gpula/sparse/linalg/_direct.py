"""Direct solvers. SciPy's SuperLU finds sparse factors, and the device solves with them."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._creation import eye
from gpula.sparse._base import SparseBase
from gpula.sparse._construction import is_scipy_sparse
from gpula.sparse._matrix import csc_array, csr_array
from gpula.sparse.linalg._operators import device_of_any, sparse_on


def _superlu(host: Any, definite: bool) -> Any:
    splu = importlib.import_module("scipy.sparse.linalg").splu
    n = host.shape[0]
    if definite:
        # Minimum degree orders best, but takes quadratic time over a dense row.
        order = "COLAMD" if np.diff(host.indptr).max() > 10 * n**0.5 else "MMD_AT_PLUS_A"
        return splu(host, order, diag_pivot_thresh=0, options={"SymmetricMode": True})
    # SuperLU can crash on a pattern that no values could make regular.
    rank = importlib.import_module("scipy.sparse.csgraph").structural_rank
    return splu(host) if host.diagonal().all() or rank(host) == n else None


def _factor(matrix: _core.SparseMatrix, definite: bool) -> tuple[Any, ...] | None:
    """gpula/sparse_factors.hpp states what the core expects."""
    host = csr_array(matrix).to_scipy("csc")
    host.eliminate_zeros()
    try:
        found = _superlu(host, definite)
    except RuntimeError as error:
        if "singular" not in str(error):
            raise
        return None
    if found is None:
        return None
    device = matrix.values.device
    orders = [asarray(np.argsort(each), device=device) for each in (found.perm_r, found.perm_c)]
    lower, upper = found.L, found.U
    if not (np.isfinite(lower.data).all() and np.isfinite(upper.data).all()):
        return None
    if not definite:
        return *(csr_array(each.tocsr(), device=device)._matrix for each in (lower, upper)), *orders
    pivots = upper.diagonal().real
    if (found.perm_r != found.perm_c).any() or (pivots <= 0).any():
        return None
    lower.data *= np.repeat(np.sqrt(pivots), np.diff(lower.indptr))
    return csr_array(lower.tocsr(), device=device)._matrix, None, *orders


_core.lend_sparse_solver(lambda: importlib.util.find_spec("scipy") is not None, _factor)


class SingularMatrixError(np.linalg.LinAlgError, RuntimeError):
    """SciPy's `splu` raises a `RuntimeError`, and gpula's other solvers a `LinAlgError`."""


class SuperLU:
    """What `splu` returns: `Pr @ A @ Pc` is `L @ U`, as in SciPy."""

    def __init__(self, A: Any) -> None:
        self._matrix = sparse_on(A, device_of_any(A), "splu")
        self.shape = self._matrix.shape
        try:
            self._factors = _core.SparseFactors("splu", self._matrix._matrix)
        except np.linalg.LinAlgError as error:
            raise SingularMatrixError(*error.args) from None

    def solve(self, rhs: Data, trans: str = "N") -> Array:
        """For a vector or a matrix. `trans` is "N", "T" (transposed) or "H" (adjoint)."""
        if trans not in ("N", "T", "H"):
            raise ValueError(f"solve: trans must be 'N', 'T' or 'H', not {trans!r}")
        side = asarray(rhs, device=self._matrix.device)
        return self._factors.solve(side, _core.Transposition("NTH".index(trans)))

    @cached_property
    def _parts(self) -> tuple[_core.SparseMatrix, _core.SparseMatrix, Array, Array]:
        return self._factors.parts()

    @property
    def L(self) -> csc_array:
        return csc_array(self._parts[0])

    @property
    def U(self) -> csc_array:
        return csc_array(self._parts[1])

    @property
    def nnz(self) -> int:
        return self.L.nnz + self.U.nnz

    @property
    def perm_r(self) -> NDArray[np.int32]:
        return np.argsort(self._parts[2].to_numpy()).astype(np.int32)

    @property
    def perm_c(self) -> NDArray[np.int32]:
        return np.argsort(self._parts[3].to_numpy()).astype(np.int32)

    def __reduce__(self) -> tuple[Any, ...]:
        return SuperLU, (self._matrix,)


SuperLU.__module__ = "gpula.sparse.linalg"


def splu(
    A: Any,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: Any = None,
) -> SuperLU:
    """LU factors to keep. The options that only tune SciPy's factorisation have no effect."""
    return SuperLU(A)


def factorized(A: Any) -> Callable[[Data], Array]:
    """A function that solves with `A`, which is factored once."""
    return SuperLU(A).solve


def spsolve(A: Any, b: Any, permc_spec: str | None = None, use_umfpack: bool = True) -> Any:
    """Solves by a method that suits `A`, or raises `LinAlgError`. `b` is a vector or a matrix.

    A sparse `b` of several columns gives a sparse result. SciPy's last two options have no effect.
    """
    matrix = sparse_on(A, device_of_any(A, b), "spsolve")
    if not (isinstance(b, SparseBase) or is_scipy_sparse(b)):
        return _core.solve_sparse(matrix._matrix, asarray(b, device=matrix.device))
    x = spsolve(matrix, sparse_on(b, matrix.device, "spsolve").toarray())
    return x[:, 0] if x.shape[1] == 1 else csr_array(x)


def inv(A: Any) -> csr_array:
    """The inverse, which is often full. `spsolve` and `splu` do without it."""
    matrix = sparse_on(A, device_of_any(A), "inv")
    dtype = matrix.dtype if matrix.dtype.kind in "fc" else None
    return csr_array(spsolve(matrix, eye(matrix.shape[0], dtype=dtype, device=matrix.device)))


def spsolve_triangular(
    A: Any,
    b: Data,
    lower: bool = True,
    overwrite_A: bool = False,
    overwrite_b: bool = False,
    unit_diagonal: bool = False,
) -> Array:
    """Reads one triangle of `A`. Nothing is overwritten."""
    matrix = sparse_on(A, device_of_any(A, b), "spsolve_triangular")
    side = _core.Triangle.lower if lower else _core.Triangle.upper
    return _core.solve_sparse_triangular(
        matrix._matrix, asarray(b, device=matrix.device), side, bool(unit_diagonal)
    )
