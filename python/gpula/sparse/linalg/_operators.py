"""Matrices that are known only by their products."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import device_of, integers_of
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._creation import zeros
from gpula._typing import DeviceLike, DType, ShapeLike
from gpula.sparse._base import SparseBase, is_number
from gpula.sparse._construction import is_scipy_sparse
from gpula.sparse._matrix import csr_array

PreconditionerName = Literal["none", "jacobi", "ilu0", "ilut", "ichol0", "amg"]
Product = Callable[[Any], Any]


class LinearOperator:
    """As SciPy's, but the functions get arrays on the device. They may return any array.

    Give `matvec`, or `matmat` for whole blocks of columns, which is faster. `lsqr` and `svds` also
    need `rmatvec` or `rmatmat`, for the adjoint. A subclass may define `_matvec` and the like.
    """

    __array_ufunc__ = None
    ndim = 2

    def __init__(
        self,
        shape: ShapeLike,
        matvec: Product | None = None,
        rmatvec: Product | None = None,
        matmat: Product | None = None,
        dtype: DTypeLike | None = None,
        rmatmat: Product | None = None,
        *,
        device: DeviceLike = None,
    ) -> None:
        if isinstance(matvec, tuple):  # SciPy's subclasses give the type and then the shape.
            dtype, shape, matvec = shape, matvec, None
        sides = integers_of(shape)
        _core.SparseMatrix.require_indexable(sides, 0)
        self.shape = sides[0], sides[1]
        self.device = device_of(device)
        self._dtype = None if dtype is None else np.dtype(dtype)
        given = {"_matvec": matvec, "_rmatvec": rmatvec, "_matmat": matmat, "_rmatmat": rmatmat}
        vars(self).update({name: each for name, each in given.items() if each is not None})
        if not (self._matvec or self._matmat):
            raise TypeError("LinearOperator: give a matvec or a matmat")

    _matvec: Product | None = None
    _rmatvec: Product | None = None
    _matmat: Product | None = None
    _rmatmat: Product | None = None

    @property
    def dtype(self) -> DType:
        """If none was given, that of one product."""
        if self._dtype is None:
            self._dtype = self.matvec(zeros(self.shape[1], device=self.device)).dtype
        return self._dtype

    def _product(self, data: Data, adjoint: bool) -> Array:
        single, many = (self._rmatvec, self._rmatmat) if adjoint else (self._matvec, self._matmat)
        rows, columns = self.shape[::-1] if adjoint else self.shape
        x = asarray(data, device=self.device)
        if x.ndim not in (1, 2) or x.shape[0] != columns:
            raise ValueError(f"dimension mismatch: an operator of {rows, columns} times {x.shape}")
        if many and not (single and x.ndim == 1):
            found = [asarray(many(x if x.ndim == 2 else x[:, None]), device=self.device)]
            shapes = [(rows, x.shape[1] if x.ndim == 2 else 1)]
        elif single:
            # The function may return one buffer every time.
            vectors = [x] if x.ndim == 1 else [x[:, j] for j in range(x.shape[1])]
            found = [asarray(single(each), device=self.device, copy=True) for each in vectors]
            shapes = [(rows, 1), (rows,)]  # type: ignore[list-item]
        else:
            raise NotImplementedError("this needs the operator's adjoint. Give it an rmatvec.")
        for each in found:
            if each.shape not in shapes:
                raise ValueError(
                    f"an operator of {rows, columns} turned {x.shape} into {each.shape}"
                )
        if len(found) == 1:
            return found[0].reshape((rows, *x.shape[1:]))
        if not found:
            return zeros((rows, 0), x.dtype, device=self.device)
        return _core.concatenate([each.reshape((1, rows)) for each in found], 0).T

    def matvec(self, x: Data, /) -> Array:
        return self._product(x, False)

    def rmatvec(self, x: Data, /) -> Array:
        return self._product(x, True)

    matmat = __call__ = matvec
    rmatmat = rmatvec

    def _derived(
        self, shape: Any, forward: Product, backward: Product, *others: Any
    ) -> LinearOperator:
        dtype = np.result_type(self.dtype, *others)
        return LinearOperator(
            shape, forward, backward, forward, dtype, backward, device=self.device
        )

    def adjoint(self) -> LinearOperator:
        return self._derived(self.shape[::-1], self.rmatvec, self.matvec)

    def transpose(self) -> LinearOperator:
        return self._derived(
            self.shape[::-1],
            lambda x: self.rmatvec(x.conj()).conj(),
            lambda x: self(x.conj()).conj(),
        )

    H = property(adjoint)
    T = property(transpose)

    def dot(self, x: Any, /) -> Any:
        """With an array, a number, or another operator or sparse matrix."""
        if is_number(x):
            return self._derived(
                self.shape, lambda v: self(v) * x, lambda v: self.rmatvec(v) * x.conjugate(), x
            )
        if not hasattr(x, "matvec") and not is_scipy_sparse(x):
            return self(x)
        other = aslinearoperator(x, device=self.device)
        if self.shape[1] != other.shape[0]:
            raise ValueError(f"dimension mismatch: operators of {self.shape} and {other.shape}")
        shape = self.shape[0], other.shape[1]
        return self._derived(
            shape, lambda v: self(other(v)), lambda v: other.rmatvec(self.rmatvec(v)), other.dtype
        )

    __matmul__ = __mul__ = dot

    def __rmul__(self, x: Any, /) -> Any:
        if is_number(x):
            return self.dot(x)
        if hasattr(x, "matvec") or is_scipy_sparse(x):
            return aslinearoperator(x, device=self.device).dot(self)
        return self.transpose()(asarray(x, device=self.device).T).T

    __rmatmul__ = __rmul__

    def __truediv__(self, x: complex, /) -> Any:
        return self.dot(1 / x)

    def __neg__(self) -> Any:
        return self.dot(-1)

    def __add__(self, x: Any, /) -> LinearOperator:
        other = aslinearoperator(x, device=self.device)
        if self.shape != other.shape:
            raise ValueError(f"inconsistent shapes: operators of {self.shape} and {other.shape}")
        return self._derived(
            self.shape,
            lambda v: self(v) + other(v),
            lambda v: self.rmatvec(v) + other.rmatvec(v),
            other.dtype,
        )

    def __sub__(self, x: Any, /) -> Any:
        return self + -aslinearoperator(x, device=self.device)

    def __repr__(self) -> str:
        return f"<gpula.sparse.linalg.LinearOperator of shape {self.shape} on {self.device.id}>"


def is_matrix_free(A: Any) -> bool:
    return hasattr(A, "matvec") and not isinstance(A, SparseBase)


def _from_host(A: Any, device: DeviceLike) -> LinearOperator:
    def on_host(name: str) -> Product | None:
        function = getattr(A, name, None)
        return function and (lambda x: function(x.to_numpy()))

    def by_columns(name: str) -> Product | None:
        # SciPy's matmat would hand columns of shape (n, 1) to a function written for vectors.
        is_plain = getattr(A, f"_CustomLinearOperator__{name}_impl", True) is None
        return None if is_plain else on_host(name)

    return LinearOperator(
        A.shape, on_host("matvec"), on_host("rmatvec"), by_columns("matmat"),
        getattr(A, "dtype", None), by_columns("rmatmat"), device=device,
    )  # fmt: skip


def aslinearoperator(A: Any, *, device: DeviceLike = None) -> LinearOperator:
    """From a dense or sparse matrix, or from SciPy's operator, whose products stay on the host."""
    if isinstance(A, LinearOperator):
        return A
    if is_matrix_free(A):
        return _from_host(A, device)
    if not isinstance(A, (SparseBase, Array)):
        A = (csr_array if is_scipy_sparse(A) else asarray)(A, device=device)

    def adjoint(x: Array) -> Any:
        return (A.T @ x.conj()).conj() if A.dtype.kind == "c" else A.T @ x

    return LinearOperator(
        A.shape, A.__matmul__, adjoint, A.__matmul__, A.dtype, adjoint, device=A.device
    )


