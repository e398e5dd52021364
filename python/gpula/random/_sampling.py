"""Random choices and orders. What no device can hold, such as text, is picked from on the host."""

from __future__ import annotations

import math
from collections.abc import MutableSequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from gpula import _core
from gpula._arguments import device_of, dtype_or, integer_of, integers_of
from gpula._array import Array, Data
from gpula._conversion import asarray, device_among
from gpula._elementwise import abs, minimum
from gpula._fetching import has_labels
from gpula._output import store
from gpula._scalars import as_result
from gpula._searching import take_along_axis
from gpula._sorting import argsort, searchsorted
from gpula.random._stream import Draws, Size, Source, refuse


def _population(x: Any, device: _core.Device) -> Any:
    if isinstance(x, Array) or (isinstance(x, (list, tuple)) and x and isinstance(x[0], Array)):
        return asarray(x)
    host = np.asanyarray(x)
    return asarray(host, device=device) if host.dtype.kind in "biufc" else host


def _picked(population: Any, indices: Array, axis: int) -> Any:
    if isinstance(population, Array):
        return as_result(_core.gather(population, axis, [indices], True))
    return population.take(indices.to_numpy(), axis)


def _count_of(x: Any, name: str) -> int:
    count = integer_of(x, f"{name}: a count")
    if count < 0:
        raise ValueError(f"{name}: a count must not be negative, but is {count}")
    return count


def _labels_at(labels: Any, positions: Array, axis: int) -> Array:
    """Text and dates stay NumPy's, since a device cannot hold them."""
    return np.take(np.asarray(labels), positions.to_numpy(), axis)  # type: ignore[return-value]


def _is_count(x: Any) -> bool:
    return not isinstance(x, (list, tuple)) and np.ndim(x) == 0


class Sampling(Source):
    def _draws_on(self, device: _core.Device, size: Size) -> Draws:
        draws = Draws(self, size)
        draws.device = device
        return draws

    def _device_for(self, *values: Any) -> _core.Device:
        return device_among(values) or device_of(self._device)

    def _order(self, shape: Size, device: _core.Device, axis: int = -1) -> Array:
        keys = self._draws_on(device, shape).of("integers", 2**63, 0, dtype=np.uint64)
        return argsort(keys.astype(np.int64), axis=axis)

    def permutation(self, x: int | Data, axis: int = 0) -> Array:
        """The numbers below `x`, or a copy of an array or a list, shuffled along an axis."""
        if has_labels(x):
            return _labels_at(x, Sampling.permutation(self, np.shape(x)[axis]), axis)
        device = self._device_for(x)
        if _is_count(x):
            return self._order(_count_of(x, "permutation"), device)
        rows = _population(x, device)
        axis = normalize_axis_index(axis, rows.ndim)
        order = self._order(rows.shape[axis], self._device_for(rows))
        return _picked(rows, order, axis)  # type: ignore[no-any-return]

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Shuffles a device array, a NumPy array or a list along an axis, in place."""
        if isinstance(x, Array) and x.ndim > 0:
            x[...] = Sampling.permutation(self, x, axis)
        elif isinstance(x, np.ndarray) and x.ndim > 0:
            length = x.shape[normalize_axis_index(axis, x.ndim)]
            x[...] = _picked(x, self._order(length, self._device_for()), axis)
        elif isinstance(x, MutableSequence) and axis == 0:
            items = list(x)
            for place, source in enumerate(self._order(len(x), self._device_for()).tolist()):
                x[place] = items[source]
        else:
            raise TypeError(
                "shuffle takes an array with an axis, or a list along axis 0, not this "
                f"{type(x).__name__}. permutation() makes a shuffled copy."
            )

    def permuted(self, x: Data, *, axis: int | None = None, out: Array | None = None) -> Array:
        """A copy in which each slice along an axis, or else the whole, has its own random order."""
        values = asarray(x, device=self._device_for(x))
        if axis is None:
            return store(self.permutation(values.reshape(-1)).reshape(values.shape), out)
        order = self._order(values.shape, values.device, axis)
        return store(take_along_axis(values, order, axis=axis), out)

    def choice(
        self,
        a: int | Data,
        size: Size = None,
        replace: bool = True,
        p: Data | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Array:
        """A sample of the numbers below `a`, or of an array along an axis, in a random order."""
        if has_labels(a):
            return _labels_at(a, Sampling.choice(self, np.shape(a)[axis], size, replace, p), axis)
        device = self._device_for(a, p)
        population = None if _is_count(a) else _population(a, device)
        if population is None:
            count = _count_of(a, "choice")
        else:
            axis = normalize_axis_index(axis, population.ndim)
            count, device = population.shape[axis], device_among([population]) or device
        shape = [] if size is None else integers_of(size)
        wanted = math.prod(shape)
        if wanted > count and (count == 0 or not replace):
            raise ValueError(
                f"choice: cannot take a sample of {wanted} from {count}"
                + " without replacement" * (count > 0)
            )
        draws = self._draws_on(device, shape)
        if p is not None:
            indices = self._weighted(
                draws, _probabilities(p, count, 0 if replace else wanted, device), replace
            )
        elif replace:
            indices = draws.of("integers", 0, count, dtype=np.uint64).astype(np.int64)
        elif wanted <= count // 4:
            indices = draws.of("distinct", count, dtype=np.uint64).astype(np.int64)
        else:
            indices = self._order(count, device)[:wanted].reshape(shape)
        return as_result(indices) if population is None else _picked(population, indices, axis)

    def _weighted(self, draws: Draws, p: Array, replace: bool) -> Array:
        if replace:
            totals = p.cumsum()
            return minimum(
                searchsorted(totals, draws.uniform() * totals[-1], side="right"), len(p) - 1
            )
        # The order in which exponential clocks ring (Efraimidis and Spirakis, 2006).
        times = self._draws_on(p.device, len(p)).exponential() / abs(p)
        return argsort(times)[: math.prod(draws.shape)].reshape(draws.shape)


def _probabilities(p: Data, count: int, distinct: int, device: _core.Device) -> Array:
    chances = asarray(p, dtype_or(None, float, device), device=device)
    if chances.shape != (count,):
        raise ValueError(f"choice: p must have the shape {(count,)}, not {chances.shape}")
    is_single = np.float32 in (chances.dtype, getattr(p, "dtype", None))
    slack = math.sqrt(np.finfo(np.float32 if is_single else float).eps)
    faults = {
        "p must not be negative or NaN": ~(chances >= 0),
        "p must sum to 1": abs(chances.sum() - 1) > slack,
        f"fewer than {distinct} entries of p are above 0": distinct > 0
        and (chances > 0).sum() < distinct,
    }
    refuse("choice", faults)
    return chances
