"""Showing arrays. Only the corners of a large one are downloaded."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpula._array import Array, heading
from gpula._html import html_table

_EDGE = 3
_MOST_SHOWN_WHOLE = 1000


def _corners(x: Array, edge: int, axis: int = 0) -> NDArray[Any]:
    """A long axis keeps `edge` elements at each end, and one between them to stand for the rest."""
    if axis == x.ndim:
        return x.to_numpy()
    # Slices are views, so this works even when the device has no memory to spare.
    ends = [slice(edge + 1), slice(-edge, None)] if x.shape[axis] > 2 * edge else [slice(None)]
    parts = [_corners(x[(slice(None),) * axis + (end,)], edge, axis + 1) for end in ends]
    return np.concatenate(parts, axis)


def as_text(x: Array, separator: str = " ", prefix: str = "") -> str:
    whole = x.size <= _MOST_SHOWN_WHOLE
    values = x.to_numpy() if whole else _corners(x, _EDGE)
    threshold = _MOST_SHOWN_WHOLE if whole else 0
    return np.array2string(
        values, separator=separator, prefix=prefix, threshold=threshold, edgeitems=_EDGE
    )


def as_repr(x: Array) -> str:
    values = as_text(x, ", ", "Array(")
    shape = "" if 0 < x.size <= _MOST_SHOWN_WHOLE else f", shape={x.shape}"
    gap = "\n      " if "\n" in values else " "
    return f"Array({values}{shape},{gap}dtype={x.dtype}, device='{x.device}')"


def as_html(x: Array) -> str | None:
    if x.ndim not in (1, 2) or x.size == 0:
        return None
    edge = 5
    matrix = x if x.ndim == 2 else x[None]
    rows, columns = (
        [*range(edge), None, *range(n - edge, n)] if n > 2 * edge else list(range(n))
        for n in matrix.shape
    )
    number = "{:.6g}" if x.dtype.kind in "fc" else "{}"
    table = [
        ["…" if row is None else row]
        + [
            "…" if row is None or column is None else number.format(value)
            for column, value in zip(columns, values, strict=True)
        ]
        for row, values in zip(rows, _corners(matrix, edge).tolist(), strict=True)
    ]
    header = ["", *("…" if column is None else column for column in columns)]
    return html_table(header, table, heading(x), align="right")
