"""Operators on sparse matrices."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

import gpula._elementwise as elementwise
from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._creation import zeros
from gpula.sparse._base import SparseBase, is_number
from gpula.sparse._construction import is_scipy_sparse

if TYPE_CHECKING:
    from typing_extensions import Self


def _keeping_zero(name: str) -> Callable[[Any], Any]:
    def method(self: Any) -> Any:
        return self._mapped(lambda values: getattr(np, name)(values))

    method.__name__ = name
    return method


def _is_scalar(value: object) -> bool:
    return is_number(value) or (isinstance(value, (Array, np.ndarray)) and value.ndim == 0)


class Arithmetic(SparseBase):
    __slots__ = ()

    def _scaled(self, function: Callable[[Array, Any], Array], factor: Any) -> Self:
        if not is_number(factor):
            factor = self._matrix.at_entries(asarray(factor, device=self.device))
        return self._mapped(lambda values: function(values, factor))

    def _summed(self, name: str, other: Any) -> Any:
        if is_number(other):
            if other == 0:
                return self.copy()
            raise NotImplementedError(
                f"adding {other} would fill a sparse matrix. Call toarray() first."
            )
        other = self._as_operand(other)
        if isinstance(other, SparseBase):
            return self._like(self._matrix.combine(name, other._matrix))
        return _core.elementwise(name, (self.toarray(), other))

    def __add__(self, other: Any, /) -> Any:
        return self._summed("add", other)

    __radd__ = __add__

    def __sub__(self, other: Any, /) -> Any:
        return self._summed("subtract", other)

    def __rsub__(self, other: Any, /) -> Any:
        return (-self)._summed("add", other)

    def multiply(self, other: Any, /) -> Self:
        """Element by element. A vector scales the columns, and `vector[:, None]` the rows."""
        if is_number(other):
            return self._scaled(elementwise.multiply, other)
        other = self._as_operand(other)
        for axis, extent in zip((1, 0), other.shape[::-1], strict=False):
            if self.shape[axis] == 1 and extent != 1:
                repeats = zeros(extent, "int32", device=self.device)
                return self._like(_core.sparse_take(self._matrix, axis, repeats)).multiply(other)
        if not isinstance(other, SparseBase):
            return self._scaled(elementwise.multiply, other)
        if other.shape != self.shape and 1 in other.shape:
            return self._scaled(elementwise.multiply, other.toarray())
        return self._like(self._matrix.combine("multiply", other._matrix))

    def __mul__(self, other: Any, /) -> Any:
        return self @ other if self._keeps_axes and not _is_scalar(other) else self.multiply(other)

    def __rmul__(self, other: Any, /) -> Any:
        if is_scipy_sparse(other):
            # The left operand's class says which product this is.
            is_older = any(kind.__name__ == "spmatrix" for kind in type(other).__mro__)
            return self.__rmatmul__(other) if is_older else self.multiply(other)
        if self._keeps_axes and not _is_scalar(other):
            return self.__rmatmul__(other)
        return self.multiply(other)

    def __truediv__(self, other: Any, /) -> Any:
        if not is_number(other):
            other = self._as_operand(other)
        if isinstance(other, SparseBase):
            return self.toarray() / other.toarray()
        return self._scaled(elementwise.divide, other)

    def power(self, n: float, dtype: DTypeLike | None = None) -> Self:
        """Element by element."""
        if not n > 0:
            raise NotImplementedError(
                f"the power {n} would fill a sparse matrix. Call toarray() first."
            )
        return self._mapped(lambda values: asarray(values, dtype) ** n)

    def __pow__(self, exponent: Any, /) -> Any:
        return self._matrix_power(exponent) if self._keeps_axes else self.power(exponent)

    def _matrix_power(self, exponent: int) -> Any:
        if self.shape[0] != self.shape[1] or operator.index(exponent) < 0:
            raise ValueError(
                "matrix_power takes a square matrix and an exponent from 0, "
                f"not {self.shape} and {exponent}"
            )
        if exponent == 0:
            one = asarray(1, self.dtype, device=self.device)
            return self._like(_core.sparse_from_diagonals(self.shape, [one], [0]))
        if exponent == 1:
            return self.copy()
        half = self._matrix_power(exponent // 2)
        return half @ half @ self if exponent % 2 else half @ half

    def _paired(self, name: str, other: Any) -> Any:
        """As in SciPy, the result is sparse even where it is full, unless `other` is dense."""
        if not is_number(other):
            other = self._as_operand(other)
        is_sparse = isinstance(other, SparseBase)
        if is_sparse and not getattr(np, name)(0, 0):
            return self._like(self._matrix.combine(name, other._matrix))
        if _is_scalar(other) and not getattr(np, name)(0, np.asarray(other)):
            result = self._mapped(lambda values: _core.elementwise(name, (values, other)))
            result.eliminate_zeros()
            return result
        dense = _core.elementwise(name, (self.toarray(), other.toarray() if is_sparse else other))
        return type(self)(dense) if is_sparse or _is_scalar(other) else dense

    def maximum(self, other: Any, /) -> Any:
        return self._paired("maximum", other)

    def minimum(self, other: Any, /) -> Any:
        return self._paired("minimum", other)

    def __eq__(self, other: Any, /) -> Any:
        return (
            NotImplemented
            if other is None or isinstance(other, str)
            else self._paired("equal", other)
        )

    def __ne__(self, other: Any, /) -> Any:
        return (
            NotImplemented
            if other is None or isinstance(other, str)
            else self._paired("not_equal", other)
        )

    __hash__ = object.__hash__

    def __lt__(self, other: Any, /) -> Any:
        return self._paired("less", other)

    def __le__(self, other: Any, /) -> Any:
        return self._paired("less_equal", other)

    def __gt__(self, other: Any, /) -> Any:
        return self._paired("greater", other)

    def __ge__(self, other: Any, /) -> Any:
        return self._paired("greater_equal", other)

    def __round__(self, ndigits: int = 0) -> Self:
        return self._mapped(lambda values: elementwise.round(values, ndigits))

    __neg__ = _keeping_zero("negative")
    __abs__ = _keeping_zero("absolute")
    arcsin, arcsinh, arctan, arctanh = map(
        _keeping_zero, ("arcsin", "arcsinh", "arctan", "arctanh")
    )
    sin, sinh, tan, tanh = map(_keeping_zero, ("sin", "sinh", "tan", "tanh"))
    ceil, floor, rint, trunc = map(_keeping_zero, ("ceil", "floor", "rint", "trunc"))
    expm1, log1p, sign, sqrt = map(_keeping_zero, ("expm1", "log1p", "sign", "sqrt"))
    deg2rad, rad2deg = map(_keeping_zero, ("deg2rad", "rad2deg"))
    real = property(_keeping_zero("real"))
    imag = property(_keeping_zero("imag"))

    def conj(self, copy: bool = True) -> Self:
        return self._mapped(elementwise.conj) if self.dtype.kind == "c" else self.copy()

    conjugate = conj

    def __matmul__(self, other: Any, /) -> Any:
        if hasattr(other, "_matmat"):
            return NotImplemented
        other = self._as_operand(other)
        if isinstance(other, SparseBase):
            return self._like(self._matrix.times_sparse(other._matrix))
        return self._matrix.times_dense(other)

    def __rmatmul__(self, other: Any, /) -> Any:
        other = self._as_operand(other)
        if isinstance(other, SparseBase):
            return self._like(other._matrix.times_sparse(self._matrix))
        return self._matrix.dense_times(other)

    def dot(self, other: Any, /) -> Any:
        return self.multiply(other) if _is_scalar(other) else self @ other

    def matvec(self, x: Data, /) -> NDArray[Any]:
        """`self @ x` on the host. With `rmatvec`, it lets SciPy's solvers take this matrix."""
        return np.asarray(self @ x)

    def rmatvec(self, x: Data, /) -> NDArray[Any]:
        return np.asarray(self.T.conj() @ x)
