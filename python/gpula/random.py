"""Seeded random numbers, made on the device."""

from __future__ import annotations

import operator
import secrets
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import (
    device_of,
    dtype_or,
    integer_of,
    integers_of,
    seed_of,
)
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._sorting import argsort
from gpula._typing import DeviceLike, ShapeLike

__all__ = ["Generator", "default_rng"]


class Generator:
    """A counter-based stream: a seed gives the same numbers on every device, and in R.

    The methods are those of NumPy's Generator, but the numbers are not NumPy's.
    """

    def __init__(self, seed: int, position: int = 0, device: DeviceLike = None) -> None:
        self._stream = _core.Generator(seed_of(seed), seed_of(position, "the position"))
        self._device = device

    def __reduce__(self) -> tuple[Any, ...]:
        return Generator, (self._stream.seed, self._stream.position)

    def __deepcopy__(self, memo: object = None) -> Generator:
        """Unlike a pickle, a copy stays on its device."""
        return Generator(self._stream.seed, self._stream.position, self._device)

    __copy__ = __deepcopy__

    def _request(self, size: ShapeLike | None, dtype: DTypeLike | None) -> tuple[Any, ...]:
        device = device_of(self._device)
        shape = [] if size is None else integers_of(size)
        return shape, dtype_or(dtype, float, device), device, _core.Order.C

    def random(self, size: ShapeLike | None = None, dtype: DTypeLike | None = None) -> Array:
        """Uniform in [0, 1)."""
        return self._stream.uniform(*self._request(size, dtype))

    def standard_normal(
        self, size: ShapeLike | None = None, dtype: DTypeLike | None = None
    ) -> Array:
        """Normal, with mean 0 and variance 1."""
        return self._stream.normal(*self._request(size, dtype))

    def uniform(self, low: Data = 0.0, high: Data = 1.0, size: ShapeLike | None = None) -> Array:
        """Uniform from `low` to `high`."""
        draws = self.random(_shape_for(size, low, high))
        return draws * high + (1 - draws) * low

    def normal(self, loc: Data = 0.0, scale: Data = 1.0, size: ShapeLike | None = None) -> Array:
        """Normal, with mean `loc` and standard deviation `scale`."""
        if np.any(np.less(scale, 0)):
            raise ValueError(f"normal: scale must not be negative, but is {scale!r}")
        return self.standard_normal(_shape_for(size, loc, scale)) * scale + loc

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: ShapeLike | None = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Array:
        """Whole numbers from `low` up to `high`, or from 0 up to `low`."""
        low, high = map(operator.index, (0, low) if high is None else (low, high))
        last = high if endpoint else high - 1
        if not all(-(2**63) <= bound < 2**63 for bound in (low, last)):
            raise ValueError(f"integers: the bounds {low} and {high} must fit in int64")
        return self._stream.integers(low, last, *self._request(size, dtype))

    def permutation(self, x: int | Data) -> Array:
        """The numbers below `x`, or the rows of an array or a list, in a random order."""
        if np.ndim(x) == 0:
            count = integer_of(x, "permutation: a count")
            return argsort(self.integers(-(2**63), 2**63, count))
        rows = x if isinstance(x, Array) else asarray(x, device=self._device)
        return rows[self.permutation(len(rows)).to_device(rows.device)]


def _shape_for(size: ShapeLike | None, *parameters: Data) -> ShapeLike:
    common = np.broadcast_shapes(*map(np.shape, parameters))
    if size is None:
        return common
    shape = integers_of(size)
    # Otherwise several elements would share one draw.
    if _core.broadcast_shapes(common, shape, "random numbers") != shape:
        raise ValueError(f"parameters of shape {common} do not fit in the size {size}")
    return shape


def default_rng(seed: int | Generator | None = None, *, device: DeviceLike = None) -> Generator:
    """A generator, by default with an unpredictable seed and for the current device."""
    if isinstance(seed, Generator):
        return seed
    return Generator(secrets.randbits(64) if seed is None else seed, device=device)
