"""The array class. Its methods are spellings of the namespace's functions."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from types import ModuleType
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

import gpula
from gpula import _core, _display, _exchange, _indexing, _numpy_dispatch, _storage
from gpula._arguments import device_of, operands_of
from gpula._typing import Data, DType, OrderName, ShapeLike

__all__ = ["Array"]

_API_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
_OPERAND_TYPES = (int, float, complex, np.generic, np.ndarray, list, tuple)

Operator = Callable[["Array", Data], "Array"]


def _is_operand(other: object) -> bool:
    return isinstance(other, (Array, _OPERAND_TYPES)) or hasattr(other, "iloc")


def _operators(name: str) -> tuple[Operator, Operator, Operator]:
    """The plain, reflected and in-place forms of one operator."""

    def plain(self: Array, other: Any, /) -> Any:
        if type(other) in (Array, float):  # The checks below are a tenth of a tiny operation.
            return _core.elementwise(name, (self, other))
        if not _is_operand(other):
            return NotImplemented
        return _core.elementwise(name, operands_of((self, other)))

    def reflected(self: Array, other: Data, /) -> Any:
        if not _is_operand(other):
            return NotImplemented
        return _core.elementwise(name, operands_of((other, self)))

    def in_place(self: Array, other: Data, /) -> Any:
        if not _is_operand(other):
            return NotImplemented
        _core.update(name, self, operands_of((self, other))[1])
        return self

    return plain, reflected, in_place


def _method(name: str) -> Callable[..., Array]:
    def method(self: Array, /, *args: Any, **kwargs: Any) -> Any:
        return _numpy_dispatch.call(getattr(gpula, name), (self, *args), kwargs)

    method.__name__ = name
    method.__doc__ = f"The same as `gpula.{name}(self, ...)`."
    return method


class Array:
    """An array on an OpenCL device. Make one with `asarray`, `gpuMatrix` or `gpuVector`.

    It behaves like a NumPy array: slices are views, and operators work element by element.
    `to_numpy()` fetches the values.
    """

    __slots__ = ("__weakref__", "_handle")
    __module__ = "gpula"
    __array_priority__ = 100
    __pandas_priority__ = 5000
    _handle: _core.Handle

    def __init__(self, *args: object) -> None:
        raise TypeError("make an Array with gpula.asarray, gpula.gpuMatrix or gpula.gpuVector")

    @property
    def shape(self) -> tuple[int, ...]:
        return self._handle.shape

    @property
    def ndim(self) -> int:
        return self._handle.rank

    @property
    def size(self) -> int:
        return self._handle.size

    @property
    def dtype(self) -> DType:
        return self._handle.dtype

    @property
    def device(self) -> _core.Device:
        return self._handle.device

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes, as in NumPy."""
        return tuple(stride * self.itemsize for stride in self._handle.strides)

    @property
    def T(self) -> Array:
        return _core.transpose(self)

    @property
    def mT(self) -> Array:
        return gpula.matrix_transpose(self)

    @property
    def real(self) -> Array:
        return _core.complex_part(self, 0) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Array:
        return _core.complex_part(self, 1) if self.dtype.kind == "c" else gpula.zeros_like(self)

    def to_numpy(self) -> NDArray[Any]:
        """Downloads the values."""
        return _core.download(self)

    def to_device(self, device: _core.Device | str, /, *, stream: None = None) -> Array:
        """The array itself if it is on that device, else a copy there."""
        if stream is not None:
            raise ValueError("to_device: gpula has one queue per device, so stream must be None")
        return _core.to_device(self, device_of(device))

    def item(self) -> Any:
        """The value of an array of one element, as a Python number."""
        return _core.item(self)

    def tolist(self) -> Any:
        """Downloads the values as nested lists."""
        return self.to_numpy().tolist()

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        """Converts the elements."""
        return gpula.astype(self, dtype, copy=copy)

    def copy(self, order: OrderName | Literal["K"] = "C") -> Array:
        """An independent copy."""
        return gpula.copy(self, order)

    def reshape(
        self, shape: ShapeLike, /, *more: int, order: OrderName = "C", copy: bool | None = None
    ) -> Array:
        """The same elements in a new shape: a view where possible."""
        extents: Any = (shape, *more) if more else shape
        return gpula.reshape(self, extents, order, copy=copy)

    def transpose(self, *axes: Any) -> Array:
        """A view with the axes reversed, or in the order given."""
        return gpula.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order: OrderName = "C") -> Array:
        """A one-dimensional copy."""
        return gpula.reshape(self, -1, order, copy=True)

    def view(self, dtype: DTypeLike) -> Array:
        """The same bits as another type of the same size."""
        return _core.reinterpret(self, dtype)

    def fill(self, value: complex) -> None:
        """Sets every element."""
        self[...] = value

    def sort(self, axis: int = -1) -> None:
        """Sorts in place."""
        self[...] = gpula.sort(self, axis)

    def nonzero(self) -> tuple[Array, ...]:
        """The coordinates of the elements that are not zero."""
        return gpula.nonzero(self)

    all = _method("all")
    any = _method("any")
    argmax = _method("argmax")
    argmin = _method("argmin")
    argsort = _method("argsort")
    clip = _method("clip")
    conj = _method("conj")
    cumprod = _method("cumprod")
    cumsum = _method("cumsum")
    diagonal = _method("diagonal")
    dot = _method("dot")
    max = _method("max")
    mean = _method("mean")
    min = _method("min")
    prod = _method("prod")
    ravel = _method("ravel")
    repeat = _method("repeat")
    round = _method("round")
    squeeze = _method("squeeze")
    std = _method("std")
    sum = _method("sum")
    swapaxes = _method("swapaxes")
    take = _method("take")
    trace = _method("trace")
    var = _method("var")

    __abs__ = _method("abs")
    __invert__ = _method("bitwise_invert")
    __neg__ = _method("negative")
    __pos__ = _method("positive")

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise_right_shift")
    __lt__ = _operators("less")[0]
    __le__ = _operators("less_equal")[0]
    __gt__ = _operators("greater")[0]
    __ge__ = _operators("greater_equal")[0]
    __eq__ = _operators("equal")[0]  # type: ignore[assignment]
    __ne__ = _operators("not_equal")[0]  # type: ignore[assignment]

    def __matmul__(self, other: Data, /) -> Array:
        return gpula.matmul(self, other) if _is_operand(other) else NotImplemented

    def __rmatmul__(self, other: Data, /) -> Array:
        return gpula.matmul(other, self) if _is_operand(other) else NotImplemented

    def __imatmul__(self, other: Data, /) -> Array:
        return _numpy_dispatch.store(gpula.matmul(self, other), self)

    def __getitem__(self, key: Any, /) -> Array:
        return _indexing.read(self, key)

    def __setitem__(self, key: Any, value: Data, /) -> None:
        _indexing.write(self, key, value)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("a 0-d array has no len()")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def __contains__(self, value: Data) -> bool:
        return bool(gpula.any(gpula.equal(self, value)))

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth value of an array of shape {self.shape} is ambiguous. "
                "Use any() or all()."
            )
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.ndim > 0 or self.dtype.kind not in "iu":
            raise TypeError(f"only a 0-d integer array is an index, not {_display.heading(self)}")
        return int(self)

    def __format__(self, specification: str) -> str:
        return format(self.item() if self.ndim == 0 else str(self), specification)

    def __repr__(self) -> str:
        return _display.as_repr(self)

    def __str__(self) -> str:
        return _display.as_text(self)

    def _repr_html_(self) -> str | None:
        return _display.as_html(self)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in _API_VERSIONS:
            raise ValueError(f"gpula follows the standard up to 2025.12, not {api_version!r}")
        return gpula

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array must be copied to the host, but copy is False")
        return np.asarray(self.to_numpy(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if not all(map(_is_operand, inputs)):
            return NotImplemented
        return _numpy_dispatch.array_ufunc(ufunc, method, inputs, kwargs)

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: Collection[type],
        args: tuple[Any, ...],
        kwargs: Mapping[str, Any],
    ) -> Any:
        if not all(issubclass(each, (Array, np.ndarray)) for each in types):
            return NotImplemented
        return _numpy_dispatch.array_function(function, args, kwargs)

    def __dlpack__(
        self,
        /,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        return _exchange.to_capsule(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _exchange.dlpack_device(self.device)

    def __dask_tokenize__(self) -> str:
        """Dask would name the array by its pickle, which means a download."""
        return uuid.uuid4().hex

    def __reduce__(self) -> tuple[Callable[[bytes], Any], tuple[bytes]]:
        return _storage.restore_array, (_core.store(self),)

    def __copy__(self) -> Array:
        return gpula.copy(self)

    def __deepcopy__(self, memo: object) -> Array:
        return gpula.copy(self)


_core.set_array_class(Array)
