"""NumPy's `out` and `casting` arguments."""

from __future__ import annotations

from typing import Any

import numpy as np

from gpula import _core
from gpula._array import Array


def require_castable(source: Any, target: Any, casting: Any) -> None:
    if not np.can_cast(source, target, casting):
        raise TypeError(
            f"a result of type {source} cannot be stored as {np.dtype(target)} "
            f"under the casting rule {casting!r}"
        )


def store(result: Array, out: Any, casting: str = "same_kind") -> Array:
    """`result` itself, or `out` once it has been written there. A host array downloads it."""
    if out is None:
        return result
    if type(out) is tuple and len(out) == 1:
        return store(result, out[0], casting)
    if not isinstance(out, (Array, np.ndarray)):
        raise TypeError(f"out must be an array, not a {type(out).__name__}")
    require_castable(result.dtype, out.dtype, casting)
    pairs = zip(result.shape[::-1], out.shape[::-1], strict=False)
    if result.ndim > out.ndim or any(extent not in (1, room) for extent, room in pairs):
        raise ValueError(f"a result of shape {result.shape} cannot be stored in shape {out.shape}")
    if not isinstance(out, Array):
        out[...] = result.to_numpy()
        return out  # type: ignore[return-value]
    out._before_write()
    # A pending result that nothing else holds is computed straight into its place.
    holder = [result]
    del result
    _core.assign_from_list(out, holder)
    return out
