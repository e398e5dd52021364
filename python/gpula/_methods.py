"""The methods of `Array` that are spellings of the namespace's functions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import (
    _core,
    _creation,
    _display,
    _elementwise,
    _exchange,
    _flat,
    _indexing,
    _labelled,
    _manipulation,
    _more_ufuncs,
    _neighbours,
    _numpy_dispatch,
    _placing,
    _products,
    _searching,
    _sorting,
    _statistics,
    _storage,
)
from gpula._array import Array, Data, Operator
from gpula._conversion import asarray, operands_of
from gpula._fetching import fetched, is_label_type
from gpula._float_errors import error_state, errors_raise
from gpula._output import require_castable, store
from gpula._scalars import SCALAR_CLASSES
from gpula._typing import ShapeLike

_OPERAND_TYPES = (int, float, complex, np.generic, np.ndarray, list, tuple, range)
_PLAIN_OPERANDS = SCALAR_CLASSES | {Array, float}


def _is_plain(other: Any) -> bool:
    """Whether the core can take an operand as it is, with no floating-point errors to look for."""
    kind = type(other)
    is_ready = kind in _PLAIN_OPERANDS or (kind is int and -(2**63) <= other < 2**64)
    return is_ready and error_state(None) is None


def _is_operand(other: object) -> bool:
    return isinstance(other, (Array, _OPERAND_TYPES)) or _labelled.is_labelled(other)


def _product_for_matrix(left: Any, right: Any) -> Array:
    """For NumPy's `matrix`, * is the product, and a vector beside one is a row."""
    return _products.dot(*(x.reshape(1, -1) if x.ndim == 1 else x for x in (left, right)))


def _operators(name: str) -> tuple[Operator, Operator, Operator]:
    """The plain, reflected and in-place forms of one operator."""
    function = getattr(_elementwise, name)

    def general(left: Any, right: Any, other: Any) -> Any:
        if not _is_operand(other):
            return NotImplemented
        if name == "multiply" and isinstance(other, np.matrix):
            return _product_for_matrix(left, right)
        return function(left, right)

    def plain(self: Array, other: Any, /) -> Any:
        if _is_plain(other):
            return _core.binary(name, self, other)
        return general(self, other, other)

    def reflected(self: Array, other: Any, /) -> Any:
        if _is_plain(other):
            return _core.binary(name, other, self)
        return general(other, self, other)

    def in_place(self: Array, other: Any, /) -> Any:
        if not _is_plain(other):
            if not _is_operand(other):
                return NotImplemented
            if errors_raise():
                return function(self, other, out=self)
            other = operands_of((self, other))[1]
        _core.update(name, self, other)
        return self

    return plain, reflected, in_place


def _unary(function: Callable[[Array], Array]) -> Callable[..., Array]:
    return lambda self: function(self)


def _method(function: Callable[..., Array]) -> Callable[..., Array]:
    """A function whose first argument is an array serves as it is."""
    return function


