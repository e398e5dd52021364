"""Discrete Fourier transforms, as `numpy.fft` and the Array API's `fft` extension have them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import axes_of, axis_of, device_of, dtype_or, elements_of, integer_of
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._creation import arange
from gpula._manipulation import roll
from gpula._output import store
from gpula._typing import DeviceLike, ShapeLike

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift",
    "ihfft", "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn", "tier",
]  # fmt: skip

Norm = Literal["backward", "ortho", "forward"] | None
Lengths = Sequence[int | None] | None

_FORWARD, _BACKWARD = _core.Direction.forward, _core.Direction.backward
_NORMS = {
    None: _core.Normalisation.backward,
    "backward": _core.Normalisation.backward,
    "ortho": _core.Normalisation.ortho,
    "forward": _core.Normalisation.forward,
}
_OPPOSITE_NORMS: dict[Norm, Norm] = {None: "forward", "backward": "forward", "forward": "backward"}


def _transform(
    name: str,
    a: Data,
    direction: _core.Direction,
    is_real: bool,
    lengths: Sequence[int | None],
    axes: ShapeLike,
    norm: Norm,
) -> Array:
    if norm not in _NORMS:
        raise ValueError(
            f'{name}: Invalid norm value {norm!r}; should be "backward", "ortho" or "forward"'
        )
    counts = [None if n is None else integer_of(n, f"{name}: a length") for n in lengths]
    return _core.fourier_transform(
        name, asarray(a), direction, is_real, axes_of(axes), counts, _NORMS[norm]
    )


def _along_axes(
    name: str,
    a: Data,
    direction: _core.Direction,
    is_real: bool,
    s: Lengths,
    axes: Sequence[int] | None,
    norm: Norm,
) -> Array:
    a = asarray(a)
    if axes is None:
        axes = range(a.ndim) if s is None else range(-len(s), 0)
    if s is not None and len(s) != len(axes):
        raise ValueError(f"{name}: Shape and axes have different lengths: {s} and {axes}")
    # A length of -1 stands for the whole axis.
    lengths = (
        []
        if s is None
        else [a.shape[axis] if n == -1 else n for n, axis in zip(s, axes, strict=True)]
    )
    return _transform(name, a, direction, is_real, lengths, list(axes), norm)


def _give(result: Array, out: Array | None) -> Array:
    if out is not None and out.shape != result.shape:
        raise ValueError(f"the output array has the wrong shape: {out.shape}, not {result.shape}")
    return result if out is None else store(result, out)


def fft(
    a: Data, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The transform along one axis, which is first cut or padded with zeros to length `n`."""
    return _give(_transform("fft", a, _FORWARD, False, [n], axis, norm), out)


