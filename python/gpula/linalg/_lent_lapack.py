"""NumPy's LAPACK, which serves on a CPU device. gpula/lent_lapack.hpp states the routines."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpula import _core

Stack = NDArray[Any]


def _determinant(a: Stack, _: float) -> Sequence[Stack]:
    with np.errstate(all="ignore"):
        sign, logarithm = (part[:, None, None] for part in np.linalg.slogdet(a))
        value = sign * np.exp(logarithm)
    return (sign, logarithm, value) if (logarithm < np.inf).all() else ()


def _least_squares(a: Stack, b: Stack, cutoff: float) -> Sequence[Stack]:
    x, residuals, rank, values = np.linalg.lstsq(a[0], b[0], cutoff)
    return x[None], values[None, :, None], np.full((1, 1, 1), float(rank)), residuals[None, :, None]


def _eigensystem(a: Stack, upper: float) -> Sequence[Stack]:
    values, vectors = np.linalg.eigh(a, "U" if upper else "L")
    return values[..., None], vectors


def _svd(a: Stack, complete: float) -> Sequence[Stack]:
    u, values, vh = np.linalg.svd(a, bool(complete))
    return u, values[..., None], vh.conj().mT


_ROUTINES: dict[str, Callable[..., Sequence[Stack]]] = {
    "solve": lambda a, b, _: [np.linalg.solve(a, b)],
    "inverse": lambda a, _: [np.linalg.inv(a)],
    "determinant": _determinant,
    "cholesky": lambda a, _: [np.linalg.cholesky(a)],
    "qr": lambda a, complete: np.linalg.qr(a, "complete" if complete else "reduced"),
    "triangular_factor": lambda a, _: [np.asarray(np.linalg.qr(a, "r"))],
    "least_squares": _least_squares,
    "eigensystem": _eigensystem,
    "eigenvalues": lambda a, upper: [np.linalg.eigvalsh(a, "U" if upper else "L")[..., None]],
    "svd": _svd,
    "singular_values": lambda a, _: [np.linalg.svdvals(a)[..., None]],
}


def _run(routine: str, operands: list[Stack], option: float) -> Sequence[Stack]:
    try:
        return _ROUTINES[routine](*operands, option)
    except np.linalg.LinAlgError:
        return ()


def lend_lapack() -> None:
    _core.lend_lapack(_run)
