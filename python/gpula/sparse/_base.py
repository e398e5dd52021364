"""What every sparse class has: making, describing and converting."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gpula import _core
from gpula._arguments import device_of, integers_of, order_of
from gpula._array import Array
from gpula._conversion import asarray
from gpula._typing import DeviceLike, DType, ShapeLike
from gpula.sparse._construction import core_matrix_of, is_scipy_sparse

if TYPE_CHECKING:
    from typing_extensions import Self

# NumPy would take a sparse matrix for one opaque object, so its other functions are refused.
_NUMPY_METHODS = {
    "sum", "mean", "max", "min", "argmax", "argmin", "transpose", "reshape", "diagonal", "trace",
    "count_nonzero", "nonzero", "copy",
}  # fmt: skip
_NUMPY_ATTRIBUTES = {"shape", "ndim", "size", "real", "imag"}


def read_only(x: Array) -> NDArray[Any]:
    host = x.to_numpy()
    host.flags.writeable = False
    return host


def is_number(value: object) -> bool:
    return isinstance(value, (int, float, complex, np.generic))


class SparseBase:
    """A sparse matrix on a device. Whatever its format is called, it is kept in compressed rows."""

    __slots__ = ("_matrix",)
    __array_ufunc__ = None  # NumPy's operators then defer to this class's.
    __pandas_priority__ = 5000
    format = "csr"
    ndim = 2
    # As numpy.matrix, SciPy's older classes never drop an axis.
    _keeps_axes = False
    _classes: ClassVar[dict[tuple[str, bool], Any]] = {}
    _matrix: _core.SparseMatrix

    def __init__(
        self,
        arg1: Any,
        /,
        shape: ShapeLike | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        *,
        device: DeviceLike = None,
    ) -> None:
        if isinstance(arg1, SparseBase):
            matrix = arg1._matrix
            if dtype is not None:
                matrix = matrix.with_values(asarray(matrix.values, dtype))
            self._matrix = matrix if device is None else matrix.to_device(device_of(device))
        elif isinstance(arg1, _core.SparseMatrix):
            self._matrix = arg1
        elif self.format == "csc" and isinstance(arg1, tuple) and len(arg1) == 3:
            turned = None if shape is None else integers_of(shape)[::-1]
            self._matrix = core_matrix_of(arg1, turned, dtype, device).transposed()
        elif self._keeps_axes and not isinstance(arg1, tuple) and not is_scipy_sparse(arg1):
            dense = asarray(arg1, dtype, device=device)
            self._matrix = _core.SparseMatrix.from_dense(
                dense.reshape(1, -1) if dense.ndim < 2 else dense
            )
        else:
            self._matrix = core_matrix_of(arg1, shape, dtype, device)
        if shape is not None and tuple(integers_of(shape)) != self.shape:
            name = type(self).__name__
            raise ValueError(f"{name}: shape is {shape}, but the matrix has {self.shape}")

    def _like(self, matrix: _core.SparseMatrix) -> Self:
        return type(self)(matrix)

    def _mapped(self, function: Callable[[Array], Array]) -> Self:
        return self._like(self._matrix.with_values(function(self._matrix.values)))

    def _as_operand(self, other: Any) -> Any:
        if isinstance(other, (SparseBase, Array)):
            return other
        return (type(self) if is_scipy_sparse(other) else asarray)(other, device=self.device)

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

    size = nnz

    def _compressed(self) -> _core.SparseMatrix:
        return self._matrix.transposed() if self.format == "csc" else self._matrix

    @property
    def data(self) -> NDArray[Any]:
        """A read-only copy on the host, as are the indices."""
        return read_only(self._compressed().values)

    @property
    def indices(self) -> NDArray[Any]:
        return read_only(self._compressed().columns)

    @property
    def indptr(self) -> NDArray[Any]:
        return read_only(self._compressed().starts)

    def to_scipy(self, format: str | None = None) -> Any:
        """Fetches the matrix as SciPy's, in its own format or any other."""
        parts = self._matrix.values, self._matrix.columns, self._matrix.starts
        name = "csr_matrix" if self._keeps_axes else "csr_array"
        make = getattr(importlib.import_module("scipy.sparse"), name)
        host = make(tuple(part.to_numpy() for part in parts), self.shape)
        return host.asformat(format or self.format)

    def toarray(self, order: str | None = None) -> Array:
        """The dense matrix, on the device."""
        if order_of(order or "C") == _core.Order.F:
            return self._matrix.transposed().to_dense().T
        return self._matrix.to_dense()

    todense = toarray

    def asformat(self, format: str | None, copy: bool = False) -> Any:
        """The formats are "csr", "csc" and "coo"."""
        kind = self._classes.get((format or self.format, self._keeps_axes))
        if kind is None:
            raise ValueError(
                f"a device has the formats 'csr', 'csc' and 'coo', not {format!r}. "
                f"to_scipy({format!r}) gives any of SciPy's."
            )
        return kind(self._matrix)

    def tocsr(self, copy: bool = False) -> Any:
        return self.asformat("csr")

    def tocsc(self, copy: bool = False) -> Any:
        return self.asformat("csc")

    def tocoo(self, copy: bool = False) -> Any:
        return self.asformat("coo")

    def to_device(self, device: DeviceLike, /) -> Self:
        return type(self)(self, device=device_of(device))

    def astype(self, dtype: DTypeLike, /, copy: bool = True) -> Self:
        return type(self)(self, dtype=dtype)

    def transpose(self, axes: Any = None, copy: bool = False) -> Self:
        """Sorts the entries on first use. The matrix keeps the result."""
        if axes is not None and tuple(axes) != (1, 0):
            raise ValueError(
                f"transpose: the axes of a sparse matrix can only be (1, 0), not {axes}"
            )
        return self._like(self._matrix.transposed())

    @property
    def T(self) -> Self:
        return self.transpose()

    mT = T

    def reshape(self, *shape: Any, order: str = "C", copy: bool = False) -> Self:
        sides = integers_of(shape[0] if len(shape) == 1 else shape)
        if len(sides) == 2 and sides.count(-1) == 1 and max(sides) > 0:
            sides[sides.index(-1)] = self.shape[0] * self.shape[1] // max(sides)
        return self._like(_core.sparse_reshape(self._matrix, sides, order_of(order)))

    has_sorted_indices = has_canonical_format = True

    def sum_duplicates(self) -> None:
        """Does nothing, as does `sort_indices`: the entries are always merged and in order."""

    sort_indices = prune = sum_duplicates

    def eliminate_zeros(self) -> None:
        self._matrix = _core.sparse_filtered(self._matrix, self._matrix.values)

    def __deepcopy__(self, memo: object = None) -> Self:
        return self._like(self._matrix)

    __copy__ = copy = sorted_indices = __deepcopy__

    def __bool__(self) -> bool:
        if self.shape != (1, 1):
            raise ValueError(
                f"the truth of a sparse matrix of {self.shape} is ambiguous. Use count_nonzero()."
            )
        return bool(self.toarray())

    def __len__(self) -> NoReturn:
        raise TypeError("the length of a sparse matrix is ambiguous. Use shape[0] or nnz.")

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"a sparse device matrix has no {name!r}. to_scipy() gives one that has all methods."
        )

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        name = {"amax": "max", "amin": "min"}.get(function.__name__, function.__name__)
        if args and args[0] is self and function.__module__ == "numpy":
            if name in _NUMPY_METHODS:
                return getattr(self, name)(*args[1:], **kwargs)
            if name in _NUMPY_ATTRIBUTES and len(args) == 1 and not kwargs:
                return getattr(self, name)
        if name in ("iscomplexobj", "isrealobj", "result_type"):
            return function(
                *(np.empty(0, x.dtype) if isinstance(x, SparseBase) else x for x in args)
            )
        raise TypeError(
            f"{function.__module__}.{name} takes no sparse matrix. "
            "Use its methods, gpula.sparse, or toarray()."
        )

    def __repr__(self) -> str:
        return (
            f"<gpula.sparse.{type(self).__name__} of shape {self.shape} and dtype {self.dtype}, "
            f"with {self.nnz} entries on {self.device.id}>"
        )


class Line(Array):
    """Where SciPy gives a sparse vector: a dense one, which also answers to `toarray`."""

    __slots__ = ()

    @staticmethod
    def of(vector: Array) -> Line:
        line = Line.__new__(Line)
        line._handle = vector._handle
        return line

    def toarray(self) -> Array:
        return _core.copy(self, None)

    todense = toarray

    def to_scipy(self) -> Any:
        return importlib.import_module("scipy.sparse").coo_array(self.to_numpy())
