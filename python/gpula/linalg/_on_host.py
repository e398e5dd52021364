"""The problems that are sent to NumPy's LAPACK."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from gpula._array import Array
from gpula._conversion import asarray


def is_complex(*arrays: Array) -> bool:
    return any(x.dtype.kind == "c" for x in arrays)


def on_host(function: Callable[..., Any], *arrays: Array, **options: Any) -> Any:
    """Fetches the arrays for `function`, and returns its results to their device."""

    def returned(value: Any) -> Array:
        return asarray(value, device=arrays[0].device)

    result = function(*map(np.asarray, arrays), **options)
    return tuple(map(returned, result)) if isinstance(result, tuple) else returned(result)