class _Methods(Array):
    """Never made. Being a subclass has these checked against the class's declarations."""

    def astype(
        self, dtype: DTypeLike, order: str = "K", casting: str = "unsafe", subok: bool = True,
        copy: bool = True,
    ) -> Array:  # fmt: skip
        """Converts the elements. As text, dates or objects they come in a NumPy array."""
        if casting != "unsafe":
            require_castable(self.dtype, dtype, casting)
        try:
            return asarray(self, float if dtype is None else dtype, order, copy=copy or None)
        except TypeError:
            if not is_label_type(dtype):
                raise
        return fetched(self).astype(dtype, order)  # type: ignore[no-any-return]

    def copy(self, order: str | None = "C") -> Array:
        """An independent copy."""
        return _creation.copy(self, order)

    def reshape(
        self, shape: ShapeLike, /, *more: int, order: str = "C", copy: bool | None = None
    ) -> Array:
        """The same elements in a new shape: a view where possible."""
        extents: Any = (shape, *more) if more else shape
        return _manipulation.reshape(self, extents, order, copy=copy)

    def transpose(self, *axes: Any) -> Array:
        """A view with the axes reversed, or in the order given."""
        return _manipulation.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def conj(self) -> Array:
        """The complex conjugate. As in NumPy, a real array gives itself."""
        return _elementwise.conj(self) if self.dtype.kind == "c" else self

    conjugate = conj

    def compress(self, condition: Data, axis: int | None = None, out: Any = None) -> Array:
        """The slices along an axis at which a vector is true."""
        return _placing.compress(condition, self, axis, out)

    def resize(self, *new_shape: Any, refcheck: bool = True) -> None:
        """Takes a new shape in place, adding zeros. Earlier views keep the old elements."""
        self._before_write()
        made = _creation.zeros_like(self, shape=new_shape[0] if len(new_shape) == 1 else new_shape)
        order, kept = _manipulation.layout_name(self, "A"), min(made.size, self.size)
        made = asarray(made, order=order)
        made.ravel(order)[:kept] = self.ravel(order)[:kept]
        self._handle = made._handle

    def setflags(self, write: bool | None = None) -> None:
        """Forbids writes to this array and to views that are taken from it, or allows them."""
        if write is not None:
            _flat.Flags(self).writeable = write

    def partition(
        self, kth: Any, axis: int = -1, kind: str = "introselect", order: None = None
    ) -> None:
        """Partitions in place."""
        self[...] = _sorting.partition(self, kth, axis, kind, order)

    def sort(
        self, axis: int = -1, kind: str | None = None, order: None = None, **options: Any
    ) -> None:
        """Sorts in place."""
        self[...] = _sorting.sort(self, axis, kind, order, **options)

    all = _method(_statistics.all)
    any = _method(_statistics.any)
    argmax = _method(_statistics.argmax)
    argmin = _method(_statistics.argmin)
    argsort = _method(_sorting.argsort)
    argpartition = _method(_sorting.argpartition)
    clip = _method(_elementwise.clip)
    choose = _method(_placing.choose)
    cumprod = _method(_statistics.cumprod)
    cumsum = _method(_statistics.cumsum)
    diagonal = _method(_manipulation.diagonal)
    dot = _method(_products.dot)
    max = _method(_statistics.max)
    mean = _method(_statistics.mean)
    min = _method(_statistics.min)
    prod = _method(_statistics.prod)
    put = _placing.put
    ravel = _method(_manipulation.ravel)
    repeat = _method(_manipulation.repeat)
    round = _method(_elementwise.round)
    searchsorted = _method(_sorting.searchsorted)
    squeeze = _method(_manipulation.squeeze)
    std = _method(_statistics.std)
    sum = _method(_statistics.sum)
    swapaxes = _method(_manipulation.swapaxes)
    take = _method(_searching.take)
    trace = _method(_products.trace)
    var = _method(_statistics.var)

    __abs__ = _unary(_elementwise.abs)
    __invert__ = _unary(_elementwise.bitwise_invert)
    __neg__ = _unary(_elementwise.negative)
    __pos__ = _unary(_elementwise.positive)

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
    __eq__ = _operators("equal")[0]
    __ne__ = _operators("not_equal")[0]

    def __divmod__(self, other: Data, /) -> Any:
        return _more_ufuncs.divmod(self, other) if _is_operand(other) else NotImplemented

    def __rdivmod__(self, other: Data, /) -> Any:
        return _more_ufuncs.divmod(other, self) if _is_operand(other) else NotImplemented

    def __matmul__(self, other: Data, /) -> Array:
        if type(self) is type(other) is Array:
            return _core.matmul(self, other)
        return _products.matmul(self, other) if _is_operand(other) else NotImplemented

    def __rmatmul__(self, other: Data, /) -> Array:
        return _products.matmul(other, self) if _is_operand(other) else NotImplemented

    def __imatmul__(self, other: Data, /) -> Array:
        return store(_products.matmul(self, other), self)

    __getitem__ = _indexing.read
    __setitem__ = _indexing.write

    def __repr__(self) -> str:
        return _display.as_repr(self)

    def __str__(self) -> str:
        return _display.as_text(self)

    def _repr_html_(self) -> str | None:
        return _display.as_html(self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if not all(map(_is_operand, inputs)):
            return NotImplemented
        return _numpy_dispatch.array_ufunc(
            self.__array_namespace__(), ufunc, method, inputs, kwargs
        )

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: Collection[type],
        args: tuple[Any, ...],
        kwargs: Mapping[str, Any],
    ) -> Any:
        if not all(issubclass(each, (Array, np.ndarray)) for each in types):
            return NotImplemented
        if function is np.where and _neighbours.is_filling_a_column():
            return function(*fetched(args))
        return _numpy_dispatch.array_function(self.__array_namespace__(), function, args, kwargs)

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

    def __reduce__(self) -> tuple[Callable[[bytes], Any], tuple[bytes]]:
        is_scalar = np.isscalar(self)
        restore = _storage.restore_scalar if is_scalar else _storage.restore_array
        return restore, (_core.store(self),)


_PROPERTIES = {
    "flat": property(_flat.flatiter, lambda x, value: _flat.flatiter(x).__setitem__(..., value)),
    "flags": property(_flat.Flags),
    "name": property(_neighbours.name_for_pandas),
    "_typ": property(_neighbours.kind_for_pandas),
    "__pandas_priority__": property(_neighbours.priority_for_pandas),
    "__array_interface__": property(_neighbours.interface_for_pillow),
}
_HOST_ONLY = ("base", "byteswap", "ctypes", "data", "dump", "dumps", "getfield", "setfield")


class _Refused:
    """An attribute of NumPy's arrays that ours lack."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, array: object, owner: object = None) -> Any:
        raise AttributeError(f"a device array has no {self.name}. Use to_numpy().{self.name}.")


def complete_array_class() -> None:
    for name, attribute in _PROPERTIES.items():
        setattr(Array, name, attribute)
    for name in _HOST_ONLY:
        setattr(Array, name, _Refused(name))
    for name, member in vars(_Methods).items():
        if callable(member) or name == "__hash__":
            setattr(Array, name, member)
