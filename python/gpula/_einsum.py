"""Einstein summation, by batched matrix products."""

from __future__ import annotations

import itertools
import math
import re
import string
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gpula import _core, _statistics
from gpula._array import Array
from gpula._conversion import arrays_of, asarray
from gpula._dtypes import common_dtype
from gpula._flat import Flags
from gpula._manipulation import broadcast_to, diagonal, permute_dims
from gpula._output import store
from gpula._read_only import ReadOnlyView
from gpula._scalars import as_result

__all__ = ["einsum", "einsum_path"]

# An array with one letter for each axis.
_Term = tuple[Array, str]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase

# Stand-ins for the axes that "..." covers, aligned from the right.
_BROADCAST_LABELS = "".join(map(chr, range(0x100, 0x120)))


def _with_ellipsis_expanded(labels: str, count: int) -> str:
    return labels.replace("...", _BROADCAST_LABELS[len(_BROADCAST_LABELS) - max(count, 0) :])


def _parse(subscripts: str, operands: list[Array]) -> tuple[list[_Term], str]:
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    groups = inputs.split(",")
    valid = all(re.fullmatch(r"[A-Za-z]*(\.\.\.)?[A-Za-z]*", each) for each in (*groups, output))
    if not valid or len(groups) != len(operands):
        raise ValueError(f"einsum: {subscripts!r} does not describe {len(operands)} operands")
    terms = [
        (x, _with_ellipsis_expanded(labels, x.ndim + 3 - len(labels)))
        for x, labels in zip(operands, groups, strict=True)
    ]
    for (x, labels), written in zip(terms, groups, strict=True):
        if len(labels) != x.ndim:
            raise ValueError(f"einsum: {written!r} does not fit an operand of shape {x.shape}")
    used = "".join(labels for _, labels in terms)
    broadcast = set(used) & set(_BROADCAST_LABELS)
    if not arrow:
        output = "..." + "".join(sorted(c for c in used if used.count(c) == 1 and c.isascii()))
    output = _with_ellipsis_expanded(output, len(broadcast))
    if len(set(output)) < len(output) or not broadcast <= set(output) <= set(used):
        raise ValueError(f"einsum: the output of {subscripts!r} repeats, adds or omits a subscript")
    return terms, output


def _permuted(term: _Term, order: str) -> Array:
    x, labels = term
    return permute_dims(x, [labels.index(label) for label in order])


def _simplified(term: _Term, needed: str) -> _Term:
    """Takes diagonals for repeated labels, and sums over those that nothing else needs."""
    x, labels = term
    while repeated := next((label for label in labels if labels.count(label) > 1), None):
        first, last = labels.index(repeated), labels.rindex(repeated)
        if x.shape[first] != x.shape[last]:
            raise ValueError(f"einsum: the axes named {repeated!r} differ in shape {x.shape}")
        x = diagonal(x, 0, first, last)
        labels = labels[:first] + labels[first + 1 : last] + labels[last + 1 :] + repeated
    summed = [axis for axis, label in enumerate(labels) if label not in needed]
    kept = "".join(label for label in labels if label in needed)
    return (_statistics.sum(x, summed, x.dtype) if summed else x), kept


def _contracted(a: _Term, b: _Term, needed: str) -> _Term:
    a, b = _simplified(a, needed + b[1]), _simplified(b, needed + a[1])
    extents = dict(zip(a[1], a[0].shape, strict=True))
    for label, extent in zip(b[1], b[0].shape, strict=True):
        (extents[label],) = _core.broadcast_shapes([extents.get(label, 1)], [extent], "einsum")
    batch = "".join(c for c in a[1] if c in b[1] and c in needed)
    contracted = "".join(c for c in a[1] if c in b[1] and c not in needed)
    rows = "".join(c for c in a[1] if c not in b[1])
    columns = "".join(c for c in b[1] if c not in a[1])

    def as_matrices(term: _Term, *groups: str) -> Array:
        order = "".join(groups)
        x = broadcast_to(_permuted(term, order), [extents[c] for c in order])
        return x.reshape([math.prod(extents[c] for c in group) for group in groups])

    left, right = (
        as_matrices(a, batch, rows, contracted),
        as_matrices(b, batch, contracted, columns),
    )
    labels = batch + rows + columns
    return (left @ right if contracted else left * right).reshape(
        [extents[c] for c in labels]
    ), labels


def _as_subscripts(arguments: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    """The other form of call is an operand and a list of numbers in turn, and the output's list."""
    if isinstance(arguments[0], str):
        return arguments[0], arguments[1:]

    def letters(numbers: Any) -> str:
        return "".join("..." if n is Ellipsis else _LETTERS[n] for n in numbers)

    inputs = ",".join(map(letters, arguments[1::2]))
    if len(arguments) % 2:
        return f"{inputs}->{letters(arguments[-1])}", arguments[:-1:2]
    return inputs, arguments[::2]


def _cheapest_pair(terms: list[_Term], output: str) -> tuple[int, int]:
    """Of the pairs that share an axis, the one whose contraction leaves the fewest elements."""
    extents: dict[str, int] = {}
    for x, labels in terms:
        for label, extent in zip(labels, x.shape, strict=True):
            extents[label] = max(extent, extents.get(label, 0))

    def cost(pair: tuple[int, int]) -> tuple[bool, int]:
        first, second = (set(terms[i][1]) for i in pair)
        needed = set(output).union(
            *(labels for i, (_, labels) in enumerate(terms) if i not in pair)
        )
        return not first & second, math.prod(extents[c] for c in (first | second) & needed)

    return min(itertools.combinations(range(len(terms)), 2), key=cost)


def einsum(
    *operands: Any, out: Any = None, optimize: object = False, dtype: DTypeLike | None = None,
    order: str = "K", casting: str = "safe",
) -> Array:  # fmt: skip
    """NumPy's `einsum`. Whatever `optimize` says, the pair with the smallest result goes first."""
    subscripts, given = _as_subscripts(operands)
    arrays = arrays_of(*given)
    terms, output = _parse(subscripts, arrays)
    working = common_dtype(*arrays) if dtype is None else dtype
    terms = [(x.astype(working, casting=casting, copy=False), labels) for x, labels in terms]
    while len(terms) > 1:
        i, j = _cheapest_pair(terms, output) if len(terms) > 2 else (0, 1)
        second, first = terms.pop(j), terms.pop(i)
        terms.insert(i, _contracted(first, second, output + "".join(labels for _, labels in terms)))
    result = _permuted(_simplified(terms[0], output), output)
    if type(result) is ReadOnlyView and type(arrays[0]) is Array:  # NumPy lets this one be written.
        Flags(result).writeable = True
    return store(as_result(asarray(result, order=order)), out, casting)


def einsum_path(*operands: Any, optimize: Any = "greedy") -> Any:
    """NumPy's plan for operands of these shapes. `einsum` accepts it, but makes its own."""
    shapes = [np.broadcast_to(0.0, x.shape) if isinstance(x, Array) else x for x in operands]
    return np.einsum_path(*shapes, optimize=optimize)
