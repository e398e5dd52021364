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
from gpula._scalar_types import ElementType
from gpula._typing import DeviceLike, DType, Scalar

__all__ = [
    "astype",
    "bool",
    "bool_",
    "byte",
    "can_cast",
    "cdouble",
    "common_type",
    "complex64",
    "complex128",
    "csingle",
    "double",
    "e",
    "euler_gamma",
    "finfo",
    "float32",
    "float64",
    "iinfo",
    "inf",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "intc",
    "intp",
    "iscomplexobj",
    "isdtype",
    "isrealobj",
    "long",
    "longlong",
    "min_scalar_type",
    "nan",
    "newaxis",
    "pi",
    "result_type",
    "short",
    "single",
    "ubyte",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintc",
    "uintp",
    "ulong",
    "ulonglong",
    "ushort",
]  # fmt: skip

newaxis = None
euler_gamma = np.euler_gamma

bool: Any = ElementType("bool")
int8: Any = ElementType("int8")
int16: Any = ElementType("int16")
int32: Any = ElementType("int32")
int64: Any = ElementType("int64")
uint8: Any = ElementType("uint8")
uint16: Any = ElementType("uint16")
uint32: Any = ElementType("uint32")
uint64: Any = ElementType("uint64")
float32: Any = ElementType("float32")
float64: Any = ElementType("float64")
complex64: Any = ElementType("complex64")
complex128: Any = ElementType("complex128")

bool_, single, double, csingle, cdouble = bool, float32, float64, complex64, complex128
byte, short, intc, ubyte, ushort, uintc = int8, int16, int32, uint8, uint16, uint32
int_ = intp = long = longlong = int64
uint = uintp = ulong = ulonglong = uint64


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType

    def __getattr__(self, name: str) -> Any:
        """NumPy's further limits, such as `tiny` and `resolution`."""
        if name.startswith("_") or name == "dtype":
            raise AttributeError(name)
        return getattr(np.finfo(self.dtype), name)


def _dtype_of(value: Any) -> Any:
    return value.dtype if isinstance(value, (Array, ElementType)) else value


def astype(
    x: Array, dtype: DTypeLike, /, *, copy: builtins.bool = True, device: DeviceLike = None
) -> Array:
    """Converts the elements. With `copy=False`, an array that suits is returned as it is."""
    return asarray(x, float if dtype is None else dtype, device=device, copy=copy or None)


def can_cast(from_: DTypeLike | Array, to: DTypeLike, casting: Any = "safe") -> builtins.bool:
    """Whether NumPy calls the conversion safe."""
    return np.can_cast(_dtype_of(from_), to, casting)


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


def common_dtype(*arrays: Array) -> DType:
    """`result_type`, or its single-precision form on a device without doubles."""
    return _core.default_dtype(result_type(*arrays), arrays[0].device)


def _stand_in(value: Any) -> Any:
    return np.empty(0, value.dtype) if isinstance(value, Array) else value


def common_type(*arrays: Any) -> Any:
    """The floating type that holds all the arrays."""
    return np.common_type(*map(_stand_in, arrays))


def min_scalar_type(a: Any, /) -> DType:
    """The smallest type that holds a number, or an array's own type."""
    is_number = isinstance(a, Array) and a.ndim == 0
    return np.min_scalar_type(a.item() if is_number else _stand_in(a))


def iscomplexobj(x: Any) -> builtins.bool:
    """Whether the type is complex, whatever the values."""
    return np.iscomplexobj(_stand_in(x))


def isrealobj(x: Any) -> builtins.bool:
    """Whether the type is not complex."""
    return not iscomplexobj(x)
