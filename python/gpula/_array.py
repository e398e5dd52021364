"""The array class. Methods that need the namespace's functions are added by `_methods`."""

from __future__ import annotations

import math
import sys
import uuid
from collections.abc import Callable, Iterator
from types import FrameType, GenericAlias, ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gpula import _core
from gpula._arguments import device_of, dtype_or, integers_of
from gpula._typing import DType, ShapeLike

__all__ = ["Array", "ndarray"]

_API_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

Data: TypeAlias = "Array | ArrayLike"
Operator: TypeAlias = "Callable[[Array, Data], Array]"


class NotOneNumber(TypeError, ValueError):
    """Libraries catch NumPy's TypeError, and programs for earlier releases our ValueError."""


class Array:
    """An array on an OpenCL device. Make one with `asarray`, `gpuMatrix` or `gpuVector`.

    It behaves like a NumPy array: slices are views, and operators work element by element.
    `to_numpy()` fetches the values.
    """

    __slots__ = ("__weakref__", "_handle")
    __module__ = "gpula"
    __array_priority__ = 100
    _handle: _core.Handle

    def __init__(self, *args: object) -> None:
        raise TypeError("make an Array with gpula.asarray, gpula.gpuMatrix or gpula.gpuVector")

    def __class_getitem__(cls, parameters: Any) -> GenericAlias:
        return GenericAlias(cls, parameters)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._handle.shape

    @shape.setter
    def shape(self, shape: ShapeLike) -> None:
        view = _core.reshape_view(self, integers_of(shape), _core.Order.C)
        if view is None:
            raise AttributeError(f"this view needs a copy to take shape {shape}. Use reshape().")
        self._handle = view._handle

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

    def __sizeof__(self) -> int:
        """Counts the elements, which is how Dask weighs a chunk. A broadcast axis adds none."""
        extents = (
            n if step else min(n, 1) for n, step in zip(self.shape, self.strides, strict=True)
        )
        return object.__sizeof__(self) + math.prod(extents) * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes, as in NumPy."""
        return tuple(stride * self.itemsize for stride in self._handle.strides)

    @property
    def T(self) -> Array:
        return _core.transpose(self)

    @property
    def mT(self) -> Array:
        if self.ndim < 2:
            raise ValueError(f"matrix_transpose needs two axes, not shape {self.shape}")
        return _core.swap_axes(self, -1, -2)

    @property
    def real(self) -> Array:
        return _core.complex_part(self, 0) if self.dtype.kind == "c" else self

    @real.setter
    def real(self, value: Data) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Array:
        if self.dtype.kind == "c":
            return _core.complex_part(self, 1)
        return _core.elementwise("imag", [self])

    @imag.setter
    def imag(self, value: Data) -> None:
        if self.dtype.kind != "c":
            raise TypeError(f"a {self.dtype} array has no imaginary part to set")
        self.imag[...] = value

    def to_numpy(self) -> NDArray[Any]:
        """Downloads the values."""
        return _core.download(self)

    def to_device(self, device: _core.Device | str, /, *, stream: None = None) -> Array:
        """The array itself if it is on that device, else a copy there."""
        if stream is not None:
            raise ValueError("to_device: gpula has one queue per device, so stream must be None")
        return _core.to_device(self, device_of(device))

    def get(self) -> NDArray[Any]:
        """`to_numpy()`, under CuPy's name."""
        return self.to_numpy()

    def item(self, *index: Any) -> Any:
        """The only element, or the one at a flat position or at coordinates, as a Python number."""
        if not index:
            return _core.item(self)
        coordinates = index[0] if isinstance(index[0], tuple) else index
        return _core.item((self.reshape(-1) if len(coordinates) == 1 else self)[coordinates])

    def _before_write(self) -> None:
        """Scalars and read-only views object here."""

    def tolist(self) -> Any:
        """Downloads the values as nested lists."""
        return self.to_numpy().tolist()

    def tobytes(self, order: Any = "C") -> bytes:
        """Downloads the elements' bytes."""
        return self.to_numpy().tobytes(order)

    def tofile(self, fid: Any, sep: str = "", format: str = "%s") -> None:
        """Downloads the elements into a file, as bytes or as text."""
        self.to_numpy().tofile(fid, sep, format)

    def flatten(self, order: str = "C") -> Array:
        """A one-dimensional copy."""
        flat = self.ravel(order)
        return _core.copy(flat, None) if _core.shares_storage(flat, self) else flat

    def view(self, dtype: Any = None) -> Array:
        """The same bytes, as another type if one is given."""
        stated = None if dtype is Array else dtype
        return _core.reinterpret(self, dtype_or(stated, self.dtype, self.device))

    def fill(self, value: complex) -> None:
        """Sets every element."""
        self[...] = value

    def nonzero(self) -> tuple[Array, ...]:
        """The coordinates of the elements that are not zero."""
        return tuple(_core.nonzero(self))

    def __len__(self) -> int:
        if not (shape := self._handle.shape):
            raise TypeError("a 0-d array has no len()")
        return shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def __contains__(self, value: Data) -> bool:
        return bool((self == value).any())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth value of an array of shape {self.shape} is ambiguous. "
                "Use any() or all()."
            )
        return bool(self.item())

    def _only_number(self) -> Any:
        if self.size != 1:
            raise NotOneNumber(
                f"only an array of one element can become a number, not one of shape {self.shape}"
            )
        return self.item()

    def __int__(self) -> int:
        return int(self._only_number())

    def __float__(self) -> float:
        return float(self._only_number())

    def __complex__(self) -> complex:
        return complex(self._only_number())

    def __index__(self) -> int:
        if self.ndim > 0 or self.dtype.kind not in "iu":
            raise TypeError(f"only a 0-d integer array is an index, not {heading(self)}")
        return int(self)

    def __format__(self, specification: str) -> str:
        return format(self.item() if self.ndim == 0 else str(self), specification)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in _API_VERSIONS:
            raise ValueError(f"gpula follows the standard up to 2025.12, not {api_version!r}")
        _refuse_mixed_call(sys._getframe(1))
        return sys.modules[Array.__module__]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array must be copied to the host, but copy is False")
        return np.asarray(self.to_numpy(), dtype)

    def __dask_tokenize__(self) -> str:
        """Dask would name the array by its pickle, which means a download."""
        return uuid.uuid4().hex

    def __copy__(self) -> Array:
        return _core.copy(self, None)

    def __deepcopy__(self, memo: object) -> Array:
        return _core.copy(self, None)

    if TYPE_CHECKING:  # What `_methods` adds.

        def copy(self, order: str | None = "C") -> Array: ...
        def reshape(
            self, shape: ShapeLike, /, *more: int, order: str = "C", copy: bool | None = None
        ) -> Array: ...
        def transpose(self, *axes: Any) -> Array: ...
        def conj(self) -> Array: ...
        def sort(self, axis: int = -1) -> None: ...
        def __getitem__(self, key: Any, /) -> Array: ...
        def __setitem__(self, key: Any, value: Data, /) -> None: ...
        def __dlpack__(
            self,
            /,
            *,
            stream: None = None,
            max_version: tuple[int, int] | None = None,
            dl_device: tuple[int, int] | None = None,
            copy: bool | None = None,
        ) -> object: ...
        def __dlpack_device__(self) -> tuple[int, int]: ...

        _method = cast(Callable[..., "Array"], ...)
        _operator = cast(Operator, ...)
        astype = choose = compress = conjugate = searchsorted = _method
        all = any = argmax = argmin = argsort = clip = cumprod = cumsum = _method
        diagonal = dot = max = mean = min = prod = ravel = repeat = round = squeeze = _method
        std = sum = swapaxes = take = trace = var = _method
        __abs__ = __invert__ = __neg__ = __pos__ = _method
        __add__ = __radd__ = __iadd__ = __sub__ = __rsub__ = __isub__ = _operator
        __mul__ = __rmul__ = __imul__ = __matmul__ = __rmatmul__ = __imatmul__ = _operator
        __truediv__ = __rtruediv__ = __itruediv__ = __mod__ = __rmod__ = __imod__ = _operator
        __floordiv__ = __rfloordiv__ = __ifloordiv__ = __pow__ = __rpow__ = __ipow__ = _operator
        __and__ = __rand__ = __iand__ = __or__ = __ror__ = __ior__ = _operator
        __xor__ = __rxor__ = __ixor__ = __lt__ = __le__ = __gt__ = __ge__ = _operator
        __lshift__ = __rlshift__ = __ilshift__ = __rshift__ = __rrshift__ = __irshift__ = _operator
        __eq__ = __ne__ = _operator  # type: ignore[assignment]


ndarray = Array


def _refuse_mixed_call(caller: FrameType) -> None:
    """SciPy and scikit-learn are about to refuse it themselves, without saying what to do."""
    if caller.f_code.co_name == "array_namespace" and any(
        type(x) is np.ndarray and x.ndim for x in caller.f_locals.get("xs", ())
    ):
        raise TypeError(
            "Multiple namespaces: this call was given both NumPy's arrays and gpula's. Fetch "
            "gpula's with to_numpy(), or use gpula.asarray, or the same function of gpula.linalg."
        )


def heading(x: Array) -> str:
    return f"a {x.dtype} array of shape {x.shape} on {x.device}"


_core.set_array_class(Array)
