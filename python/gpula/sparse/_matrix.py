"""The sparse class."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gpula import _core, _elementwise, _statistics
from gpula._arguments import (
    axis_of,
    device_of,
    integers_of,
    limit_of,
)
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._elementwise import conj, divide, log1p, multiply, negative, sqrt
from gpula._host import warn
from gpula._typing import DeviceLike, DType, ShapeLike
from gpula.sparse._construction import core_matrix_of, is_scipy_sparse


def _read_only(x: Array) -> NDArray[Any]:
    host = x.to_numpy()
    host.flags.writeable = False
    return host


def _is_number(value: object) -> bool:
    return isinstance(value, (int, float, complex, np.generic))


class csr_array:
    """A sparse matrix in compressed rows on a device. It cannot be changed in place.

    It is made as SciPy's is: from a SciPy matrix of any format, a dense matrix, `(rows, columns)`,
    `(data, (row, col))` or `(data, indices, indptr)`. Repeated entries are summed.
    """

    __slots__ = ("_matrix",)
    __module__ = "gpula.sparse"
    __array_ufunc__ = None  # NumPy's operators then defer to this class's.
    __pandas_priority__ = 5000
    format = "csr"
    ndim = 2
    _matrix: _core.SparseMatrix

    def __init__(
        self,
        arg1: Any,
        /,
        shape: ShapeLike | None = None,
        dtype: DTypeLike | None = None,
        *,
        device: DeviceLike = None,
    ) -> None:
        if isinstance(arg1, csr_array):
            matrix = arg1._matrix
            if dtype is not None:
                matrix = matrix.with_values(asarray(matrix.values, dtype))
            self._matrix = matrix if device is None else matrix.to_device(device_of(device))
        elif isinstance(arg1, _core.SparseMatrix):
            self._matrix = arg1
        else:
            self._matrix = core_matrix_of(arg1, shape, dtype, device)
        if shape is not None and tuple(integers_of(shape)) != self.shape:
            raise ValueError(f"csr_array: shape is {shape}, but the matrix has {self.shape}")

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self._matrix.shape
        return rows, columns

    @property
    def dtype(self) -> DType:
        return self._matrix.values.dtype

    @property
    def device(self) -> _core.Device:
        return self._matrix.values.device

    def __sizeof__(self) -> int:
        parts = self._matrix.values, self._matrix.columns, self._matrix.starts
        return object.__sizeof__(self) + sum(part.nbytes for part in parts)

    @property
    def nnz(self) -> int:
        """The number of stored entries."""
        return self._matrix.values.size

    @property
    def data(self) -> NDArray[Any]:
        """A read-only copy on the host, as are `indices` and `indptr`."""
        return _read_only(self._matrix.values)

    @property
    def indices(self) -> NDArray[Any]:
        return _read_only(self._matrix.columns)

    @property
    def indptr(self) -> NDArray[Any]:
        return _read_only(self._matrix.starts)

    def to_scipy(self, format: str = "csr") -> Any:
        """Fetches the matrix as a SciPy sparse array of any format."""
        parts = self._matrix.values, self._matrix.columns, self._matrix.starts
        make = importlib.import_module("scipy.sparse").csr_array
        return make(tuple(part.to_numpy() for part in parts), self.shape).asformat(format)

    def toarray(self) -> Array:
        """The dense matrix, on the device."""
        return self._matrix.to_dense()

    def to_device(self, device: DeviceLike, /) -> csr_array:
        return csr_array(self, device=device_of(device))

    def astype(self, dtype: DTypeLike, /) -> csr_array:
        return csr_array(self, dtype=dtype)

    def transpose(self) -> csr_array:
        """Sorts the entries on first use. The matrix keeps the result."""
        return csr_array(self._matrix.transposed())

    @property
    def T(self) -> csr_array:
        return self.transpose()

    def diagonal(self, k: int = 0) -> Array:
        return self._matrix.diagonal(limit_of(k))

    def sum(self, axis: int | None = None) -> Array:
        return (
            _statistics.sum(self._matrix.values)
            if axis is None
            else self._matrix.sum(axis_of(axis))
        )

    def mean(self, axis: int | None = None) -> Array:
        return self.sum(axis) / (
            self.shape[0] * self.shape[1] if axis is None else self.shape[axis]
        )

    def _mapped(self, function: Callable[[Array], Array]) -> csr_array:
        return csr_array(self._matrix.with_values(function(self._matrix.values)))

    def _as_operand(self, other: Any) -> csr_array | Array:
        if isinstance(other, (csr_array, Array)):
            return other
        return (csr_array if is_scipy_sparse(other) else asarray)(other, device=self.device)

    def _scaled(self, function: Callable[[Array, Any], Array], factor: Any) -> csr_array:
        if not _is_number(factor):
            factor = self._matrix.at_entries(asarray(factor, device=self.device))
        return self._mapped(lambda values: function(values, factor))

    def _summed(self, name: str, other: Any) -> csr_array | Array:
        if _is_number(other):
            if other == 0:
                return self
            raise NotImplementedError(
                f"adding {other} would fill a sparse matrix. Call toarray() first."
            )
        other = self._as_operand(other)
        if isinstance(other, csr_array):
            return csr_array(self._matrix.combine(name, other._matrix))
        return _core.elementwise(name, (self.toarray(), other))

    def __add__(self, other: Any, /) -> csr_array | Array:
        return self._summed("add", other)

    __radd__ = __add__

    def __sub__(self, other: Any, /) -> csr_array | Array:
        return self._summed("subtract", other)

    def __rsub__(self, other: Any, /) -> csr_array | Array:
        return (-self)._summed("add", other)

    def multiply(self, other: Any, /) -> csr_array:
        """Element by element. A vector scales the columns, and `vector[:, None]` the rows."""
        if isinstance(other, csr_array) or is_scipy_sparse(other):
            partner = csr_array(other, device=None if isinstance(other, csr_array) else self.device)
            return csr_array(self._matrix.combine("multiply", partner._matrix))
        return self._scaled(multiply, other)

    __mul__ = __rmul__ = multiply

    def __truediv__(self, other: Data, /) -> csr_array:
        return self._scaled(divide, other)

    def __pow__(self, exponent: float, /) -> csr_array:
        if not exponent > 0:
            raise NotImplementedError(
                f"the power {exponent} would fill a sparse matrix. Call toarray() first."
            )
        return self._mapped(lambda values: values**exponent)

    def __neg__(self) -> csr_array:
        return self._mapped(negative)

    def __abs__(self) -> csr_array:
        return self._mapped(_elementwise.abs)

    def conj(self) -> csr_array:
        return self._mapped(conj) if self.dtype.kind == "c" else self

    def log1p(self) -> csr_array:
        return self._mapped(log1p)

    def sqrt(self) -> csr_array:
        return self._mapped(sqrt)

    def __matmul__(self, other: Any, /) -> Any:
        other = self._as_operand(other)
        if isinstance(other, csr_array):
            return csr_array(self._matrix.times_sparse(other._matrix))
        return self._matrix.times_dense(other)

    def __rmatmul__(self, other: Any, /) -> Any:
        other = self._as_operand(other)
        return other @ self if isinstance(other, csr_array) else self._matrix.dense_times(other)

    dot = __matmul__

    def matvec(self, x: Data, /) -> NDArray[Any]:
        """`self @ x` on the host. With `rmatvec`, it lets SciPy's solvers take this matrix."""
        return np.asarray(self @ x)

    def rmatvec(self, x: Data, /) -> NDArray[Any]:
        return np.asarray(self.T.conj() @ x)

    def __getitem__(self, key: object) -> NoReturn:
        raise TypeError("a sparse device matrix cannot be indexed. Use to_scipy() or toarray().")

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        parts = self._matrix.values, self._matrix.columns, self._matrix.starts
        return restore_sparse, (self.shape, *map(_core.store, parts))

    def __deepcopy__(self, memo: object = None) -> csr_array:
        return csr_array(self)

    __copy__ = copy = __deepcopy__

    def __repr__(self) -> str:
        return (
            f"<gpula.sparse.csr_array of shape {self.shape} and dtype {self.dtype}, "
            f"with {self.nnz} entries on {self.device.id}>"
        )


def restore_sparse(shape: tuple[int, int], values: bytes, columns: bytes, starts: bytes) -> Any:
    """The matrix on the current device, or in SciPy if there is none that can hold it whole."""
    parts = tuple(map(_core.open_stored, (values, columns, starts)))
    try:
        return csr_array(parts, shape, parts[0].dtype)
    except (_core.DeviceError, MemoryError, TypeError) as error:
        warn(f"a stored sparse device matrix was opened as a SciPy array: {error}")
        return importlib.import_module("scipy.sparse").csr_array(parts, shape)


# Stored files find it there.
restore_sparse.__module__ = "gpula._storage"
