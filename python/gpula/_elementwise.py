"""Element-wise functions. Each is a row of the core's operation table, and chains of them fuse."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray, operands_of

__all__ = [
    "abs",
    "acos",
    "acosh",
    "add",
    "angle",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "clip",
    "conj",
    "copysign",
    "cos",
    "cosh",
    "divide",
    "equal",
    "exp",
    "exp2",
    "expm1",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "greater",
    "greater_equal",
    "hypot",
    "imag",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "less",
    "less_equal",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "multiply",
    "nan_to_num",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "real",
    "reciprocal",
    "remainder",
    "round",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "trunc",
]  # fmt: skip

_Function = TypeVar("_Function", bound=Callable[..., Array])


def _named(function: _Function, name: str, meaning: str) -> _Function:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{meaning}, element by element."
    return function


def _unary(name: str, meaning: str) -> Callable[[Data], Array]:
    def function(x: Data, /) -> Array:
        return _core.elementwise(name, operands_of((x,)))

    return _named(function, name, meaning)


def _binary(name: str, meaning: str) -> Callable[[Data, Data], Array]:
    def function(x1: Data, x2: Data, /) -> Array:
        return _core.elementwise(name, operands_of((x1, x2)))

    return _named(function, name, meaning)


abs = _unary("abs", "The absolute value, or a complex number's modulus")
acos = _unary("acos", "The inverse cosine")
acosh = _unary("acosh", "The inverse hyperbolic cosine")
asin = _unary("asin", "The inverse sine")
asinh = _unary("asinh", "The inverse hyperbolic sine")
atan = _unary("atan", "The inverse tangent")
atanh = _unary("atanh", "The inverse hyperbolic tangent")
bitwise_invert = _unary("bitwise_invert", "The bits inverted")
cbrt = _unary("cbrt", "The cube root")
ceil = _unary("ceil", "The least whole number not below `x`")
conj = _unary("conj", "The complex conjugate")
cos = _unary("cos", "The cosine")
cosh = _unary("cosh", "The hyperbolic cosine")
exp = _unary("exp", "e to the power `x`")
exp2 = _unary("exp2", "2 to the power `x`")
expm1 = _unary("expm1", "`exp(x) - 1`, accurate near 0")
floor = _unary("floor", "The greatest whole number not above `x`")
isfinite = _unary("isfinite", "Whether `x` is neither infinite nor NaN")
isinf = _unary("isinf", "Whether `x` is infinite")
isnan = _unary("isnan", "Whether `x` is NaN")
log = _unary("log", "The natural logarithm")
log10 = _unary("log10", "The logarithm to base 10")
log1p = _unary("log1p", "`log(1 + x)`, accurate near 0")
log2 = _unary("log2", "The logarithm to base 2")
logical_not = _unary("logical_not", "Logical negation")
negative = _unary("negative", "`-x`")
positive = _unary("positive", "`+x`")
reciprocal = _unary("reciprocal", "`1 / x`")
sign = _unary("sign", "-1, 0 or 1, or `x / abs(x)` for a complex number")
signbit = _unary("signbit", "Whether the sign bit is set")
sin = _unary("sin", "The sine")
sinh = _unary("sinh", "The hyperbolic sine")
sqrt = _unary("sqrt", "The square root")
square = _unary("square", "`x * x`")
tan = _unary("tan", "The tangent")
tanh = _unary("tanh", "The hyperbolic tangent")
trunc = _unary("trunc", "`x` rounded towards zero")

add = _binary("add", "`x1 + x2`")
atan2 = _binary("atan2", "The angle of the point (`x2`, `x1`)")
bitwise_and = _binary("bitwise_and", "`x1 & x2`")
bitwise_left_shift = _binary("bitwise_left_shift", "`x1 << x2`")
bitwise_or = _binary("bitwise_or", "`x1 | x2`")
bitwise_right_shift = _binary("bitwise_right_shift", "`x1 >> x2`")
bitwise_xor = _binary("bitwise_xor", "`x1 ^ x2`")
copysign = _binary("copysign", "The size of `x1` with the sign of `x2`")
divide = _binary("divide", "`x1 / x2`")
equal = _binary("equal", "`x1 == x2`")
floor_divide = _binary("floor_divide", "`x1 // x2`")
fmax = _binary("fmax", "The greater value, ignoring NaN")
fmin = _binary("fmin", "The lesser value, ignoring NaN")
fmod = _binary("fmod", "The remainder with the sign of `x1`")
greater = _binary("greater", "`x1 > x2`")
greater_equal = _binary("greater_equal", "`x1 >= x2`")
hypot = _binary("hypot", "`sqrt(x1**2 + x2**2)` without overflow")
less = _binary("less", "`x1 < x2`")
less_equal = _binary("less_equal", "`x1 <= x2`")
logaddexp = _binary("logaddexp", "`log(exp(x1) + exp(x2))` without overflow")
logical_and = _binary("logical_and", "Whether both are true")
logical_or = _binary("logical_or", "Whether either is true")
logical_xor = _binary("logical_xor", "Whether exactly one is true")
maximum = _binary("maximum", "The greater value, or NaN")
minimum = _binary("minimum", "The lesser value, or NaN")
multiply = _binary("multiply", "`x1 * x2`")
nextafter = _binary("nextafter", "The next float after `x1` towards `x2`")
not_equal = _binary("not_equal", "`x1 != x2`")
pow = _binary("pow", "`x1 ** x2`")
remainder = _binary("remainder", "`x1 % x2`, with the sign of `x2`")
subtract = _binary("subtract", "`x1 - x2`")


def real(x: Data, /) -> Array:
    """A view of the real parts."""
    return asarray(x).real


def imag(x: Data, /) -> Array:
    """A view of the imaginary parts, or zeros for a real array."""
    return asarray(x).imag


def round(x: Array, /, decimals: int = 0) -> Array:
    """Rounds to `decimals` places, taking halves to the even neighbour."""
    x, decimals = asarray(x), operator.index(decimals)
    if decimals == 0 or (decimals > 0 and x.dtype.kind in "iu"):
        return _core.elementwise("round", [x])
    values = x if x.dtype.kind in "fc" else x * 1.0
    # A power of ten past the type's range takes two factors, and any larger one acts alike.
    most = int(np.log10(np.finfo(values.dtype).max))
    places = decimals if decimals > 0 else -decimals
    factors = [10.0 ** min(part, most) for part in (places, places - most) if part > 0]
    there, back = (multiply, divide) if decimals > 0 else (divide, multiply)
    scaled = functools.reduce(there, factors, values)
    rounded = functools.reduce(back, factors, round(scaled))
    # A number that overflows when scaled has no such digits to lose.
    return _core.elementwise("where", [isfinite(scaled), rounded, values]).astype(
        x.dtype, copy=False
    )


def clip(x: Array, /, min: Data | None = None, max: Data | None = None) -> Array:
    """Limits the elements to the range from `min` to `max`."""
    (x,) = arrays_of(x)
    if x.dtype.kind in "iu":
        limits = np.iinfo(x.dtype)
        min = None if isinstance(min, int) and min <= limits.min else min
        max = None if isinstance(max, int) and max >= limits.max else max
    x = _core.copy(x, None) if min is None else maximum(x, min)
    return x if max is None else minimum(x, max)


def angle(x: Array, /) -> Array:
    """The argument of each complex number, in radians."""
    x = asarray(x)
    return atan2(imag(x), real(x))


def isclose(
    x1: Data, x2: Data, /, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether `abs(x1 - x2) <= atol + rtol * abs(x2)`, element by element."""
    a, b = (x if x.dtype.kind in "fc" else x * 1.0 for x in arrays_of(x1, x2))
    close = ((abs(a - b) <= atol + rtol * abs(b)) & isfinite(b)) | (a == b)
    return close | (isnan(a) & isnan(b)) if equal_nan else close


def nan_to_num(
    x: Array, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Array:
    """A copy with NaN and the infinities replaced, by default by 0 and the largest numbers."""
    x = asarray(x)
    result = _core.copy(x, None)
    if x.dtype.kind in "fc":
        largest = float(np.finfo(x.dtype).max)
        for part in (result.real, result.imag) if x.dtype.kind == "c" else (result,):
            masks = isnan(part), part == np.inf, part == -np.inf
            values = (
                nan,
                largest if posinf is None else posinf,
                -largest if neginf is None else neginf,
            )
            for mask, value in zip(masks, values, strict=True):
                part[mask] = value
    return result
