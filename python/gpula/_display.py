"""Showing arrays. Only the corners of a large one are downloaded."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpula._array import Array, heading
from gpula._html import html_table


def _is_shown_whole(x: Array) -> bool:
    return x.size <= np.get_printoptions()["threshold"]


def _corners(x: Array, edge: int, axis: int = 0) -> NDArray[Any]:
    """A long axis keeps `edge` elements at each end, and one between them to stand for the rest."""
    if axis == x.ndim:
        return x.to_numpy()
    # Slices are views, so this works even when the device has no memory to spare.
    ends = [slice(edge + 1), slice(-edge, None)] if x.shape[axis] > 2 * edge else [slice(None)]
    parts = [_corners(x[(slice(None),) * axis + (end,)], edge, axis + 1) for end in ends]
    return np.concatenate(parts, axis)


def as_text(x: Array, separator: str = " ", prefix: str = "") -> str:
    if _is_shown_whole(x):
        return np.array2string(x.to_numpy(), separator=separator, prefix=prefix)
    corners = _corners(x, max(np.get_printoptions()["edgeitems"], 1))
    return np.array2string(corners, separator=separator, prefix=prefix, threshold=0)


def as_repr(x: Array) -> str:
    values = as_text(x, ", ", "Array(")
    shape = "" if x.size > 0 and _is_shown_whole(x) else f", shape={x.shape}"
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
