"""Functions that give complex results where the real ones do not exist, as `numpy.emath`."""

from __future__ import annotations

from collections.abc import Callable

from gpula import _elementwise
from gpula._array import Array, Data
from gpula._conversion import arrays_of

__all__ = ["arccos", "arcsin", "arctanh", "log", "log2", "log10", "logn", "power", "sqrt"]


def _complex_if(x: Array, is_outside: Callable[[Array], Array]) -> Array:
    if x.dtype.kind == "c" or not is_outside(x).any():
        return x
    return x.astype("complex64" if x.dtype.char in "fbBhH" else complex)


def _extended(
    function: Callable[[Array], Array], is_outside: Callable[[Array], Array]
) -> Callable[[Data], Array]:
    def extended(x: Data) -> Array:
        """The result is complex throughout if any element lies outside the real domain."""
        return function(_complex_if(arrays_of(x)[0], is_outside))

    return extended


def _is_negative(x: Array) -> Array:
    return x < 0


def _is_past_one(x: Array) -> Array:
    return abs(x) > 1


sqrt, log = _extended(_elementwise.sqrt, _is_negative), _extended(_elementwise.log, _is_negative)
log2 = _extended(_elementwise.log2, _is_negative)
log10 = _extended(_elementwise.log10, _is_negative)
arccos = _extended(_elementwise.arccos, _is_past_one)
arcsin = _extended(_elementwise.arcsin, _is_past_one)
arctanh = _extended(_elementwise.arctanh, _is_past_one)


def logn(n: Data, x: Data) -> Array:
    """The logarithm to base `n`."""
    base, value = arrays_of(n, x)
    return log(value) / log(base)


def power(x: Data, p: Data) -> Array:
    """`x ** p`."""
    base, exponent = arrays_of(x, p)
    if exponent.dtype.kind == "i" and (exponent < 0).any():
        exponent = exponent * 1.0
    return _complex_if(base, _is_negative) ** exponent
