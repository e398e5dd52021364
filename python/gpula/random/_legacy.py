"""NumPy's older interface, whose one shared instance serves the module's functions."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula._array import Array, Data
from gpula._typing import DeviceLike
from gpula.random._generator import Generator
from gpula.random._stream import Seed, Size, Stream


def _with_plain_numbers(method: Callable[..., Any]) -> Callable[..., Any]:
    """As in NumPy, one draw is a Python number, unless a parameter is on the device."""

    @functools.wraps(method)
    def legacy(self: RandomState, *args: Any, **options: Any) -> Any:
        drawn = method(self._generator, *args, **options)
        if not isinstance(drawn, Array) or drawn.ndim > 0:
            return drawn
        return (
            drawn
            if any(isinstance(each, Array) for each in (*args, *options.values()))
            else drawn.item()
        )

    return legacy


class RandomState:
    """The methods of NumPy's RandomState, on the stream that `default_rng` gives for the seed."""

    __module__ = "gpula.random"

    def __init__(self, seed: Seed = None, *, device: DeviceLike = None) -> None:
        self._generator = Generator(seed, device=device)

    def __copy__(self) -> RandomState:
        return copy.deepcopy(self)

    @property
    def bit_generator(self) -> Stream:
        return self._generator.bit_generator

    def seed(self, seed: Seed = None) -> None:
        """Starts the stream of this seed, or an unpredictable one."""
        self._generator.bit_generator = Stream(seed)

    def get_state(self, legacy: bool = True) -> dict[str, Any]:
        """What `set_state` needs to repeat the draws that follow."""
        return self.bit_generator.state

    def set_state(self, state: dict[str, Any]) -> None:
        """Goes back to where `get_state` was called."""
        self.bit_generator.state = state

    def rand(self, *shape: int) -> Any:
        """Uniform in [0, 1)."""
        return self.random(shape)

    def randn(self, *shape: int) -> Any:
        """Normal, with mean 0 and variance 1."""
        return self.standard_normal(shape)

    def randint(
        self, low: Data, high: Data | None = None, size: Size = None, dtype: DTypeLike = np.int64
    ) -> Any:
        """Whole numbers from `low` up to `high`, or from 0 up to `low`."""
        return self._integers(low, high, size, dtype)

    def random_integers(self, low: Data, high: Data | None = None, size: Size = None) -> Any:
        """Whole numbers from `low` to `high`, or from 1 to `low`, both included."""
        return self._integers(*((1, low) if high is None else (low, high)), size, endpoint=True)

    _integers = _with_plain_numbers(Generator.integers)
    beta = _with_plain_numbers(Generator.beta)
    binomial = _with_plain_numbers(Generator.binomial)
    bytes = _with_plain_numbers(Generator.bytes)
    chisquare = _with_plain_numbers(Generator.chisquare)
    choice = _with_plain_numbers(Generator.choice)
    dirichlet = _with_plain_numbers(Generator.dirichlet)
    exponential = _with_plain_numbers(Generator.exponential)
    f = _with_plain_numbers(Generator.f)
    gamma = _with_plain_numbers(Generator.gamma)
    geometric = _with_plain_numbers(Generator.geometric)
    gumbel = _with_plain_numbers(Generator.gumbel)
    hypergeometric = _with_plain_numbers(Generator.hypergeometric)
    laplace = _with_plain_numbers(Generator.laplace)
    logistic = _with_plain_numbers(Generator.logistic)
    lognormal = _with_plain_numbers(Generator.lognormal)
    logseries = _with_plain_numbers(Generator.logseries)
    multinomial = _with_plain_numbers(Generator.multinomial)
    multivariate_normal = _with_plain_numbers(Generator.multivariate_normal)
    negative_binomial = _with_plain_numbers(Generator.negative_binomial)
    noncentral_chisquare = _with_plain_numbers(Generator.noncentral_chisquare)
    noncentral_f = _with_plain_numbers(Generator.noncentral_f)
    normal = _with_plain_numbers(Generator.normal)
    pareto = _with_plain_numbers(Generator.pareto)
    permutation = _with_plain_numbers(Generator.permutation)
    poisson = _with_plain_numbers(Generator.poisson)
    power = _with_plain_numbers(Generator.power)
    random = _with_plain_numbers(Generator.random)
    rayleigh = _with_plain_numbers(Generator.rayleigh)
    shuffle = _with_plain_numbers(Generator.shuffle)
    standard_cauchy = _with_plain_numbers(Generator.standard_cauchy)
    standard_exponential = _with_plain_numbers(Generator.standard_exponential)
    standard_gamma = _with_plain_numbers(Generator.standard_gamma)
    standard_normal = _with_plain_numbers(Generator.standard_normal)
    standard_t = _with_plain_numbers(Generator.standard_t)
    triangular = _with_plain_numbers(Generator.triangular)
    uniform = _with_plain_numbers(Generator.uniform)
    vonmises = _with_plain_numbers(Generator.vonmises)
    wald = _with_plain_numbers(Generator.wald)
    weibull = _with_plain_numbers(Generator.weibull)
    zipf = _with_plain_numbers(Generator.zipf)
    random_sample = random
