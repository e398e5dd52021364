"""Distributions of vectors."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from gpula import linalg
from gpula._arguments import device_of, dtype_or, integers_of
from gpula._array import Array, Data
from gpula._conversion import asarray, device_among
from gpula._creation import zeros
from gpula._elementwise import abs, exp, maximum, sqrt
from gpula._host import warn
from gpula._manipulation import broadcast_to, concat, stack
from gpula._searching import where
from gpula.random._discrete import whole_part
from gpula.random._stream import Draws, Size, Source, outside, refuse


def _shape_of(size: Size) -> list[int]:
    return [] if size is None else integers_of(size)


def _square_root(cov: Array, method: str, tol: float) -> tuple[Array, bool]:
    """A matrix whose product with its transpose is `cov`, and whether there is one."""
    slack = max(tol, len(cov) * float(np.finfo(cov.dtype).eps))
    is_symmetric = bool((abs(cov - cov.T) <= slack * (1 + abs(cov))).all())
    try:
        return linalg.cholesky(cov), is_symmetric
    except np.linalg.LinAlgError:
        if method == "cholesky":
            raise
    values, vectors = linalg.eigh(cov)
    # Unlike the vectors' signs, the symmetric root is the same on every device.
    root = (vectors * sqrt(maximum(values, 0))) @ vectors.T
    return root, is_symmetric and bool(values[0] >= -slack * (1 + values[-1]))


def _shared_out(
    totals: Array, weights: Array, first_share: Callable[[Array, Array, Array], Array]
) -> Array:
    """Divides totals along the last axis of `weights`: between halves, then theirs, and so on."""
    count = weights.shape[-1]
    padding = zeros(
        (*weights.shape[:-1], (1 << (count - 1).bit_length()) - count),
        dtype=weights.dtype,
        device=weights.device,
    )
    levels = [concat([weights, padding], axis=-1)]
    while levels[-1].shape[-1] > 1:
        levels.append(levels[-1][..., ::2] + levels[-1][..., 1::2])
    shares = totals[..., None]
    for level in reversed(levels[:-1]):
        first = first_share(shares, level[..., ::2], level[..., 1::2])
        shares = stack([first, shares - first], axis=-1).reshape(*totals.shape, level.shape[-1])
    return shares[..., :count].astype(np.int64)


class Multivariate(Source):
    def _reals(self, *values: Data) -> list[Array]:
        device = device_of(self._device or device_among(values))
        for each in values:
            if getattr(each, "dtype", np.dtype(float)).kind == "c":
                raise TypeError("a distribution's parameters must be real, not complex")
        return [asarray(each, dtype_or(None, float, device), device=device) for each in values]

    def multivariate_normal(
        self,
        mean: Data,
        cov: Data,
        size: Size = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
    ) -> Array:
        """Normal vectors, along the last axis.

        Whatever the `method`, Cholesky's factor serves if there is one.
        """
        if method not in ("svd", "eigh", "cholesky"):
            raise ValueError(
                f"multivariate_normal: method must be 'svd', 'eigh' or 'cholesky', not {method!r}"
            )
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(
                "multivariate_normal: check_valid must be 'warn', 'raise' or 'ignore', "
                f"not {check_valid!r}"
            )
        centre, spread = self._reals(mean, cov)
        if centre.ndim != 1 or spread.shape != centre.shape * 2:
            raise ValueError(
                "multivariate_normal: mean must be a vector, and cov a square matrix of the same "
                f"length, but their shapes are {centre.shape} and {spread.shape}"
            )
        root, is_valid = _square_root(spread, method, tol)
        complaint = "covariance is not symmetric positive-semidefinite."
        if not is_valid and check_valid == "raise":
            raise ValueError(complaint)
        if not is_valid and check_valid == "warn":
            warn(complaint, RuntimeWarning)
        shape = _shape_of(size)
        standard = Draws(self, (math.prod(shape), len(centre)), centre).normal()
        return (standard @ root.T + centre).reshape(*shape, len(centre))

    def dirichlet(self, alpha: Data, size: Size = None) -> Array:
        """Shares of 1, along the last axis."""
        (shapes,) = self._reals(alpha)
        if shapes.ndim != 1:
            raise ValueError(f"dirichlet: alpha must be a vector, not of shape {shapes.shape}")
        refuse("dirichlet", {"alpha must not be negative": shapes < 0})
        # In logarithms, since the gamma variates of small shapes all underflow.
        logs = Draws(self, (*_shape_of(size), len(shapes)), shapes).of("rlog_gamma", shapes)
        weights = exp(logs - logs.max(axis=-1, keepdims=True))
        return weights / weights.sum(axis=-1, keepdims=True)

    def multinomial(self, n: Data, pvals: Data, size: Size = None) -> Array:
        """How `n` trials fall along the last axis of `pvals`, whose last entry takes the rest."""
        trials, chances = self._reals(n, pvals)
        if chances.ndim == 0 or chances.shape[-1] == 0:
            raise ValueError(
                f"multinomial: pvals needs entries along a last axis, but has shape {chances.shape}"
            )
        rest = 1 - chances[..., :-1].sum(axis=-1, keepdims=True)
        is_single = np.float32 in (chances.dtype, getattr(pvals, "dtype", None))
        faults = {
            "n must not be negative": outside(trials, 0, 2.0**63),
            "pvals must be from 0 to 1": outside(chances, 0, 1).any(),
            "the sum of pvals[:-1] must not be above 1": (
                rest < (-1e-6 if is_single else -1e-12)
            ).any(),
        }
        refuse("multinomial", faults)
        shape = Draws(self, size, trials, rest[..., 0]).shape

        def first_share(total: Array, first: Array, second: Array) -> Array:
            chance = where(first > 0, first / (first + second), 0.0)
            return Draws(self, None, total, chance).of("rbinom", total, chance)

        weights = concat([chances[..., :-1], maximum(rest, 0)], axis=-1)
        return _shared_out(broadcast_to(whole_part(trials), shape), weights, first_share)

    def multivariate_hypergeometric(
        self, colors: Data, nsample: int, size: Size = None, method: str = "marginals"
    ) -> Array:
        """How many of each colour are among `nsample` items that are taken without replacement."""
        counts, taken = self._reals(colors, nsample)
        if counts.ndim != 1 or len(counts) == 0 or taken.ndim != 0:
            raise ValueError(
                "multivariate_hypergeometric: colors must be a vector, and nsample a number"
            )
        faults = {
            "colors must be counts": outside(counts, 0, 1e15) | (counts % 1 != 0),
            "nsample must be a count, and at most the sum of colors": (taken % 1 != 0)
            | (taken < 0)
            | (taken > counts.sum()),
        }
        refuse("multivariate_hypergeometric", faults)

        def first_share(total: Array, first: Array, second: Array) -> Array:
            return Draws(self, None, total, first).of("rhyper", first, second, total)

        return _shared_out(broadcast_to(taken, _shape_of(size)), counts, first_share)
