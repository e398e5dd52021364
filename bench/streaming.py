"""A host matrix ten times the size of the pool, beside the time of uploading it alone."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from timing import ON_GPU, Row, medians_in_turn, require_close, wait_for_gpula

import gpula

BYTES = 20 * 10**9 if ON_GPU else 2 * 10**8
COLUMNS = 1000 if ON_GPU else 10
PIECES = 25


def beside_uploading() -> Iterator[Row]:
    earlier = gpula.memory_limit()
    x = np.empty((BYTES // 8 // COLUMNS, COLUMNS))
    pieces = np.split(x, PIECES)
    random = gpula.random.default_rng(0)
    for piece in pieces:
        piece[...] = random.standard_normal(piece.shape).to_numpy()
    gpula.set_memory_limit(BYTES // 10)
    probe = np.random.default_rng(0).standard_normal(COLUMNS)
    y = x @ probe
    require_close(gpula.streamed.crossprod(x) @ probe, y @ x)
    require_close(gpula.streamed.cov(x) @ probe, (y - y.mean()) @ x / (len(x) - 1))
    require_close(gpula.streamed.lstsq(x, y)[0], probe)

    def upload() -> None:
        for piece in pieces:
            gpula.asarray(piece)

    works = {
        "X'X": partial(gpula.streamed.crossprod, x),
        "covariance": partial(gpula.streamed.cov, x),
        "least squares": partial(gpula.streamed.lstsq, x, y),
    }
    alone, *times = medians_in_turn(*((work, wait_for_gpula) for work in (upload, *works.values())))
    for name, seconds in zip(works, times, strict=True):
        work = f"streamed {name}, {len(x)} x {COLUMNS}"
        yield Row(work, seconds, "upload alone", alone, bytes=BYTES)
    gpula.set_memory_limit(earlier)
