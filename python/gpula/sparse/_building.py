"""Functions that make sparse matrices from diagonals and from other matrices."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core
from gpula._arguments import device_of, dtype_or, elements_of, integer_of, integers_of, limit_of
from gpula._array import Array
from gpula._conversion import asarray
from gpula._typing import DeviceLike, ShapeLike
from gpula.sparse._base import SparseBase
from gpula.sparse._construction import is_scipy_sparse
from gpula.sparse._matrix import csr_array, csr_matrix


def issparse(x: object) -> bool:
    """Whether `x` is a sparse matrix on a device."""
    return isinstance(x, SparseBase)


def _cores(blocks: Iterable[Any]) -> list[_core.SparseMatrix]:
    """Host data goes to the device of the rest, and a vector is a row."""
    blocks = list(blocks)
    device = next((each.device for each in blocks if isinstance(each, (SparseBase, Array))), None)

    def core_of(block: Any) -> _core.SparseMatrix:
        if not (issparse(block) or is_scipy_sparse(block)):
            block = asarray(block, device=None if isinstance(block, Array) else device)
        if block.ndim < 2:
            block = block.reshape(1, -1)
        return csr_array(block, device=device if is_scipy_sparse(block) else None)._matrix

    return list(map(core_of, blocks))


def _result(
    matrix: _core.SparseMatrix,
    blocks: Iterable[Any],
    format: str | None,
    dtype: DTypeLike | None = None,
) -> Any:
    """As in SciPy, it is of the older kind only if all its sparse parts are."""
    kinds = [type(each).__name__ for each in blocks if issparse(each) or is_scipy_sparse(each)]
    kind = csr_matrix if kinds and all(name.endswith("_matrix") for name in kinds) else csr_array
    return kind(csr_array(matrix), dtype=dtype).asformat(format)


def diags_array(
    diagonals: Any,
    /,
    *,
    offsets: Any = 0,
    shape: ShapeLike | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Any:
    """One diagonal at one offset, or several. With a `shape`, a number fills its diagonal."""
    places = integers_of(offsets, "an offset")
    if np.ndim(offsets) == 0:
        is_nested = (
            isinstance(diagonals, Sequence) and len(diagonals) == 1 and np.ndim(diagonals[0])
        )
        diagonals = diagonals if is_nested else [diagonals]
    diagonals = list(elements_of(diagonals))
    device = device or next((each.device for each in diagonals if isinstance(each, Array)), None)
    vectors = [asarray(each, device=device) for each in diagonals]
    if dtype is None and all(each.dtype.kind in "biu" for each in vectors):
        dtype = dtype_or(None, "float64", device_of(device))
    if shape is None:
        shape = [vectors[0].size + abs(places[0]) if vectors and places else 0] * 2
    sides = integers_of(shape)
    _core.SparseMatrix.require_indexable(sides, 0)
    for at, (vector, k) in enumerate(zip(vectors, places, strict=False)):
        if vector.ndim == 1 and vector.size > 1:
            vectors[at] = vector[: max(min(sides[0] + min(k, 0), sides[1] - max(k, 0)), 0)]
    return _result(_core.sparse_from_diagonals(sides, vectors, places), [], format, dtype)


def diags(
    diagonals: Any,
    offsets: Any = 0,
    shape: ShapeLike | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> Any:
    """As `diags_array`. As in SciPy, this, `eye` and `identity` give a `csr_matrix`."""
    made = diags_array(diagonals, offsets=offsets, shape=shape, dtype=dtype, device=device)
    return csr_matrix(made).asformat(format)


def eye_array(
    m: int,
    n: int | None = None,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    format: str | None = None,
    device: DeviceLike = None,
) -> Any:
    """Ones on the diagonal that lies `k` places above the main one."""
    shape = [integer_of(m, "m"), integer_of(m if n is None else n, "n")]
    one = asarray(1, dtype_or(dtype, "float64", device_of(device)), device=device)
    offset = max(-shape[0], min(limit_of(k), shape[1]))
    return _result(_core.sparse_from_diagonals(shape, [one], [offset]), [], format)


def eye(
    m: int,
    n: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    format: str | None = None,
    *,
    device: DeviceLike = None,
) -> Any:
    return csr_matrix(eye_array(m, n, k=k, dtype=dtype, device=device)).asformat(format)


def identity(
    n: int, dtype: DTypeLike | None = None, format: str | None = None, *, device: DeviceLike = None
) -> Any:
    return eye(n, dtype=dtype, format=format, device=device)


def kron(A: Any, B: Any, format: str | None = None) -> Any:
    return _result(_core.sparse_kronecker(*_cores([A, B])), [A, B], format)


def kronsum(A: Any, B: Any, format: str | None = None) -> Any:
    """`kron(I, A) + kron(B, I)`, for square matrices."""
    a, b = map(csr_array, _cores([A, B]))
    if a.shape[0] != a.shape[1] or b.shape[0] != b.shape[1]:
        raise ValueError(f"kronsum: the matrices must be square, not {a.shape} and {b.shape}")
    total = kron(b._matrix_power(0), a) + kron(b, a._matrix_power(0))
    return _result(total._matrix, [A, B], format)


def hstack(blocks: Iterable[Any], format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    blocks = list(blocks)
    return _result(_core.sparse_concatenate(_cores(blocks), 1), blocks, format, dtype)


def vstack(blocks: Iterable[Any], format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    blocks = list(blocks)
    return _result(_core.sparse_concatenate(_cores(blocks), 0), blocks, format, dtype)


def block_diag(
    mats: Iterable[Any], format: str | None = None, dtype: DTypeLike | None = None
) -> Any:
    mats = list(mats)
    return _result(_core.sparse_block_diagonal(_cores(mats)), mats, format, dtype)


def bmat(blocks: Any, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """From a list of rows of blocks, in which None stands for zeros."""
    grid = [list(row) for row in blocks]
    given = {
        (i, j): block
        for i, row in enumerate(grid)
        for j, block in enumerate(row)
        if block is not None
    }
    if not given or len(set(map(len, grid))) != 1:
        raise ValueError("bmat: the blocks must be rows of one length, and not all None")
    cores = dict(zip(given, _cores(given.values()), strict=True))
    heights = {i: core.shape[0] for (i, _), core in cores.items()}
    widths = {j: core.shape[1] for (_, j), core in cores.items()}
    like = next(iter(cores.values())).values

    def block_at(i: int, j: int) -> _core.SparseMatrix:
        shape = heights.get(i, 0), widths.get(j, 0)
        if (i, j) not in cores:
            return csr_array(shape, dtype=like.dtype, device=like.device)._matrix
        if (found := tuple(cores[i, j].shape)) != shape:
            raise ValueError(f"bmat: block {i, j} is {found}, but its neighbours need {shape}")
        return cores[i, j]

    rows = [
        _core.sparse_concatenate([block_at(i, j) for j in range(len(row))], 1)
        for i, row in enumerate(grid)
    ]
    return _result(_core.sparse_concatenate(rows, 0), given.values(), format, dtype)


def block_array(blocks: Any, *, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    return csr_array(bmat(blocks, dtype=dtype)).asformat(format)


def tril(A: Any, k: int = 0, format: str | None = None) -> Any:
    return _result(_core.sparse_band(csr_array(A)._matrix, -(2**62), limit_of(k)), [A], format)


def triu(A: Any, k: int = 0, format: str | None = None) -> Any:
    return _result(_core.sparse_band(csr_array(A)._matrix, limit_of(k), 2**62), [A], format)


def find(A: Any) -> tuple[Array, Array, Array]:
    """The rows, columns and values of the elements that are not zero."""
    matrix = csr_array(A)
    matrix.eliminate_zeros()
    return *matrix.nonzero(), matrix._matrix.values.copy()
