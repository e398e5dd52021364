"""A seeded stream, and what all distributions do with their arguments."""

from __future__ import annotations

import operator
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import device_of, dtype_or, integers_of, seed_of
from gpula._array import Array, Data
from gpula._conversion import asarray, device_among
from gpula._typing import DeviceLike, ShapeLike

Size = ShapeLike | None
Seed = Any


def _sequence_of(seed: Seed) -> SeedSequence:
    if isinstance(seed, SeedSequence):
        return seed
    if isinstance(seed, (np.random.BitGenerator, np.random.Generator, np.random.RandomState)):
        seed = int.from_bytes(np.random.default_rng(seed).bytes(8), "little")
    elif isinstance(seed, Array):
        seed = seed.tolist()
    try:
        return SeedSequence(secrets.randbits(64) if seed is None else seed)
    except (TypeError, ValueError) as error:
        raise type(error)(
            "the seed must be a whole number that is not negative, a list of them or a "
            f"SeedSequence, not {seed!r}"
        ) from None


def _key_of(sequence: SeedSequence) -> int:
    entropy = sequence.entropy
    if not sequence.spawn_key and isinstance(entropy, (int, np.integer)) and entropy < 2**64:
        return operator.index(entropy)
    return int(sequence.generate_state(1, np.uint64)[0])


class Stream:
    """Philox's numbers for one key, and how far they have been used."""

    def __init__(self, seed: Seed = None, position: int = 0) -> None:
        self.seed_seq = _sequence_of(seed)
        self.core = _core.Generator(_key_of(self.seed_seq), seed_of(position, "the position"))

    @property
    def state(self) -> dict[str, Any]:
        """Can be saved and assigned, to repeat what follows."""
        return {"bit_generator": "gpula", "key": self.core.seed, "position": self.core.position}

    @state.setter
    def state(self, state: dict[str, Any]) -> None:
        if not isinstance(state, dict) or state.get("bit_generator") != "gpula":
            raise ValueError("this state did not come from one of gpula's generators")
        self.core = _core.Generator(seed_of(state["key"]), seed_of(state["position"]))

    def spawn(self, n_children: int) -> list[Stream]:
        """Streams that are independent of this one, of each other, and of earlier children."""
        return [Stream(child) for child in self.seed_seq.spawn(n_children)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, (self.seed_seq,), self.state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.state = state


class Draws:
    """One call's draws. Its `parameters` are floats, host arrays of floats, or device arrays."""

    def __init__(self, source: Source, size: Size, *parameters: Data) -> None:
        self._core = source.bit_generator.core
        self.parameters: list[Any] = [_real_parameter(each) for each in parameters]
        arrays = [each for each in self.parameters if type(each) is not float]
        self.device = device_of(source._device or (device_among(arrays) if arrays else None))
        self.shape = [] if size is None else integers_of(size)
        common: list[int] = []
        for each in arrays:
            common = _core.broadcast_shapes(common, each.shape, "random numbers")
        if size is None:
            self.shape = common
        # Otherwise several elements would share one draw.
        elif common and _core.broadcast_shapes(common, self.shape, "random numbers") != self.shape:
            raise ValueError(f"parameters of shape {tuple(common)} do not fit in the size {size}")

    def uniform(self, dtype: DTypeLike | None = None) -> Array:
        return self.of("uniform", 0.0, 1.0, dtype=dtype)

    def normal(self, dtype: DTypeLike | None = None) -> Array:
        return self.of("normal", 0.0, 1.0, dtype=dtype)

    def of(self, row: str, *parameters: Any, dtype: DTypeLike | None = None) -> Array:
        """Draws by a row of the core's operation table."""
        operands = [
            asarray(each, device=self.device) if isinstance(each, np.ndarray) else each
            for each in parameters
        ]
        real = dtype_or(dtype, float, self.device)
        return self._core.sample(row, operands, self.shape, real, self.device)

    def exponential(self, dtype: DTypeLike | None = None) -> Array:
        return self.of("exponential", 0.0, 1.0, dtype=dtype)

    def counts(self, row: str, *parameters: Any) -> Array:
        return self.of(row, *parameters).astype(np.int64)


def _real_parameter(value: Any) -> Any:
    if type(value) in (float, int):
        return float(value)
    given = value if isinstance(value, Array) else None
    if isinstance(value, Sequence) and value and isinstance(value[0], Array):
        given = asarray(value)
    real = np.asarray(value) if given is None else given
    if real.dtype.kind not in "biuf":
        raise TypeError(f"a distribution's parameter must be real, not {value!r}")
    if given is not None:
        return given
    return real.astype(float) if real.ndim else float(real)


def refuse(name: str, faults: dict[str, Any]) -> None:
    """Raises if any fault holds anywhere. Those on a device cost one wait between them."""
    if all(found is False for found in faults.values()):
        return
    on_device = None
    for found in faults.values():
        if isinstance(found, Array):
            on_device = found if on_device is None else on_device | found
    is_sound = on_device is None or not (on_device.any() if on_device.ndim else on_device)
    for rule, found in faults.items():
        if found is not False and not (is_sound and isinstance(found, Array)) and np.any(found):
            raise ValueError(f"{name}: {rule}")


def outside(x: Any, low: float, high: float) -> Any:
    """Where `x` is NaN, or beyond the limits."""
    return (x < low) | (x > high) | (x != x)


class Source:
    """What the groups of methods need of a generator."""

    __slots__ = ("bit_generator",)
    bit_generator: Stream
    _device: DeviceLike
