"""Distributions of one whole number."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._elementwise import ceil, exp, floor, log1p, maximum
from gpula.random._stream import Draws, Size, Source, outside, refuse

# Its draws still fit in int64.
_LARGEST_MEAN = 9.2e18


def _bound(value: Any) -> Any:
    """A Python integer, or an array of integers. As in NumPy, fractions are dropped."""
    if type(value) is int:
        return value
    bounds = value if isinstance(value, Array) else np.asarray(value)
    if bounds.ndim == 0:
        return int(value)
    return bounds if bounds.dtype.kind in "iu" else bounds.astype(np.int64)


@functools.cache
def _limits(whole: Any) -> tuple[int, int]:
    return (0, 1) if whole.kind == "b" else (np.iinfo(whole).min, np.iinfo(whole).max)


def _wrapped(bound: Any, device: _core.Device) -> Any:
    return bound % 2**64 if type(bound) is int else asarray(bound, device=device).astype(np.uint64)


def whole_part(x: Any) -> Any:
    return x if isinstance(x, Array) and x.dtype.kind != "f" else x // 1


def _log_complement(p: Any) -> Any:
    if isinstance(p, Array):
        return log1p(-1.0 * p)
    with np.errstate(divide="ignore"):
        logs = np.log1p(-p)
    return logs if logs.ndim else float(logs)


class Discrete(Source):
    def integers(
        self,
        low: Data,
        high: Data | None = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Array:
        """Whole numbers from `low` up to `high`, or from 0 up to `low`."""
        first, end = map(_bound, (0, low) if high is None else (low, high))
        whole = _core.checked_dtype(np.int64 if dtype is None else dtype)
        if whole.kind not in "biu":
            raise TypeError(f"random integers cannot be of type {whole}")
        least, most = _limits(whole)
        shown = f"{first} and {end}" if type(first) is type(end) is int else "given"
        is_empty = first > end if endpoint else first >= end
        is_too_wide = (first < least) | (end > most + (not endpoint))
        faults = {
            f"the range of the bounds {shown} must not be empty": is_empty,
            f"the bounds {shown} must fit in {whole}": is_too_wide,
        }
        refuse("integers", faults)
        draws = Draws(self, size, *(each for each in (first, end) if type(each) is not int))
        start = _wrapped(first, draws.device)
        span = _wrapped(end, draws.device) - start + int(endpoint)
        span = span % 2**64 if type(span) is int else span
        return draws.of("integers", start, span, dtype=np.uint64).astype(whole, copy=False)

    def bytes(self, length: int) -> bytes:
        """Random bytes, on the host."""
        if operator.index(length) < 0:
            raise ValueError(f"bytes: the length must not be negative, but is {length}")
        words = self.integers(2**64, size=-(-length // 8), dtype=np.uint64)
        return words.to_numpy().tobytes()[:length]

    def binomial(self, n: Data, p: Data, size: Size = None) -> Array:
        """The successes in `n` trials."""
        draws = Draws(self, size, n, p)
        trials, chance = draws.parameters
        is_whole = isinstance(trials, Array) and trials.dtype.kind != "f"
        faults = {
            "n must not be negative, and must fit in int64": trials < 0
            if is_whole
            else outside(trials, 0, 2.0**63),
            "p must be from 0 to 1": outside(chance, 0, 1),
        }
        refuse("binomial", faults)
        return draws.counts("rbinom", whole_part(trials), chance)

    def poisson(self, lam: Data = 1.0, size: Size = None) -> Array:
        """Poisson, with mean `lam`."""
        draws = Draws(self, size, lam)
        (mean,) = draws.parameters
        refuse("poisson", {"lam must be from 0 to 9.2e18": outside(mean, 0, _LARGEST_MEAN)})
        return draws.counts("rpois", mean)

    def negative_binomial(self, n: Data, p: Data, size: Size = None) -> Array:
        """The failures before `n` successes."""
        draws = Draws(self, size, n, p)
        successes, chance = draws.parameters
        faults = {
            "n must be positive": (successes <= 0) | (successes != successes),
            "p must be above 0, and at most 1": outside(chance, 0, 1) | (chance == 0),
            "the draws would not fit in int64": (successes + 10) * (1 - chance)
            > _LARGEST_MEAN / 10 * chance,
        }
        refuse("negative_binomial", faults)
        return draws.counts("rpois", draws.of("rgamma", successes, (1 - chance) / chance))

    def geometric(self, p: Data, size: Size = None) -> Array:
        """The trials up to and including the first success."""
        draws = Draws(self, size, p)
        (chance,) = draws.parameters
        refuse(
            "geometric", {"p must be above 0, and at most 1": outside(chance, 0, 1) | (chance == 0)}
        )
        return maximum(ceil(draws.exponential() / -_log_complement(chance)), 1).astype(np.int64)

    def hypergeometric(self, ngood: Data, nbad: Data, nsample: Data, size: Size = None) -> Array:
        """The good items among `nsample` that are taken without replacement."""
        draws = Draws(self, size, ngood, nbad, nsample)
        good, bad, taken = (1.0 * whole_part(each) for each in draws.parameters)
        faults = {
            "ngood and nbad must be from 0 to 10**15": outside(good, 0, 1e15)
            | outside(bad, 0, 1e15),
            "nsample must be from 0 to ngood + nbad": outside(taken, 0, math.inf)
            | (taken > good + bad),
        }
        refuse("hypergeometric", faults)
        return draws.counts("rhyper", good, bad, taken)

    def logseries(self, p: Data, size: Size = None) -> Array:
        """From 1, with probabilities in proportion to `p ** k / k`."""
        draws = Draws(self, size, p)
        (chance,) = draws.parameters
        refuse(
            "logseries", {"p must be from 0, and below 1": outside(chance, 0, 1) | (chance == 1)}
        )
        # Kemp's mixture of geometric distributions.
        rate = -log1p(-exp(draws.of("open_uniform") * _log_complement(chance)))
        return (floor(draws.exponential() / rate) + 1).astype(np.int64)

    def zipf(self, a: Data, size: Size = None) -> Array:
        """From 1, with probabilities in proportion to `k ** -a`."""
        draws = Draws(self, size, a)
        (exponent,) = draws.parameters
        refuse("zipf", {"a must be above 1": (exponent <= 1) | (exponent != exponent)})
        return draws.counts("rzipf", exponent)