def device_of_any(*operands: Any) -> _core.Device:
    """Host data goes where the first of those that are on a device is."""
    kinds = SparseBase, Array, LinearOperator
    return device_of(next((each.device for each in operands if isinstance(each, kinds)), None))


def sparse_on(A: Any, device: _core.Device, name: str) -> csr_array:
    if is_matrix_free(A):
        raise TypeError(f"{name} needs a matrix's entries, which a LinearOperator does not have")
    return csr_array(A, device=None if isinstance(A, (SparseBase, Array)) else device)


def core_operator(A: Any, device: _core.Device) -> _core.LinearOperator:
    if not is_matrix_free(A):
        return _core.LinearOperator(sparse_on(A, device, "")._matrix)
    A = aslinearoperator(A, device=device)

    def flat(product: Product) -> Product:
        return lambda x: product(x[:, 0] if x.shape[1] == 1 else x)

    return _core.LinearOperator(A.shape, A.dtype, A.device, flat(A.matvec), flat(A.rmatvec))


class Preconditioner(LinearOperator):
    """An approximate inverse of `A`, set up once to serve as `M` in many solves."""

    def __init__(self, A: Any, name: PreconditionerName) -> None:
        matrix = sparse_on(A, device_of_any(A), f"the preconditioner {name!r}")
        apply = _core.Preconditioner(_core.LinearOperator(matrix._matrix), name).__call__
        super().__init__(
            matrix.shape, apply, matmat=apply, dtype=matrix.dtype, device=matrix.device
        )


def preconditioning(M: Any, device: _core.Device) -> Callable[[Array], Array] | None:
    """For anything but a name. The core goes on using the vector, so the function gets a copy."""
    if M is None or isinstance(M, str):
        return None
    function = M if callable(M) and not is_matrix_free(M) else aslinearoperator(M, device=device)
    return lambda x: asarray(function(x.copy()), device=device, copy=True)
