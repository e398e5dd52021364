"""NumPy's Generator."""

from __future__ import annotations

import copy
from typing import Any

from gpula._typing import DeviceLike
from gpula.random._continuous import Continuous
from gpula.random._discrete import Discrete
from gpula.random._multivariate import Multivariate
from gpula.random._sampling import Sampling
from gpula.random._stream import Seed, Stream


class Generator(Continuous, Discrete, Multivariate, Sampling):
    """A counter-based stream: a seed gives the same numbers on every device, and in R.

    The methods are those of NumPy's Generator, but the numbers are not NumPy's. The seed is a whole
    number, a list of them, or a SeedSequence. One of NumPy's generators is asked for a seed.
    """

    __module__ = "gpula.random"

    def __init__(self, seed: Seed, position: int = 0, device: DeviceLike = None) -> None:
        self.bit_generator = seed if isinstance(seed, Stream) else Stream(seed, position)
        self._device = device

    def __repr__(self) -> str:
        return f"{type(self).__name__}(Philox) of gpula"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.bit_generator,)

    def __deepcopy__(self, memo: object = None) -> Generator:
        """Unlike a pickle, a copy stays on its device."""
        return type(self)(copy.deepcopy(self.bit_generator), device=self._device)

    __copy__ = __deepcopy__

    def spawn(self, n_children: int) -> list[Generator]:
        """Generators that are independent of this one, of each other, and of earlier children."""
        return [
            Generator(child, device=self._device) for child in self.bit_generator.spawn(n_children)
        ]


def default_rng(seed: Seed = None, *, device: DeviceLike = None) -> Generator:
    """A generator, by default with an unpredictable seed and for the current device."""
    if isinstance(seed, Generator):
        return seed
    stream = getattr(seed, "bit_generator", None)
    return Generator(stream if isinstance(stream, Stream) else seed, device=device)
