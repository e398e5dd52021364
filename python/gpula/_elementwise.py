"""Element-wise functions. Each ufunc is a row of the core's operation table, and chains fuse."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import numpy as np

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._labelled import is_labelled, labelled_like
from gpula._neighbours import giving_cells
from gpula._output import store
from gpula._reduction import chosen
from gpula._scalars import as_result
from gpula._ufunc import row_ufunc, ufunc

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "angle", "arccos", "arccosh", "arcsin", "arcsinh",
    "arctan", "arctan2", "arctanh", "around", "asin", "asinh", "atan", "atan2", "atanh",
    "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_not", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil", "clip", "conj", "conjugate", "copysign",
    "cos", "cosh", "divide", "equal", "exp", "exp2", "expm1", "floor", "floor_divide", "fmax",
    "fmin", "fmod", "gcd", "greater", "greater_equal", "hypot", "imag", "invert", "isclose",
    "isfinite", "isinf", "isnan", "left_shift", "less", "less_equal", "log", "log1p", "log2",
    "log10", "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor", "maximum",
    "minimum", "mod", "multiply", "nan_to_num", "negative", "nextafter", "not_equal", "positive",
    "pow", "power", "real", "reciprocal", "remainder", "right_shift", "round", "sign", "signbit",
    "sin", "sinh", "sqrt", "square", "subtract", "tan", "tanh", "true_divide", "trunc",
]  # fmt: skip


def _unary(name: str, meaning: str, row: str | None = None) -> ufunc:
    return row_ufunc(name, row or name, 1, f"{meaning}, element by element.")


def _binary(name: str, meaning: str, row: str | None = None, identity: Any = None) -> ufunc:
    return row_ufunc(name, row or name, 2, f"{meaning}, element by element.", identity=identity)


abs = absolute = _unary("absolute", "The absolute value, or a complex number's modulus", row="abs")
acos = arccos = _unary("arccos", "The inverse cosine", row="acos")
acosh = arccosh = _unary("arccosh", "The inverse hyperbolic cosine", row="acosh")
asin = arcsin = _unary("arcsin", "The inverse sine", row="asin")
asinh = arcsinh = _unary("arcsinh", "The inverse hyperbolic sine", row="asinh")
atan = arctan = _unary("arctan", "The inverse tangent", row="atan")
atanh = arctanh = _unary("arctanh", "The inverse hyperbolic tangent", row="atanh")
bitwise_invert = invert = _unary("invert", "The bits inverted", row="bitwise_invert")
cbrt = _unary("cbrt", "The cube root")
ceil = _unary("ceil", "The least whole number not below `x`")
conj = conjugate = _unary("conjugate", "The complex conjugate", row="conj")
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

add = _binary("add", "`x1 + x2`", identity=0)
atan2 = arctan2 = _binary("arctan2", "The angle of the point (`x2`, `x1`)", row="atan2")
bitwise_and = _binary("bitwise_and", "`x1 & x2`", identity=-1)
bitwise_left_shift = left_shift = _binary("left_shift", "`x1 << x2`", row="bitwise_left_shift")
bitwise_or = _binary("bitwise_or", "`x1 | x2`", identity=0)
bitwise_right_shift = right_shift = _binary("right_shift", "`x1 >> x2`", row="bitwise_right_shift")
bitwise_xor = _binary("bitwise_xor", "`x1 ^ x2`", identity=0)
copysign = _binary("copysign", "The size of `x1` with the sign of `x2`")
divide = _binary("divide", "`x1 / x2`")
equal = _binary("equal", "`x1 == x2`")
floor_divide = _binary("floor_divide", "`x1 // x2`")
fmax = _binary("fmax", "The greater value, ignoring NaN")
fmin = _binary("fmin", "The lesser value, ignoring NaN")
fmod = _binary("fmod", "The remainder with the sign of `x1`")
greater = _binary("greater", "`x1 > x2`")
greater_equal = _binary("greater_equal", "`x1 >= x2`")
hypot = _binary("hypot", "`sqrt(x1**2 + x2**2)` without overflow", identity=0)
less = _binary("less", "`x1 < x2`")
less_equal = _binary("less_equal", "`x1 <= x2`")
logaddexp = _binary("logaddexp", "`log(exp(x1) + exp(x2))` without overflow", identity=-math.inf)
logical_and = _binary("logical_and", "Whether both are true", identity=True)
logical_or = _binary("logical_or", "Whether either is true", identity=False)
logical_xor = _binary("logical_xor", "Whether exactly one is true", identity=False)
maximum = _binary("maximum", "The greater value, or NaN")
minimum = _binary("minimum", "The lesser value, or NaN")
multiply = _binary("multiply", "`x1 * x2`", identity=1)
nextafter = _binary("nextafter", "The next float after `x1` towards `x2`")
not_equal = _binary("not_equal", "`x1 != x2`")
pow = power = _binary("power", "`x1 ** x2`", row="pow")
remainder = _binary("remainder", "`x1 % x2`, with the sign of `x2`")
subtract = _binary("subtract", "`x1 - x2`")
gcd = _binary("gcd", "The greatest common divisor", identity=0)

bitwise_not, mod, true_divide = invert, remainder, divide


def inexact(x: Data) -> Array:
    """The array itself, or its integers as the device's widest floats."""
    (x,) = arrays_of(x)
    return x if x.dtype.kind in "fc" else x * 1.0


