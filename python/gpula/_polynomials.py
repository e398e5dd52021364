"""Polynomials, as vectors of coefficients from the highest power down."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray
from gpula._convolution import convolve
from gpula._creation import arange, eye, zeros_like
from gpula._elementwise import inexact, isclose
from gpula._host import warn
from gpula._joining import atleast_1d, trim_zeros
from gpula._manipulation import concat
from gpula._matrices import vander
from gpula._sorting import sort
from gpula.linalg import eigvals, inv, lstsq, vector_norm

__all__ = [
    "poly", "poly1d", "polyadd", "polyder", "polydiv", "polyfit", "polyint", "polymul", "polysub",
    "polyval", "roots",
]  # fmt: skip


def _vectors(*polynomials: Any) -> list[Array]:
    given = arrays_of(*(p.coeffs if isinstance(p, poly1d) else p for p in polynomials))
    if any(p.ndim > 1 for p in given):
        raise ValueError(f"coefficients must be vectors, not shapes {[p.shape for p in given]}")
    return [atleast_1d(p) for p in given]


def _like(result: Array, *given: Any) -> Any:
    return poly1d(result) if any(isinstance(p, poly1d) for p in given) else result


def _without_leading_zeros(p: Array) -> Array:
    trimmed = trim_zeros(p, "f")
    return trimmed if trimmed.size else zeros_like(p, shape=1)


def polyval(p: Any, x: Any) -> Any:
    """The polynomial's values, by Horner's rule."""
    p = p.coeffs if isinstance(p, poly1d) else p
    if isinstance(x, poly1d):
        return functools.reduce(lambda total, c: total * x + c, _vectors(p)[0], poly1d([0]))
    x = asarray(x, device=p.device if isinstance(p, Array) else None)
    # Coefficients that the host has become a kernel's arguments, with no upload.
    terms = [p[i, ...] for i in range(len(p))] if isinstance(p, Array) else np.asarray(p)
    return functools.reduce(lambda total, c: total * x + c, terms, zeros_like(x))


def _in_common_degree(a1: Any, a2: Any) -> list[Array]:
    given = _vectors(a1, a2)
    return [concat((zeros_like(p, shape=max(map(len, given)) - len(p)), p)) for p in given]


def polyadd(a1: Any, a2: Any) -> Any:
    """The sum of two polynomials."""
    return _like(operator.add(*_in_common_degree(a1, a2)), a1, a2)


def polysub(a1: Any, a2: Any) -> Any:
    """The difference of two polynomials."""
    return _like(operator.sub(*_in_common_degree(a1, a2)), a1, a2)


def polymul(a1: Any, a2: Any) -> Any:
    """The product of two polynomials."""
    first, second = map(_without_leading_zeros, _vectors(a1, a2))
    return _like(convolve(first, second), a1, a2)


def polydiv(u: Any, v: Any) -> tuple[Any, Any]:
    """The quotient and the remainder."""
    top, bottom = map(inexact, _vectors(u, v))
    rest = top + zeros_like(bottom, shape=())
    quotient = zeros_like(rest, shape=max(top.size - bottom.size + 1, 1))
    for k in range(top.size - bottom.size + 1):
        quotient[k] = rest[k] / bottom[0]
        rest[k : k + bottom.size] -= quotient[k] * bottom
    (large,) = (~isclose(rest, 0, rtol=1e-14)).nonzero()
    return _like(quotient, u, v), _like(rest[int(large[0]) if large.size else -1 :], u, v)


def _times(name: str, m: int) -> int:
    if m < 0:
        raise ValueError(f"{name}: the order must not be negative, but is {m}")
    return int(m)


def polyder(p: Any, m: int = 1) -> Any:
    """The `m`th derivative."""
    (found,) = _vectors(p)
    for _ in range(min(_times("polyder", m), found.size)):
        found = found[:-1] * arange(found.size - 1, 0, -1, device=found.device)
    return _like(found, p)


def polyint(p: Any, m: int = 1, k: Any = None) -> Any:
    """The `m`th antiderivative, with the constants `k`, by default 0."""
    found, constants = _vectors(p, 0.0 if k is None else k)
    if constants.size != 1 and constants.size < m:
        raise ValueError(f"polyint: {constants.size} constants are too few for order {m}")
    for i in range(_times("polyint", m)):
        divided = found / arange(found.size, 0, -1, device=found.device)
        found = concat((divided, constants[i % constants.size, None]))
    return _like(found, p)


def _real_if_exactly(x: Array) -> Array:
    return x if x.dtype.kind != "c" or x.imag.any() else x.real.copy()


def roots(p: Any) -> Array:
    """The roots, which `linalg.eigvals` finds on the host from the companion matrix."""
    whole = trim_zeros(inexact(_vectors(p)[0]), "f")
    inner = trim_zeros(whole, "b")
    at_zero = zeros_like(inner, shape=whole.size - inner.size)
    if inner.size < 2:
        return at_zero
    companion = eye(inner.size - 1, k=-1, dtype=inner.dtype, device=inner.device)
    companion[0] = -inner[1:] / inner[0]
    found = eigvals(companion)
    return concat((found if inner.dtype.kind == "c" else _real_if_exactly(found), at_zero))


def poly(seq_of_zeros: Data) -> Any:
    """The polynomial with these roots, or a square matrix's characteristic polynomial."""
    x = asarray(seq_of_zeros)
    (found,) = _vectors(eigvals(x) if x.ndim == 2 else inexact(x))
    if found.size == 0:
        return 1.0
    result = zeros_like(found, shape=found.size + 1)
    result[0] = 1
    for i in range(found.size):
        result[1:] -= found[i, ...] * result[:-1]
    is_real = found.dtype.kind != "c" or (sort(found) == sort(found.conj())).all()
    return result.real.copy() if is_real else result


