"""`x.flat` and `x.flags`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._read_only import LockedArray, ReadOnlyView

__all__ = ["flatiter"]


def repeated_to(values: Array, length: int) -> Array:
    """The flattened values, repeated or cut to `length`. There must be some."""
    flat = values.reshape(-1)
    return (flat if flat.size >= length else _core.tile(flat, [-(-length // flat.size)]))[:length]


def write_flat(x: Array, key: Any, values: Array) -> None:
    """Writes at positions of the flattened array, repeating `values` if they are too few."""
    x._before_write()
    flat = x.reshape(-1).view()
    flat.__class__ = Array
    if values.size > 1:
        shape = flat[key].shape
        values = repeated_to(values, math.prod(shape)).reshape(shape)
    if values.size:
        flat[key] = values.reshape(()) if values.size == 1 else values
    if not _core.shares_storage(flat, x):
        _core.assign(x, flat.reshape(x.shape))


class flatiter:
    """An array's elements in row-major order, for reading and writing."""

    def __init__(self, base: Array) -> None:
        self.base, self.index = base, 0

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Array]:
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def __getitem__(self, key: Any) -> Array:
        if type(key) is int and -len(self) <= key < len(self):
            return self.base[np.unravel_index(key % len(self), self.base.shape)]
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Any, value: Data) -> None:
        write_flat(self.base, key, asarray(value, self.base.dtype, device=self.base.device))

    def copy(self) -> Array:
        return self.base.flatten()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.base.__array__(dtype, copy).ravel()


def is_contiguous(x: Array, order: str) -> bool:
    axes = list(zip(x.shape, x._handle.strides, strict=True))
    expected = 1
    for extent, stride in axes if order == "F" else axes[::-1]:
        if extent > 1 and stride != expected:
            return x.size == 0
        expected *= extent
    return True


class Flags:
    """The layout of an array, and whether it may be written."""

    aligned = True

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        return is_contiguous(self._array, "C")

    @property
    def f_contiguous(self) -> bool:
        return is_contiguous(self._array, "F")

    contiguous, fortran = c_contiguous, f_contiguous

    @property
    def writeable(self) -> bool:
        return type(self._array) is Array

    @writeable.setter
    def writeable(self, allowed: bool) -> None:
        if type(self._array) in (Array, ReadOnlyView, LockedArray):
            self._array.__class__ = Array if allowed else LockedArray

    def __getitem__(self, name: str) -> bool:
        short = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable", "A": "aligned"}
        try:
            return bool(getattr(self, short.get(name, name.lower())))
        except AttributeError:
            raise KeyError(f"a device array has no flag {name!r}") from None

    def __repr__(self) -> str:
        names = ("C_CONTIGUOUS", "F_CONTIGUOUS", "WRITEABLE", "ALIGNED")
        return "".join(f"  {name} : {self[name]}\n" for name in names)
