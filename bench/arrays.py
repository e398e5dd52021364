"""Transfers, element-wise work, reductions and sorting. A CPU device gets smaller sizes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from timing import (
    ON_GPU,
    Row,
    compare,
    on_host,
    random_pair,
)

BITS = 27 if ON_GPU else 23
COUNT = 2**BITS
SIDE = 2 ** (BITS // 2)


def reshaped(pair: tuple[Any, Any], *shape: int) -> tuple[Any, Any]:
    return pair[0].reshape(shape), pair[1].reshape(shape)


def transfers() -> Iterator[Row]:
    x = random_pair(COUNT)
    host = on_host(x[1])
    size = f"{host.nbytes / 2**30:g} GiB"
    yield compare(f"upload {size}", lambda xp: xp.array(host), bytes=host.nbytes)
    yield compare(
        f"download {size}", lambda xp, x: x.copy() if xp is np else on_host(x), x, bytes=host.nbytes
    )


def elementwise() -> Iterator[Row]:
    x, y = random_pair(COUNT, seed=1), random_pair(COUNT, seed=2)
    yield compare(
        f"exp(-(x-y)^2/2)*x+1, 2^{BITS}", lambda xp, x, y: xp.exp(-((x - y) ** 2) / 2) * x + 1, x, y
    )
    yield compare(f"x + y, 2^{BITS}", lambda xp, x, y: x + y, x, y, bytes=24 * COUNT)
    a, b = reshaped(x, SIDE, -1), reshaped(y, -1, SIDE)
    yield compare("matrix + row", lambda xp, a: a + a[0], a)
    yield compare("matrix * column", lambda xp, a: a * a[:, :1], a)
    yield compare("A[:, ::2] + A[:, 1::2]", lambda xp, a: a[:, ::2] + a[:, 1::2], a)
    yield compare("A + B'", lambda xp, a, b: a + b.T, a, b)
    yield compare("x[x > 0]", lambda xp, x: x[x > 0], x)

    def clear_negatives(xp: Any, x: Any) -> Any:
        x[x < 0] = 0
        return x

    yield compare("x[x < 0] = 0", clear_negatives, x)

    def thousand_steps(xp: Any, x: Any) -> Any:
        for _ in range(1000):
            x += 1
        return x

    row = compare("one tiny operation, launched", thousand_steps, random_pair(16))
    yield Row(row.work, row.seconds / 1000, row.peer, row.peer_seconds / 1000)


def reductions() -> Iterator[Row]:
    x = random_pair(COUNT)
    yield compare(f"sum, 2^{BITS}", lambda xp, x: x.sum(), x, bytes=8 * COUNT)
    for rows in (SIDE, COUNT // 16, 16):
        a = reshaped(x, rows, -1)
        shape = f"{rows} x {COUNT // rows}"
        yield compare(f"column sums, {shape}", lambda xp, a: a.sum(0), a, bytes=8 * COUNT)
        yield compare(f"row sums, {shape}", lambda xp, a: a.sum(1), a, bytes=8 * COUNT)


def algorithms() -> Iterator[Row]:
    x = random_pair(COUNT)
    yield compare(f"cumsum, 2^{BITS}", lambda xp, x: xp.cumsum(x), x)
    yield compare(f"sort, 2^{BITS}", lambda xp, x: xp.sort(x), x)