def ifft(
    a: Data, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `fft`."""
    return _give(_transform("ifft", a, _BACKWARD, False, [n], axis, norm), out)


def rfft(
    a: Data, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The first `n // 2 + 1` terms of the transform of real data."""
    return _give(_transform("rfft", a, _FORWARD, True, [n], axis, norm), out)


def irfft(
    a: Data, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `rfft`. The result has length `n`, or for m terms `2 * (m - 1)`."""
    return _give(_transform("irfft", a, _BACKWARD, True, [n], axis, norm), out)


def hfft(
    a: Data, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The real transform of a Hermitian signal, of which `a` is the first half."""
    return _give(
        _transform(
            "hfft", asarray(a).conj(), _BACKWARD, True, [n], axis, _OPPOSITE_NORMS.get(norm, norm)
        ),
        out,
    )


def ihfft(
    a: Data, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `hfft`."""
    return _give(
        _transform("ihfft", a, _FORWARD, True, [n], axis, _OPPOSITE_NORMS.get(norm, norm)).conj(),
        out,
    )


def fft2(
    a: Data,
    s: Lengths = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
) -> Array:
    """The transform along two axes, cut or padded to the lengths `s`."""
    return _give(_along_axes("fft2", a, _FORWARD, False, s, axes, norm), out)


def fftn(
    a: Data,
    s: Lengths = None,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    out: Array | None = None,
) -> Array:
    """The transform along several axes, cut or padded to the lengths `s`."""
    return _give(_along_axes("fftn", a, _FORWARD, False, s, axes, norm), out)


def ifft2(
    a: Data,
    s: Lengths = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `fft2`."""
    return _give(_along_axes("ifft2", a, _BACKWARD, False, s, axes, norm), out)


def ifftn(
    a: Data,
    s: Lengths = None,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `fftn`."""
    return _give(_along_axes("ifftn", a, _BACKWARD, False, s, axes, norm), out)


def rfft2(
    a: Data,
    s: Lengths = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
) -> Array:
    """The transform of real data along two axes, of which the last is halved."""
    return _give(_along_axes("rfft2", a, _FORWARD, True, s, axes, norm), out)


def rfftn(
    a: Data,
    s: Lengths = None,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    out: Array | None = None,
) -> Array:
    """The transform of real data along several axes, of which the last is halved."""
    return _give(_along_axes("rfftn", a, _FORWARD, True, s, axes, norm), out)


def irfft2(
    a: Data,
    s: Lengths = None,
    axes: Sequence[int] | None = (-2, -1),
    norm: Norm = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `rfft2`, whose result has the lengths `s`."""
    return _give(_along_axes("irfft2", a, _BACKWARD, True, s, axes, norm), out)


def irfftn(
    a: Data,
    s: Lengths = None,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `rfftn`, whose result has the lengths `s`."""
    return _give(_along_axes("irfftn", a, _BACKWARD, True, s, axes, norm), out)


def _frequencies(
    name: str, n: int, d: float, dtype: DTypeLike | None, device: DeviceLike, is_half: bool
) -> Array:
    if not isinstance(n, int | np.integer):
        raise ValueError(f"{name}: n should be an integer, not {n!r}")
    step = 1.0 / (int(n) * float(d))
    if n < 0 and not is_half:
        raise ValueError(f"{name}: n must be positive, not {n}")
    where = device_of(device)
    real = dtype_or(dtype, np.float64, where)
    if real.kind != "f":
        raise TypeError(f"{name}: dtype must be a real floating type, not {real}")
    counts = arange(n // 2 + 1 if is_half else n, device=where)
    if not is_half:
        counts = counts - (counts > (n - 1) // 2) * int(n)
    return counts.astype(real) * step


def fftfreq(
    n: int, d: float = 1.0, device: DeviceLike = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequencies of `fft`'s terms, for `n` samples that lie `d` apart."""
    return _frequencies("fftfreq", n, d, dtype, device, False)


def rfftfreq(
    n: int, d: float = 1.0, device: DeviceLike = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequencies of `rfft`'s terms, for `n` samples that lie `d` apart."""
    return _frequencies("rfftfreq", n, d, dtype, device, True)


def _roll_halfway(x: Data, axes: ShapeLike | None, sign: int) -> Array:
    x = asarray(x)
    chosen = range(x.ndim) if axes is None else [axis_of(axis) for axis in elements_of(axes)]
    if not chosen:
        return x.copy()
    return roll(x, tuple(sign * (x.shape[axis] // 2) for axis in chosen), axis=tuple(chosen))


def fftshift(x: Data, axes: ShapeLike | None = None) -> Array:
    """Moves the term of frequency zero to the middle of each of `axes`, or of all."""
    return _roll_halfway(x, axes, 1)


def ifftshift(x: Data, axes: ShapeLike | None = None) -> Array:
    """The inverse of `fftshift`."""
    return _roll_halfway(x, axes, -1)


def tier(device: DeviceLike = None) -> str:
    """The kernels that serve transforms on a device: "vkfft" or "portable"."""
    return _core.fourier_tier(device_of(device))
