"""Element-wise functions that are composed of the table's rows, and so fuse like them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gpula import _core
from gpula import _elementwise as rows
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._elementwise import inexact
from gpula._labelled import labelled_like
from gpula._output import store
from gpula._reduction import chosen
from gpula._ufunc import ufunc

__all__ = [
    "bitwise_count", "deg2rad", "degrees", "divmod", "fabs", "fix", "float_power", "frexp",
    "heaviside", "iscomplex", "isneginf", "isposinf", "isreal", "lcm", "ldexp", "logaddexp2",
    "modf", "rad2deg", "radians", "real_if_close", "rint", "sinc", "spacing",
]  # fmt: skip


def _composed(nin: int, **details: Any) -> Callable[[Callable[..., Any]], ufunc]:
    return lambda body: ufunc(body.__name__, nin, body, body.__doc__ or "", **details)


def _floating(x: Array) -> Array:
    """Integers become the narrowest real type that holds them, as in the table's rows."""
    if x.dtype.kind in "fc":
        return x
    return x.astype("float32" if x.itemsize < 4 else float)


def _real(name: str, x: Array) -> Array:
    if x.dtype.kind == "c":
        raise TypeError(f"{name} is not defined for {x.dtype} elements")
    return _floating(x)


@_composed(1)
def fabs(x: Array) -> Array:
    """The absolute value of a real number, as a float."""
    return rows.abs(_real("fabs", x))


@_composed(1)
def rint(x: Array) -> Array:
    """The nearest whole number, as a float, taking halves to the even neighbour."""
    return rows.round(_floating(x))


@_composed(1)
def deg2rad(x: Array) -> Array:
    """Degrees as radians."""
    return _real("deg2rad", x) * (math.pi / 180)


@_composed(1)
def rad2deg(x: Array) -> Array:
    """Radians as degrees."""
    return _real("rad2deg", x) * (180 / math.pi)


radians, degrees = deg2rad, rad2deg


@_composed(2)
def float_power(x1: Any, x2: Any) -> Array:
    """`x1 ** x2` in the device's widest precision."""
    wide = [
        x.astype(complex if x.dtype.kind == "c" else float, copy=False)
        if isinstance(x, Array)
        else x
        for x in (x1, x2)
    ]
    return rows.power(*wide)


@_composed(2)
def heaviside(x1: Any, x2: Any) -> Array:
    """0 where `x1` is negative, `x2` where it is zero, and 1 where it is positive."""
    dtype = _real("heaviside", rows.maximum(x1, x2)).dtype
    x1, x2 = (x.astype(dtype, copy=False) for x in arrays_of(x1, x2))
    return chosen(x1 == 0, x2, rows.maximum(rows.sign(x1), 0))


@_composed(2, identity=-math.inf)
def logaddexp2(x1: Any, x2: Any) -> Array:
    """`log2(2**x1 + 2**x2)` without overflow."""
    larger, smaller = _floating(rows.maximum(x1, x2)), _floating(rows.minimum(x1, x2))
    gap = chosen(larger == smaller, 0, smaller - larger)
    return larger + rows.log1p(rows.exp2(gap)) * (1 / math.log(2))


@_composed(2)
def lcm(x1: Any, x2: Any) -> Array:
    """The least common multiple."""
    return rows.abs(rows.floor_divide(x1, rows.gcd(x1, x2)) * x2)


@_composed(1)
def bitwise_count(x: Array) -> Array:
    """The number of ones in the binary form of the absolute value."""
    return _core.elementwise("bitwise_count", [x]).astype("uint8")


@_composed(2)
def ldexp(x1: Any, x2: Any) -> Array:
    """`x1 * 2**x2` for whole `x2`, exactly."""
    x1, x2 = arrays_of(x1, x2)
    if x2.dtype.kind not in "biu":
        raise TypeError(f"ldexp: the exponents must be integers, not {x2.dtype}")
    x1 = _real("ldexp", x1)
    return _core.elementwise("ldexp", [x1, x2.astype(x1.dtype)])


@_composed(1)
def spacing(x: Array) -> Array:
    """The distance to the next float away from zero."""
    x = _real("spacing", x)
    away = chosen(x < 0, x.dtype.type(-math.inf), x.dtype.type(math.inf))
    return rows.nextafter(x, away) - x


def _divmod(x1: Any, x2: Any) -> tuple[Array, Array]:
    return rows.floor_divide(x1, x2), rows.remainder(x1, x2)


def _frexp(x: Array) -> tuple[Array, Array]:
    x = _real("frexp", x)
    exponent = _core.elementwise("binary_exponent", [x])
    return _core.elementwise("ldexp", [x, -exponent]), exponent.astype("int32")


def _modf(x: Array) -> tuple[Array, Array]:
    x = _real("modf", x)
    whole = rows.trunc(x)
    return rows.copysign(chosen(rows.isinf(x), 0, x - whole), x), whole


divmod: Any = ufunc("divmod", 2, _divmod, "`x1 // x2` and `x1 % x2`.", nout=2)
frexp: Any = ufunc("frexp", 1, _frexp, "The mantissa, from 0.5 up to 1, and the exponent.", nout=2)
modf: Any = ufunc("modf", 1, _modf, "The fractional and the whole part.", nout=2)


def fix(x: Data, out: Array | None = None) -> Array:
    """`x` rounded towards zero."""
    return rows.trunc(x, out=out)


def isposinf(x: Data, out: Array | None = None) -> Array:
    """Whether each element is +inf."""
    return labelled_like(store(_real("isposinf", asarray(x)) == math.inf, out), x)


def isneginf(x: Data, out: Array | None = None) -> Array:
    """Whether each element is -inf."""
    return labelled_like(store(_real("isneginf", asarray(x)) == -math.inf, out), x)


def iscomplex(x: Data) -> Array:
    """Whether each element has an imaginary part."""
    return rows.imag(x) != 0


def isreal(x: Data) -> Array:
    """Whether each element's imaginary part is zero."""
    return rows.imag(x) == 0


def real_if_close(a: Data, tol: float = 100) -> Array:
    """The real parts, if every imaginary part is within `tol` epsilons of zero."""
    x = asarray(a)
    if x.dtype.kind != "c":
        return x
    bound = tol * float(np.finfo(x.dtype).eps) if tol > 1 else tol
    return x.real if (abs(x.imag) < bound).all() else x


def sinc(x: Data) -> Array:
    """`sin(pi x) / (pi x)`."""
    angle = math.pi * inexact(x)
    return chosen(angle == 0, 1, rows.sin(angle) / angle)