def real(val: Data) -> Array:
    """A view of the real parts."""
    return arrays_of(val)[0].real


def imag(val: Data) -> Array:
    """A view of the imaginary parts, or zeros for a real array."""
    return arrays_of(val)[0].imag


@giving_cells
def round(a: Data, decimals: int = 0, out: Array | None = None) -> Array:
    """Rounds to `decimals` places, taking halves to the even neighbour."""
    if out is not None or is_labelled(a):
        return labelled_like(store(round(asarray(a), decimals), out), a)
    (x,), decimals = arrays_of(a), operator.index(decimals)
    if decimals == 0 or (decimals > 0 and x.dtype.kind in "iu"):
        return _core.elementwise("round", [x])
    values = inexact(x)
    # A power of ten past the type's range takes two factors, and any larger one acts alike.
    most = int(np.log10(np.finfo(values.dtype).max))
    places = decimals if decimals > 0 else -decimals
    factors = [10.0 ** min(part, most) for part in (places, places - most) if part > 0]
    there, back = (multiply, divide) if decimals > 0 else (divide, multiply)
    scaled = functools.reduce(there, factors, values)
    rounded = functools.reduce(back, factors, round(scaled))
    # A number that overflows when scaled has no such digits to lose.
    return as_result(chosen(isfinite(scaled), rounded, values).astype(x.dtype, copy=False))


around = round


@giving_cells
def clip(
    a: Data,
    min: Any = None,
    max: Any = None,
    out: Array | None = None,
    *,
    a_min: Any = None,
    a_max: Any = None,
    **options: Any,
) -> Array:
    """Limits the elements to the range from `min` to `max`, also called `a_min` and `a_max`."""
    min, max = (min if a_min is None else a_min), (max if a_max is None else a_max)
    x: Any = a if is_labelled(a) else arrays_of(a)[0]
    if isinstance(x, Array) and x.dtype.kind in "iu":
        limits = np.iinfo(x.dtype)
        min = None if isinstance(min, int) and min <= limits.min else min
        max = None if isinstance(max, int) and max >= limits.max else max
    if out is not None:
        options["out"] = out
    if max is None:
        return maximum(x, x if min is None else min, **options)
    return minimum(x if min is None else maximum(x, min), max, **options)


def angle(z: Data, deg: bool = False) -> Array:
    """The argument of each complex number, in radians or degrees."""
    (z,) = arrays_of(z)
    radians = atan2(imag(z), real(z))
    return radians * (180 / math.pi) if deg else radians


def isclose(a: Data, b: Data, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Array:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`, element by element."""
    x, y = map(inexact, arrays_of(a, b))
    close: Array = ((abs(x - y) <= atol + rtol * abs(y)) & isfinite(y)) | (x == y)
    return close | (isnan(x) & isnan(y)) if equal_nan else close


def nan_to_num(
    x: Data, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Array:
    """Replaces NaN and the infinities, by default by 0 and the largest numbers."""
    given, x = x, asarray(x)

    def replaced(part: Array) -> Array:
        largest = float(np.finfo(part.dtype).max)
        result = chosen(isnan(part), nan, part)
        result = chosen(part == math.inf, largest if posinf is None else posinf, result)
        result = chosen(part == -math.inf, -largest if neginf is None else neginf, result)
        return result.astype(part.dtype, copy=False)

    result = replaced(x) if x.dtype.kind == "f" else _core.copy(x, None)
    if x.dtype.kind == "c":
        result.real[...], result.imag[...] = replaced(x.real), replaced(x.imag)
    if copy or np.isscalar(given):
        return as_result(result)
    return store(result, given if isinstance(given, np.ndarray) else x)
