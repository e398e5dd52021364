"""Sparse systems and spectra on a device, with the names and arguments of scipy.sparse.linalg."""

from typing import Any

from gpula.sparse.linalg._direct import SuperLU, factorized, inv, splu, spsolve, spsolve_triangular
from gpula.sparse.linalg._iterative import Solution, bicgstab, cg, gmres, lsqr, minres
from gpula.sparse.linalg._matrices import matrix_power, norm
from gpula.sparse.linalg._operators import LinearOperator, Preconditioner, aslinearoperator
from gpula.sparse.linalg._spectra import PrincipalComponents, eigsh, lobpcg, pca, svds

__all__ = [
    "LinearOperator", "Preconditioner", "PrincipalComponents", "Solution", "SuperLU",
    "aslinearoperator", "bicgstab", "cg", "eigsh", "factorized", "gmres", "inv", "lobpcg", "lsqr",
    "matrix_power", "minres", "norm", "pca", "splu", "spsolve", "spsolve_triangular", "svds",
]  # fmt: skip

_NEAREST = {
    "eigs": "eigsh, for a Hermitian matrix", "spilu": "Preconditioner(A, 'ilut')", "lsmr": "lsqr",
    **dict.fromkeys(["bicg", "cgs", "qmr", "tfqmr", "lgmres", "gcrotmk"], "gmres or bicgstab"),
}  # fmt: skip


def __getattr__(name: str) -> Any:
    advice = _NEAREST.get(name, "SciPy's, on A.to_scipy()")
    raise AttributeError(f"gpula.sparse.linalg has no {name!r}. Use {advice}.")
