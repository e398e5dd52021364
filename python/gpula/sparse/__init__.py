"""Sparse matrices on a device, with SciPy's names and arguments. `linalg` holds the solvers."""

from typing import Any

from gpula.sparse import linalg as linalg
from gpula.sparse._building import (
    block_array,
    block_diag,
    bmat,
    diags,
    diags_array,
    eye,
    eye_array,
    find,
    hstack,
    identity,
    issparse,
    kron,
    kronsum,
    tril,
    triu,
    vstack,
)
from gpula.sparse._matrix import coo_array, coo_matrix, csc_array, csc_matrix, csr_array, csr_matrix
from gpula.sparse.linalg import (
    Preconditioner,
    Solution,
    bicgstab,
    cg,
    eigsh,
    gmres,
    pca,
    spsolve,
    svds,
)

__all__ = [
    "Preconditioner", "Solution", "bicgstab", "block_array", "block_diag", "bmat", "cg",
    "coo_array", "coo_matrix", "csc_array", "csc_matrix", "csr_array", "csr_matrix", "diags",
    "diags_array", "eigsh", "eye", "eye_array", "find", "gmres", "hstack", "identity", "issparse",
    "kron", "kronsum", "linalg", "pca", "spsolve", "svds", "tril", "triu", "vstack",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in linalg.__all__:
        return getattr(linalg, name)
    raise AttributeError(
        f"gpula.sparse has no {name!r}. Use SciPy's, and put the result on a device with csr_array."
    )
