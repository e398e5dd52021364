"""Windows for spectral analysis."""

from __future__ import annotations

import math

from gpula import special
from gpula._array import Array, Data
from gpula._creation import arange
from gpula._elementwise import cos, inexact, sqrt

__all__ = ["bartlett", "blackman", "hamming", "hanning", "i0", "kaiser"]


def _positions(M: int) -> Array:
    """From -1 to 1. A single point lies in the middle."""
    return arange(1 - M, M, 2, dtype=float) / max(M - 1, 1)


def bartlett(M: int) -> Array:
    """The triangular window of `M` points."""
    return 1 - abs(_positions(M))


def hanning(M: int) -> Array:
    """The Hann window of `M` points."""
    return 0.5 + 0.5 * cos(math.pi * _positions(M))


def hamming(M: int) -> Array:
    """The Hamming window of `M` points."""
    return 0.54 + 0.46 * cos(math.pi * _positions(M))


def blackman(M: int) -> Array:
    """The Blackman window of `M` points."""
    angles = math.pi * _positions(M)
    return 0.42 + 0.5 * cos(angles) + 0.08 * cos(2 * angles)


def i0(x: Data) -> Array:
    """The modified Bessel function of the first kind and order 0."""
    return special.i0(inexact(x))


def kaiser(M: int, beta: float) -> Array:
    """The Kaiser window of `M` points. A larger `beta` makes it narrower."""
    return i0(beta * sqrt(1 - _positions(M) ** 2)) / i0(beta)
