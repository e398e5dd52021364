"""Sparse matrices on a device, and iterative methods, with SciPy's names and arguments."""

from gpula.sparse._matrix import csr_array
from gpula.sparse._solvers import (
    Preconditioner,
    Solution,
    bicgstab,
    cg,
    eigsh,
    gmres,
    spsolve,
    svds,
)

__all__ = [
    "Preconditioner", "Solution", "bicgstab", "cg", "csr_array", "eigsh", "gmres", "spsolve",
    "svds",
]  # fmt: skip
