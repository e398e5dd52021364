"""QR and singular values, and what is built on them."""

from __future__ import annotations

import operator
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from gpula import _core
from gpula._arguments import integer_of, limit_of, seed_of
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._searching import where
from gpula._statistics import count_nonzero
from gpula.linalg import _eigen
from gpula.linalg._arguments import adjoint

__all__ = ["matrix_rank", "pinv", "qr", "svd", "svdvals", "truncated_svd"]


class QRResult(NamedTuple):
    Q: Array
    R: Array


# Pickles name this module.
EigResult = _eigen.EigResult


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


@overload
def qr(a: Data, mode: Literal["reduced", "complete"] = "reduced") -> QRResult: ...
@overload
def qr(a: Data, mode: Literal["r"]) -> Array: ...
def qr(a: Data, mode: str = "reduced") -> Any:
    """Householder QR. Q is square with `mode="complete"`, and `mode="r"` gives R alone."""
    a = asarray(a)
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"qr: mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    if mode == "r":
        return _core.triangular_factor(a)
    return QRResult(*_core.qr(a, mode == "complete"))


def _completed(a: Data, is_hermitian: bool) -> Array:
    """Of a matrix that is said to be Hermitian, NumPy reads only the lower triangle."""
    x = asarray(a)
    if not is_hermitian or x.ndim < 2:
        return x
    return _core.lower_triangle(x, 0) + adjoint(_core.lower_triangle(x, -1))


@overload
def svd(
    a: Data, full_matrices: bool = True, compute_uv: Literal[True] = True, hermitian: bool = False
) -> SVDResult: ...
@overload
def svd(
    a: Data, full_matrices: bool = True, *, compute_uv: Literal[False], hermitian: bool = False
) -> Array: ...
def svd(
    a: Data, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """`a = U @ diag(S) @ Vh`, with S descending."""
    a = _completed(a, hermitian)
    if not compute_uv:
        return svdvals(a)
    u, values, v = _core.svd(a, full_matrices)
    return SVDResult(u, values, adjoint(v))


def svdvals(x: Data, /) -> Array:
    """The singular values, descending."""
    return _core.singular_values(asarray(x))


def truncated_svd(
    x: Data, /, rank: int, *, oversamples: int = 10, iterations: int = 4, seed: int = 0
) -> SVDResult:
    """The leading `rank` terms of the SVD, approximately, by a randomised method.

    Where the singular values fall slowly, more `oversamples` or `iterations` give more digits.
    """
    if not -(2**31) <= operator.index(iterations) < 2**31:
        raise ValueError(f"truncated_svd: iterations must be from 0 to 2**31 - 1, not {iterations}")
    counts = integer_of(rank, "truncated_svd: the rank"), limit_of(oversamples), iterations
    u, values, v = _core.truncated_svd(asarray(x), *counts, seed_of(seed))
    return SVDResult(u, values, adjoint(v))


def in_safe_range(x: Array) -> tuple[Array, Array]:
    """The matrices over divisors that keep their singular values in range, and those divisors."""
    if x.ndim < 2:
        raise np.linalg.LinAlgError(f"a matrix has two dimensions, not shape {x.shape}")
    scales = _core.safe_scales(x, [-2, -1])
    return x / scales, scales


def _significant(values: Array, shape: tuple[int, ...], rtol: float | Array | None) -> Array:
    if rtol is None:
        rtol = max(shape[-2:]) * float(np.finfo(values.dtype).eps)
    elif not isinstance(rtol, (int, float)):
        rtol = asarray(rtol, device=values.device)[..., None]
    return values > values[..., :1] * rtol


def matrix_rank(
    A: Data,
    tol: float | Array | None = None,
    hermitian: bool = False,
    *,
    rtol: float | Array | None = None,
) -> Array:
    """How many singular values exceed `tol`, or `rtol` times the largest."""
    A = _completed(A, hermitian)
    if A.ndim < 2 and tol is None and rtol is None:
        return count_nonzero(A.any())
    scaled, scales = in_safe_range(A.reshape(1, -1) if A.ndim < 2 else A)
    values = svdvals(scaled)
    if tol is None:
        return count_nonzero(_significant(values, A.shape, rtol), axis=-1)
    return count_nonzero(
        values * scales[..., 0] > asarray(tol, device=A.device)[..., None], axis=-1
    )


def pinv(
    a: Data,
    rcond: float | Array | None = None,
    hermitian: bool = False,
    *,
    rtol: float | Array | None = None,
) -> Array:
    """The pseudo-inverse. Singular values up to `rtol` (or `rcond`) times the largest are 0."""
    a, scales = in_safe_range(_completed(a, hermitian))
    u, values, vh = svd(a, full_matrices=False)
    kept = _significant(values, a.shape, rcond if rtol is None else rtol)
    return adjoint((u * where(kept, 1 / values, 0)[..., None, :]) @ vh) / scales
