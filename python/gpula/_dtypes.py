"""Element types, which are NumPy's dtype objects, and constants."""

from __future__ import annotations

import builtins
from dataclasses import dataclass
from math import e, inf, nan, pi
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._array import Array
from gpula._conversion import asarray
from gpula._typing import DeviceLike, DType, Scalar

__all__ = [
    "astype", "bool", "can_cast", "complex64", "complex128", "e", "finfo", "float32", "float64",
    "iinfo", "inf", "int8", "int16", "int32", "int64", "isdtype", "nan", "newaxis", "pi",
    "result_type", "uint8", "uint16", "uint32", "uint64",
]  # fmt: skip

newaxis = None

bool: DType = np.dtype("bool")
int8: DType = np.dtype("int8")
int16: DType = np.dtype("int16")
int32: DType = np.dtype("int32")
int64: DType = np.dtype("int64")
uint8: DType = np.dtype("uint8")
uint16: DType = np.dtype("uint16")
uint32: DType = np.dtype("uint32")
uint64: DType = np.dtype("uint64")
float32: DType = np.dtype("float32")
float64: DType = np.dtype("float64")
complex64: DType = np.dtype("complex64")
complex128: DType = np.dtype("complex128")


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


def _dtype_of(value: Any) -> Any:
    return value.dtype if isinstance(value, Array) else value


def astype(
    x: Array, dtype: DTypeLike, /, *, copy: builtins.bool = True, device: DeviceLike = None
) -> Array:
    """Converts the elements. With `copy=False`, an array that suits is returned as it is."""
    return asarray(x, dtype=_core.checked_dtype(dtype), device=device, copy=copy or None)


def can_cast(from_: DTypeLike | Array, to: DTypeLike, /) -> builtins.bool:
    """Whether NumPy calls the conversion safe."""
    return np.can_cast(_dtype_of(from_), to)


def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """The limits of a floating type, as Python numbers."""
    info = np.finfo(_dtype_of(type))
    limits = (info.eps, info.max, info.min, info.smallest_normal)
    eps, largest, least, smallest_normal = map(float, limits)
    return FloatInfo(info.bits, eps, largest, least, smallest_normal, info.dtype)


def iinfo(type: DTypeLike | Array, /) -> np.iinfo[Any]:
    """The limits of an integer type."""
    return np.iinfo(_dtype_of(type))


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> builtins.bool:
    """Whether a type is of a kind, such as "integral" or "real floating"."""
    return np.isdtype(dtype, kind)


def result_type(*arrays_and_dtypes: Array | DTypeLike | Scalar) -> DType:
    """The type in which the arguments combine."""
    return np.result_type(*map(_dtype_of, arrays_and_dtypes))
