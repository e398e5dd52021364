"""Names for the kinds of argument that recur."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from gpula._core import Device

DType: TypeAlias = np.dtype[Any]
Scalar: TypeAlias = bool | int | float | complex | np.generic
DeviceLike: TypeAlias = Device | str | None
ShapeLike: TypeAlias = int | Sequence[int]
AxisLike: TypeAlias = int | Sequence[int] | None
OrderName: TypeAlias = Literal["C", "F"]

DTYPES: tuple[DType, ...] = tuple(map(np.dtype, (
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32",
    "float64", "complex64", "complex128",
)))  # fmt: skip

IN_PLACE_OPERATORS = (
    "__iadd__", "__isub__", "__imul__", "__itruediv__", "__ifloordiv__", "__imod__", "__ipow__",
    "__iand__", "__ior__", "__ixor__", "__ilshift__", "__irshift__", "__imatmul__",
)  # fmt: skip
