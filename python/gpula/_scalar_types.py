"""Element types, each of which stands both for NumPy's dtype and for its scalar type."""

from __future__ import annotations

from typing import Any

import numpy as np

from gpula._array import Array
from gpula._conversion import asarray


class ElementType:
    """Has the dtype's attributes and equals it. Calling it converts a number or an array."""

    def __init__(self, name: str) -> None:
        self.dtype = self.__numpy_dtype__ = np.dtype(name)
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        return getattr(self.dtype, name)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return type(self.dtype)

    def __call__(self, value: Any = 0, /) -> Any:
        if isinstance(value, Array):
            return value.astype(self.dtype)
        return asarray(value, self.dtype) if np.ndim(value) else self.dtype.type(value)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self.dtype.type)

    def __subclasscheck__(self, kind: Any) -> bool:
        return kind is self or issubclass(kind, self.dtype.type)

    def __eq__(self, other: object) -> bool:
        return bool(self.dtype == other)

    def __lt__(self, other: Any) -> bool:
        return bool(self.dtype < other)

    def __le__(self, other: Any) -> bool:
        return bool(self.dtype <= other)

    def __gt__(self, other: Any) -> bool:
        return bool(self.dtype > other)

    def __ge__(self, other: Any) -> bool:
        return bool(self.dtype >= other)

    def __mul__(self, count: int) -> Any:
        return self.dtype * count

    __rmul__ = __mul__

    def __hash__(self) -> int:
        return hash(self.dtype)

    def __or__(self, other: Any) -> Any:
        return self.dtype.type | other

    def __ror__(self, other: Any) -> Any:
        return other | self.dtype.type

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.dtype, (self.name,)

    def __str__(self) -> str:
        return str(self.dtype)

    def __repr__(self) -> str:
        return repr(self.dtype)
