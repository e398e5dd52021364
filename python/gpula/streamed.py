"""Work on host matrices that need not fit the device, such as a `numpy.memmap`.

Rows are observations. Blocks of them pass through the device, each copied while the one before is
used, so only the result must fit. Long work shows its progress and can be interrupted.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpula import _core, linalg
from gpula._arguments import device_of
from gpula._array import Array, Data
from gpula._host_data import host_numbers
from gpula._typing import DeviceLike

__all__ = ["cov", "crossprod", "lstsq"]


def _rows_of(operation: str, data: Data) -> NDArray[Any]:
    if isinstance(data, Array):
        raise TypeError(f"streamed.{operation} takes host data, but this array is on a device")
    host = host_numbers(data, None)
    if host.ndim not in (1, 2):
        raise ValueError(f"streamed.{operation} takes a matrix or a vector, not shape {host.shape}")
    return host


def _described(host: NDArray[Any]) -> _core.HostMatrix:
    matrix = host[:, None] if host.ndim == 1 else host
    return _core.HostMatrix(matrix, _core.checked_dtype(host.dtype), not host.dtype.isnative)


def crossprod(x: Data, y: Data | None = None, /, *, device: DeviceLike = None) -> Array:
    """`x.T @ y`, or `x.T @ x`."""
    left = _rows_of("crossprod", x)
    right = left if y is None else _rows_of("crossprod", y)
    other = None if y is None else _described(right)
    product = _core.streamed_crossprod(_described(left), other, device_of(device))
    return product.reshape(left.shape[1:] + right.shape[1:])


def cov(x: Data, /, *, ddof: int = 1, device: DeviceLike = None) -> Array:
    """`numpy.cov(x, rowvar=False, ddof=ddof)`."""
    table = _described(_rows_of("cov", x))
    return _core.streamed_covariance(table, float(ddof), device_of(device)).squeeze()


def lstsq(
    a: Data, b: Data, rcond: float | None = None, *, device: DeviceLike = None
) -> tuple[Array, Array, int, Array]:
    """`numpy.linalg.lstsq(a, b, rcond)`, by QR. Both must be real and finite."""
    design, response = _rows_of("lstsq", a), _rows_of("lstsq", b)
    if design.ndim != 2:
        raise np.linalg.LinAlgError(f"streamed.lstsq: a must be a matrix, not shape {design.shape}")
    r = _core.streamed_triangular_factor(
        _described(design), _described(response), device_of(device)
    )
    if rcond is None:
        rcond = float(np.finfo(r.dtype).eps) * max(design.shape)
    n = design.shape[1]
    return linalg.lstsq(r[:, :n], r[:, n] if response.ndim == 1 else r[:, n:], rcond)
