"""Relative residuals of factorisations, along a few random directions.

The device multiplies by thin matrices and the host does the rest, so a check costs O(n^2).
"""

from typing import Any

import numpy as np
from libraries import Library


def size(x: Any) -> Any:
    return np.linalg.norm(x, axis=(-2, -1))


def gap(found: Any, expected: Any) -> float:
    return float(np.max(size(found - expected) / size(expected)))


class Residuals:
    """Each public method takes a routine's operands, then its result."""

    def __init__(self, library: Library, dtype: str) -> None:
        self._library = library
        self._dtype = dtype

    def _directions(self, a: Any) -> Any:
        shape = (*a.shape[:-2], a.shape[-1], 4)
        return np.random.default_rng(1).standard_normal(shape).astype(self._dtype)

    def _times(self, a: Any, x: Any) -> Any:
        return self._library.download(a @ self._library.upload(x))

    def _orthogonality(self, q: Any) -> float:
        z = self._directions(q)
        return gap(self._times(q.swapaxes(-1, -2), self._times(q, z)), z)

    def _backward_error(self, a: Any, b: Any, x: Any) -> float:
        z = self._directions(a)
        size_of_a = size(self._times(a, z)) / size(z)
        return float(np.max(size(self._times(a, x) - b) / (size_of_a * size(x))))

    def solve(self, a: Any, b: Any, x: Any) -> float:
        return self._backward_error(a, self._library.download(b), self._library.download(x))

    def inv(self, a: Any, inverse: Any) -> float:
        z = self._directions(a)
        return self._backward_error(a, z, self._times(inverse, z))

    def cholesky(self, a: Any, lower: Any) -> float:
        z = self._directions(a)
        return gap(self._times(lower, self._times(lower.swapaxes(-1, -2), z)), self._times(a, z))

    def qr(self, a: Any, parts: Any) -> float:
        q, r = parts
        z = self._directions(a)
        return gap(self._times(q, self._times(r, z)), self._times(a, z)) + self._orthogonality(q)

    def eigh(self, a: Any, parts: Any) -> float:
        values, v = self._library.download(parts[0]), parts[1]
        z = self._directions(a)
        found = self._times(v, values[..., None] * z)
        return gap(found, self._times(a, self._times(v, z))) + self._orthogonality(v)

    def eigvalsh(self, a: Any, values: Any) -> float:
        """The eigenvalues' sum is the trace, and their squares sum to those of the elements."""
        values = self._library.download(values)
        trace = self._library.download(a.diagonal()).sum()
        squares = self._library.download((a * a).sum())
        sums = abs(values.sum() - trace) / abs(values).sum()
        return float(sums + abs(values @ values / squares - 1))

    def svd(self, a: Any, parts: Any) -> float:
        u, values, vh = parts[0], self._library.download(parts[1]), parts[2]
        z = self._directions(a)
        found = self._times(u, values[..., None] * self._times(vh, z))
        return gap(found, self._times(a, z)) + self._orthogonality(u) + self._orthogonality(vh)
