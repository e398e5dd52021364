"""Reductions, single elements and arithmetic on them: values that stay on the device until read."""

from __future__ import annotations

import contextlib
import math
from typing import Any

from gpula import _core
from gpula._array import Array
from gpula._neighbours import class_of_scalar
from gpula._typing import DTYPES, IN_PLACE_OPERATORS, DType


class DeviceScalar(Array):
    """An immutable number on a device, which acts as NumPy's scalars do.

    `+=` gives a new one. Hashing, rounding, printing and conversion read it, once.
    """

    __slots__ = ("_value",)
    _value: Any

    shape = ()  # type: ignore[override]
    ndim = 0
    size = 1
    # pandas and NumPy take whatever has this for a sequence.
    __iter__ = None  # type: ignore[assignment]

    def __new__(cls, value: Any = 0, /) -> Any:
        """`type(x)(0)` makes NumPy's scalar, as `gpula.float64(0)` does."""
        return cls.dtype.type(value)  # type: ignore[attr-defined]

    # isinstance also consults this, so a float64 passes for a float and a numpy.floating.
    __class__ = property(class_of_scalar)

    def item(self, *index: Any) -> Any:
        if index:
            return super().item(*index)
        try:
            return self._value
        except AttributeError:
            self._value = _core.item(self)
            return self._value

    def on_host(self) -> Any:
        """The value as NumPy's scalar."""
        return self.dtype.type(self.item())

    def __bool__(self) -> bool:
        return bool(self.item())

    def __hash__(self) -> int:
        value = self.item()
        return hash(value) if value == value else id(self)

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self.on_host(), ndigits)

    def __floor__(self) -> int:
        return int(math.floor(self.item()))  # noqa: RUF046

    def __ceil__(self) -> int:
        return int(math.ceil(self.item()))  # noqa: RUF046

    def __trunc__(self) -> int:
        return int(self.item())

    def is_integer(self) -> bool:
        return bool(self.on_host().is_integer())

    def as_integer_ratio(self) -> Any:
        return self.item().as_integer_ratio()

    def hex(self) -> Any:
        return self.on_host().hex()

    def __str__(self) -> str:
        return str(self.on_host())

    def __repr__(self) -> str:
        return repr(self.on_host())

    def __format__(self, specification: str) -> str:
        return format(self.on_host(), specification)

    def __copy__(self) -> Array:
        return self

    def __deepcopy__(self, memo: object) -> Array:
        return self

    def copy(self, order: str | None = "C") -> Array:
        return self

    def astype(self, *args: Any, **kwargs: Any) -> Array:
        converted = super().astype(*args, **kwargs)
        return _core.scalar_of(converted) if isinstance(converted, Array) else converted

    def to_device(self, device: _core.Device | str, /, *, stream: None = None) -> Array:
        return _core.scalar_of(super().to_device(device, stream=stream))

    @property
    def T(self) -> Array:
        return self

    @property  # type: ignore[misc]
    def real(self) -> Array:
        return _core.elementwise("real", [self])

    @property  # type: ignore[misc]
    def imag(self) -> Array:
        return _core.elementwise("imag", [self])

    def __getitem__(self, key: Any, /) -> Array:
        return _core.copy(self, None)[key]

    def __setitem__(self, key: Any, value: Any, /) -> None:
        # The Array API standard has no scalars, so libraries mend results with `x[mask] = value`.
        if not (isinstance(key, Array) and key.dtype.kind == "b"):
            self._before_write()
        mended = _core.copy(self, None)
        mended[key] = value
        self._handle = mended._handle
        with contextlib.suppress(AttributeError):
            del self._value

    def _before_write(self) -> None:
        raise TypeError(
            f"a {self.dtype} scalar, such as a sum or one element, does not support item "
            "assignment. Make a 0-d array of it with gpula.array()."
        )


class _IntegerScalar(DeviceScalar):
    __slots__ = ()
    denominator = 1

    @property
    def numerator(self) -> Any:
        return self.item()

    def __index__(self) -> int:
        return int(self.item())

    def bit_count(self) -> int:
        return int(self).bit_count()

    def __call__(self, frame: Any) -> Any:
        """pandas' `iloc` takes only the host's integers, or a function that gives one."""
        if not hasattr(type(frame), "iloc"):
            raise TypeError(f"a {self.dtype} scalar is not callable")
        return self.on_host()

    def __mul__(self, other: Any) -> Any:
        return other * self.item() if type(other) in (list, tuple) else super().__mul__(other)

    def __rmul__(self, other: Any) -> Any:
        return other * self.item() if type(other) in (list, tuple) else super().__rmul__(other)


def _declined(self: DeviceScalar, other: object) -> Any:
    """Python then uses the plain operator, and binds the name to its result."""
    return NotImplemented


for _name in IN_PLACE_OPERATORS:
    setattr(DeviceScalar, _name, _declined)


def _scalar_class(dtype: DType) -> type[DeviceScalar]:
    members = {"__slots__": (), "__module__": "gpula", "dtype": dtype}
    made = type(dtype.name, (_IntegerScalar if dtype.kind in "iu" else DeviceScalar,), members)
    _core.set_scalar_class(dtype, made)
    return made


SCALAR_CLASSES = frozenset(map(_scalar_class, DTYPES))


def as_result(x: Array) -> Array:
    """For a function that ends with a view: a scalar if there are no axes, as in NumPy."""
    return x if x.ndim or type(x) in SCALAR_CLASSES else _core.scalar_of(x)