def polyfit(
    x: Data, y: Data, deg: int, rcond: float | None = None, full: bool = False,
    w: Data | None = None, cov: bool | str = False,
) -> Any:  # fmt: skip
    """The least-squares polynomial of a degree, for a vector `y` or for each of its columns."""
    points, values = map(inexact, arrays_of(x, y))
    count = _times("polyfit", deg) + 1
    if points.ndim != 1 or points.size == 0 or values.ndim > 2 or values.shape[:1] != points.shape:
        raise TypeError(
            f"polyfit: x of shape {points.shape} does not fit y of shape {values.shape}"
        )
    if rcond is None:
        rcond = points.size * float(np.finfo(points.dtype).eps)
    design, column = vander(points, count), (-1,) + (1,) * (values.ndim - 1)
    if w is not None:
        weights = inexact(asarray(w, device=points.device))
        if weights.shape != points.shape:
            raise TypeError(
                f"polyfit: w of shape {weights.shape} does not fit x, of {points.shape}"
            )
        design, values = design * weights[:, None], values * weights.reshape(column)
    scales = vector_norm(design, axis=0)
    design = design / scales
    solution, residuals, rank, singular_values = lstsq(design, values, rcond)
    solution = solution / scales.reshape(column)
    if full:
        return solution, residuals, rank, singular_values, rcond
    if rank != count:
        warn("Polyfit may be poorly conditioned", np.exceptions.RankWarning)
    if not cov:
        return solution
    if cov != "unscaled" and points.size <= count:
        raise ValueError(f"polyfit: a covariance needs more than {count} points")
    spread = inv(design.T @ design) / (scales[:, None] * scales)
    factor = 1 if cov == "unscaled" else residuals / (points.size - count)
    return solution, (spread if values.ndim == 1 else spread[:, :, None]) * factor


class poly1d:
    """A polynomial that can be called, combined and differentiated. `r` makes it from roots."""

    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        (given,) = _vectors(poly(c_or_r) if r else c_or_r)
        self.coeffs = self.c = self.coef = self.coefficients = _without_leading_zeros(given)
        self.order = self.o = self.coeffs.size - 1
        self.variable: str = variable or getattr(c_or_r, "variable", "x")

    @property
    def roots(self) -> Array:
        return roots(self)

    r = roots

    def deriv(self, m: int = 1) -> Any:
        return polyder(self, m)

    def integ(self, m: int = 1, k: Any = 0) -> Any:
        return polyint(self, m, k)

    def __call__(self, val: Any) -> Any:
        return polyval(self, val)

    def __len__(self) -> int:
        return self.order

    def __iter__(self) -> Any:
        return iter(self.coeffs)

    def __getitem__(self, power: int) -> Any:
        return self.coeffs[self.order - power] if 0 <= power <= self.order else self.c.dtype.type(0)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.coeffs.__array__(dtype, copy)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, poly1d):
            return NotImplemented
        return self.order == other.order and bool((self.coeffs == other.coeffs).all())

    def __neg__(self) -> poly1d:
        return poly1d(-self.coeffs)

    def __truediv__(self, other: Any) -> Any:
        return poly1d(self.coeffs / other) if np.ndim(other) == 0 else polydiv(self, other)

    def __pow__(self, power: int) -> Any:
        return functools.reduce(polymul, [self] * _times("poly1d", power), poly1d([1]))

    def __rsub__(self, other: Any) -> Any:
        return polysub(other, self)

    __add__ = __radd__ = polyadd
    __mul__ = __rmul__ = polymul
    __sub__ = polysub

    def __str__(self) -> str:
        return str(np.poly1d(self.coeffs.to_numpy(), variable=self.variable))

    def __repr__(self) -> str:
        return repr(np.poly1d(self.coeffs.to_numpy()))
