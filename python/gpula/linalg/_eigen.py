"""Eigenvalues and eigenvectors."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._core import Triangle

__all__ = ["eig", "eigh", "eigvals", "eigvalsh"]


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


def _triangle_named(letter: str, lower: bool | None) -> Triangle:
    if not isinstance(letter, str) or letter not in ("L", "U", "l", "u"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {letter!r}")
    return Triangle.lower if (letter in "Ll" if lower is None else lower) else Triangle.upper


@overload
def eigh(
    a: Data, b: Data | str | None = None, UPLO: str = "L", *, lower: bool | None = None,
    eigvals_only: Literal[False] = False, type: int = 1,
) -> EigResult: ...  # fmt: skip
@overload
def eigh(
    a: Data, b: Data | str | None = None, UPLO: str = "L", *, lower: bool | None = None,
    eigvals_only: Literal[True], type: int = 1,
) -> Array: ...  # fmt: skip
def eigh(
    a: Data,
    b: Data | str | None = None,
    UPLO: str = "L",
    *,
    lower: bool | None = None,
    eigvals_only: bool = False,
    type: int = 1,
) -> Any:
    """Ascending eigenvalues, and vectors in columns, from one triangle of a Hermitian matrix.

    The second argument is NumPy's `UPLO`, or SciPy's positive definite `b`. With `b`, the problem
    is `a @ v = w * b @ v`; with `type` 2 it is `a @ b @ v = w * v`, and with 3 `b @ a @ v = w * v`.
    SciPy's `lower`, if given, overrides `UPLO`.
    """
    if isinstance(b, str):
        UPLO = b
        b = None
    triangle = _triangle_named(UPLO, lower)
    if type not in (1, 2, 3):
        raise ValueError(f"eigh: type must be 1, 2 or 3, not {type!r}")
    if b is not None:
        a, b = arrays_of(a, b)
        if eigvals_only:
            return _core.generalised_eigenvalues(a, b, triangle, int(type))
        return EigResult(*_core.generalised_eigensystem(a, b, triangle, int(type)))
    a = asarray(a)
    if eigvals_only:
        return _core.symmetric_eigenvalues(a, triangle)
    return EigResult(*_core.symmetric_eigensystem(a, triangle))


def eigvalsh(
    a: Data,
    b: Data | str | None = None,
    UPLO: str = "L",
    *,
    lower: bool | None = None,
    type: int = 1,
) -> Array:
    """The eigenvalues that `eigh` gives, without the vectors."""
    return eigh(a, b, UPLO, lower=lower, eigvals_only=True, type=type)


def _as_complex_beside(x: Array, found: NDArray[Any]) -> Array:
    return asarray(found.astype(np.result_type(found.dtype, np.complex64)), device=x.device)


def eig(a: Data) -> EigResult:
    """Complex eigenvalues and vectors of any square matrix, computed on the host."""
    a = asarray(a)
    return EigResult(*(_as_complex_beside(a, part) for part in np.linalg.eig(a.to_numpy())))


def eigvals(a: Data) -> Array:
    """Complex eigenvalues of any square matrix, computed on the host."""
    a = asarray(a)
    return _as_complex_beside(a, np.linalg.eigvals(a.to_numpy()))
