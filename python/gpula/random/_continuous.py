"""Distributions of one real number."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import DTypeLike

from gpula._array import Array, Data
from gpula._elementwise import abs, add, cos, exp, expm1, log, multiply, remainder, sign, sin, sqrt
from gpula._output import store
from gpula._searching import where
from gpula.random._stream import Draws, Size, Source, refuse


def _placed(standard: Array, loc: Any, scale: Any) -> Array:
    return add(standard * scale, loc)


def _size_for(size: Size, out: Array | None) -> Size:
    return out.shape if size is None and out is not None else size


def _noncentral_chisquare(draws: Draws, df: Any, nonc: Any) -> Array:
    return draws.of("rchisq", 2 * draws.of("rpois", nonc / 2) + df)


class Continuous(Source):
    def _located(self, name: str, loc: Data, scale: Data, size: Size) -> Draws:
        draws = Draws(self, size, loc, scale)
        refuse(name, {"scale must not be negative": draws.parameters[1] < 0})
        return draws

    def _positive(self, name: str, size: Size, **parameters: Data) -> Draws:
        draws = Draws(self, size, *parameters.values())
        named = zip(parameters, draws.parameters, strict=True)
        refuse(name, {f"{key} must be positive": value <= 0 for key, value in named})
        return draws

    def _not_negative(self, name: str, size: Size, **parameters: Data) -> Draws:
        draws = Draws(self, size, *parameters.values())
        named = zip(parameters, draws.parameters, strict=True)
        refuse(name, {f"{key} must not be negative": value < 0 for key, value in named})
        return draws

    def random(
        self, size: Size = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """Uniform in [0, 1)."""
        return store(Draws(self, _size_for(size, out)).uniform(dtype), out)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """Normal, with mean 0 and variance 1."""
        return store(Draws(self, _size_for(size, out)).normal(dtype), out)

    def standard_exponential(
        self,
        size: Size = None,
        dtype: DTypeLike | None = None,
        method: str = "zig",
        out: Array | None = None,
    ) -> Array:
        """Exponential, with mean 1. The `method` is always inversion."""
        return store(Draws(self, _size_for(size, out)).exponential(dtype), out)

    def standard_gamma(
        self,
        shape: Data,
        size: Size = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> Array:
        """Gamma, with scale 1."""
        draws = self._not_negative("standard_gamma", _size_for(size, out), shape=shape)
        return store(draws.of("rgamma", *draws.parameters, 1.0, dtype=dtype), out)

    def standard_cauchy(self, size: Size = None) -> Array:
        """Cauchy, with median 0 and quartiles at -1 and 1."""
        angle = Draws(self, size).of("open_uniform") * math.pi
        return cos(angle) / sin(angle)

    def standard_t(self, df: Data, size: Size = None) -> Array:
        """Student's t."""
        draws = self._positive("standard_t", size, df=df)
        return draws.of("rt", *draws.parameters)

    def uniform(self, low: Data = 0.0, high: Data = 1.0, size: Size = None) -> Array:
        """Uniform from `low` to `high`."""
        draws = Draws(self, size, low, high)
        return draws.of("uniform", *draws.parameters)

    def normal(self, loc: Data = 0.0, scale: Data = 1.0, size: Size = None) -> Array:
        """Normal, with mean `loc` and standard deviation `scale`."""
        draws = self._located("normal", loc, scale, size)
        return draws.of("normal", *draws.parameters)

    def lognormal(self, mean: Data = 0.0, sigma: Data = 1.0, size: Size = None) -> Array:
        """The exponential of a normal number."""
        draws = self._located("lognormal", mean, sigma, size)
        return exp(draws.of("normal", *draws.parameters))

    def logistic(self, loc: Data = 0.0, scale: Data = 1.0, size: Size = None) -> Array:
        """Logistic."""
        draws = self._located("logistic", loc, scale, size)
        return draws.of("rlogis", *draws.parameters)

    def laplace(self, loc: Data = 0.0, scale: Data = 1.0, size: Size = None) -> Array:
        """Laplace's double exponential."""
        draws = self._located("laplace", loc, scale, size)
        u = draws.of("open_uniform")
        return _placed(sign(0.5 - u) * log(2 * where(u < 0.5, u, 1 - u)), *draws.parameters)

    def gumbel(self, loc: Data = 0.0, scale: Data = 1.0, size: Size = None) -> Array:
        """Gumbel's distribution of maxima."""
        draws = self._located("gumbel", loc, scale, size)
        return _placed(-log(draws.exponential()), *draws.parameters)

    def exponential(self, scale: Data = 1.0, size: Size = None) -> Array:
        """Exponential, with mean `scale`."""
        draws = self._not_negative("exponential", size, scale=scale)
        return draws.of("exponential", 0.0, *draws.parameters)

    def rayleigh(self, scale: Data = 1.0, size: Size = None) -> Array:
        """Rayleigh, with mode `scale`."""
        draws = self._not_negative("rayleigh", size, scale=scale)
        return multiply(sqrt(2 * draws.exponential()), draws.parameters[0])

    def weibull(self, a: Data, size: Size = None) -> Array:
        """Weibull, with shape `a`."""
        draws = self._not_negative("weibull", size, a=a)
        (shape,) = draws.parameters
        return where(shape == 0, 0.0, exp(log(draws.exponential()) / shape))

    def pareto(self, a: Data, size: Size = None) -> Array:
        """Pareto's second kind, or Lomax, which starts at 0."""
        draws = self._positive("pareto", size, a=a)
        return expm1(draws.exponential() / draws.parameters[0])

    def power(self, a: Data, size: Size = None) -> Array:
        """In [0, 1], with the density `a * x ** (a - 1)`."""
        draws = self._positive("power", size, a=a)
        return exp(-draws.exponential() / draws.parameters[0])

    def gamma(self, shape: Data, scale: Data = 1.0, size: Size = None) -> Array:
        """Gamma, with mean `shape * scale`."""
        draws = self._not_negative("gamma", size, shape=shape, scale=scale)
        return draws.of("rgamma", *draws.parameters)

    def beta(self, a: Data, b: Data, size: Size = None) -> Array:
        """Beta, with mean `a / (a + b)`."""
        draws = self._positive("beta", size, a=a, b=b)
        return draws.of("rbeta", *draws.parameters)

    def chisquare(self, df: Data, size: Size = None) -> Array:
        """Chi-squared."""
        draws = self._positive("chisquare", size, df=df)
        return draws.of("rchisq", *draws.parameters)

    def f(self, dfnum: Data, dfden: Data, size: Size = None) -> Array:
        """Fisher's F."""
        draws = self._positive("f", size, dfnum=dfnum, dfden=dfden)
        return draws.of("rf", *draws.parameters)

    def noncentral_chisquare(self, df: Data, nonc: Data, size: Size = None) -> Array:
        """Chi-squared, with mean `df + nonc`."""
        draws = Draws(self, size, df, nonc)
        freedom, shift = draws.parameters
        refuse(
            "noncentral_chisquare",
            {"df must be positive": freedom <= 0, "nonc must not be negative": shift < 0},
        )
        return _noncentral_chisquare(draws, freedom, shift)

    def noncentral_f(self, dfnum: Data, dfden: Data, nonc: Data, size: Size = None) -> Array:
        """Fisher's F, with a noncentral numerator."""
        draws = Draws(self, size, dfnum, dfden, nonc)
        above, below, shift = draws.parameters
        faults = {
            "dfnum and dfden must be positive": (above <= 0) | (below <= 0),
            "nonc must not be negative": shift < 0,
        }
        refuse("noncentral_f", faults)
        numerator = _noncentral_chisquare(draws, above, shift) / above
        return multiply(numerator, below / draws.of("rchisq", below))

    def triangular(self, left: Data, mode: Data, right: Data, size: Size = None) -> Array:
        """With a density that rises from `left` to `mode`, and falls to `right`."""
        draws = Draws(self, size, left, mode, right)
        low, peak, high = draws.parameters
        faults = {
            "mode must be from left to right": (low > peak) | (peak > high),
            "left and right must differ": low == high,
        }
        refuse("triangular", faults)
        u, width = draws.uniform(), high - low
        rising, falling = sqrt(u * ((peak - low) * width)), sqrt((1 - u) * ((high - peak) * width))
        return where(u * width <= peak - low, rising + low, -falling + high)

    def vonmises(self, mu: Data, kappa: Data, size: Size = None) -> Array:
        """Angles from -pi to pi, about `mu`, with concentration `kappa`."""
        draws = Draws(self, size, mu, kappa)
        centre, concentration = draws.parameters
        refuse("vonmises", {"kappa must not be negative": concentration < 0})
        angle = draws.of("rvonmises", concentration) + centre
        return where(abs(angle) <= math.pi, angle, remainder(angle + math.pi, math.tau) - math.pi)

    def wald(self, mean: Data, scale: Data, size: Size = None) -> Array:
        """Inverse Gaussian, by the method of Michael, Schucany and Haas (1976)."""
        draws = self._positive("wald", size, mean=mean, scale=scale)
        centre, shape = draws.parameters
        y = draws.normal() ** 2 * (centre / (2 * shape))
        root = 1 + y + sqrt(y) * sqrt(y + 2)
        return multiply(where(draws.uniform() * (1 + root) <= root, 1 / root, root), centre)
