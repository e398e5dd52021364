"""Convolution and correlation of vectors."""

from __future__ import annotations

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of

__all__ = ["convolve", "correlate"]

_MODES = {
    "valid": _core.Overlap.valid, 0: _core.Overlap.valid,
    "same": _core.Overlap.same, 1: _core.Overlap.same,
    "full": _core.Overlap.full, 2: _core.Overlap.full,
}  # fmt: skip


def _overlap_of(operation: str, mode: str | int) -> _core.Overlap:
    if mode not in _MODES:
        raise ValueError(
            f"{operation}: mode must be one of 'valid', 'same', or 'full', not {mode!r}"
        )
    return _MODES[mode]


def convolve(a: Data, v: Data, mode: str | int = "full") -> Array:
    """The sums of `a[k - j] * v[j]` over j. Long vectors go through `gpula.fft`."""
    first, second = (x.reshape(1) if x.ndim == 0 else x for x in arrays_of(a, v))
    return _core.convolve(first, second, _overlap_of("convolve", mode))


def correlate(a: Data, v: Data, mode: str | int = "valid") -> Array:
    """The sums of `a[k + j] * conj(v[j])` over j. Long vectors go through `gpula.fft`."""
    first, second = arrays_of(a, v)
    return _core.correlate(first, second, _overlap_of("correlate", mode))
