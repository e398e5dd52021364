"""Norms, and the condition number."""

from __future__ import annotations

import math

import numpy as np

from gpula import _core
from gpula._arguments import (
    axes_of,
)
from gpula._array import Array, Data
from gpula._conversion import asarray
from gpula._creation import eye
from gpula._elementwise import isnan
from gpula._manipulation import moveaxis
from gpula._neighbours import giving_cells
from gpula._reduction import options_of
from gpula._searching import where
from gpula._typing import AxisLike
from gpula.linalg._decompositions import in_safe_range, svdvals
from gpula.linalg._solvers import inv, slogdet

__all__ = ["cond", "matrix_norm", "norm", "vector_norm"]


def vector_norm(
    x: Array, /, *, axis: AxisLike = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """The `ord`-norm over some axes, by default all."""
    return _core.vector_norm(x, float(ord), options_of(axis, keepdims))


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> Array:
    """A norm of each matrix: "fro", "nuc", or 1, 2 or inf with either sign."""
    x = asarray(x)
    name = "fro" if ord is None else ord if isinstance(ord, str) else f"{ord:.17g}"
    result = _core.matrix_norm(x, name)
    return result[..., None, None] if keepdims else result


@giving_cells
def norm(
    x: Data, ord: float | str | None = None, axis: AxisLike = None, keepdims: bool = False
) -> Array:
    """NumPy's `norm`: of vectors along one axis, or of matrices along two."""
    x = asarray(x)
    if ord is None:
        return vector_norm(x, axis=axis, keepdims=keepdims)
    axes = list(range(x.ndim)) if axis is None else axes_of(axis)
    if len(axes) == 1 and not isinstance(ord, str):
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError(f"norm: the order {ord!r} does not suit {len(axes)} axes")
    result = matrix_norm(moveaxis(x, axes, (-2, -1)), keepdims=keepdims, ord=ord)
    return moveaxis(result, (-2, -1), axes) if keepdims else result


def cond(x: Data, p: float | str | None = None) -> Array:
    """The condition number, by default in the 2-norm. It is infinite for a singular matrix."""
    x = in_safe_range(asarray(x))[0]
    if 0 in x.shape[-2:]:
        raise np.linalg.LinAlgError(f"cond is not defined on empty matrices, of shape {x.shape}")
    if p in (None, 2, -2):
        values = svdvals(x)
        largest, smallest = values[..., 0], values[..., -1]
        ratio = smallest / largest if p == -2 else largest / smallest
        return where(largest == 0, math.inf, ratio)
    singular = slogdet(x).sign == 0
    identity = eye(x.shape[-1], dtype=x.dtype, device=x.device)
    inverse = inv(where(singular[..., None, None], identity, x))
    product = matrix_norm(x, ord=p) * matrix_norm(inverse, ord=p)
    has_nan = isnan(x).any((-2, -1))
    return where((singular | isnan(product)) & ~has_nan, math.inf, product)
