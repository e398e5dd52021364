"""Matrix products. A CPU device gets smaller sizes."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import clblast
import numpy as np
from timing import (
    ON_GPU,
    Row,
    compare,
    median_seconds,
    on_host,
    random_pair,
    require_close,
    wait_for_gpula,
)

import gpula

DTYPES = ("float64", "float32")
LARGE = 4096 if ON_GPU else 1024


def product(xp: Any, a: Any, b: Any) -> Any:
    return a @ b


def transposed(pair: tuple[Any, Any]) -> tuple[Any, Any]:
    return pair[0].T, pair[1].T


def square() -> Iterator[Row]:
    for dtype in DTYPES:
        for n in (256, 512, 1024, 2048, 4096, 8192) if ON_GPU else (256, 512, 1024):
            a, b = random_pair((n, n), dtype, 1), random_pair((n, n), dtype, 2)
            yield compare(f"{dtype} A B, n = {n}", product, a, b, flop=2 * n**3)
            if n >= LARGE and dtype == "float64":
                at, bt = transposed(a), transposed(b)
                for name, pair in {"A' B": (at, b), "A B'": (a, bt), "A' B'": (at, bt)}.items():
                    yield compare(f"{dtype} {name}, n = {n}", product, *pair, flop=2 * n**3)


def other_shapes() -> Iterator[Row]:
    for m, k, n in [(3785, 4173, 4091), (1001, 1003, 997)] if ON_GPU else [(1001, 1003, 997)]:
        a, b = random_pair((m, k), seed=1), random_pair((k, n), seed=2)
        yield compare(f"{m} x {k} x {n}", product, a, b, flop=2 * m * k * n)
    for rows, columns in [(LARGE, LARGE), (10**6 if ON_GPU else 20_000, 256)]:
        yield compare(
            f"X'X, {rows} x {columns}", lambda xp, x: x.T @ x, random_pair((rows, columns))
        )
    for n in (LARGE, 4 * LARGE):
        a, x = random_pair((n, n)), random_pair(n, seed=1)
        yield compare(f"A x, n = {n}", product, a, x, bytes=8 * n * n)
        yield compare(f"A' x, n = {n}", product, transposed(a), x, bytes=8 * n * n)
    for dtype in DTYPES:
        a, b = (random_pair((10_000, 32, 32), dtype, seed) for seed in (1, 2))
        yield compare(f"10,000 {dtype} products of 32 x 32", product, a, b)

    a, b = np.random.default_rng(0).standard_normal((2, LARGE, LARGE))
    yield compare(f"host to host, n = {LARGE}", lambda xp: on_host(xp.asarray(a) @ xp.asarray(b)))


def tiers() -> Iterator[Row]:
    flop = 2 * LARGE**3
    for dtype in DTYPES:
        (a, peer_a), (b, peer_b) = (random_pair((LARGE, LARGE), dtype, seed) for seed in (1, 2))
        expected = peer_a @ peer_b
        seconds = {}
        for tier in ("portable", "viennacl"):
            with mock.patch.dict(os.environ, GPULA_GEMM=tier):
                require_close(a @ b, expected)
                seconds[tier] = median_seconds(partial(gpula.matmul, a, b), wait_for_gpula)
        work = f"{dtype} portable tier, n = {LARGE}"
        yield Row(work, seconds["portable"], "ViennaCL tier", seconds["viennacl"], flop)
        if clblast.LIBRARY:
            theirs = partial(clblast.square_product, a, b, gpula.zeros_like(a))
            require_close(theirs(), expected)
            yield Row(
                work, seconds["portable"], "CLBlast", median_seconds(theirs, wait_for_gpula), flop
            )


def beside_the_host() -> Iterator[Row]:
    """Where the device starts to pay, with the data already on it and with both transfers."""
    for n in (64, 128, 256, 512, 1024, 2048) if ON_GPU else ():
        a, b = np.random.default_rng(0).standard_normal((2, n, n))
        on_device = partial(gpula.matmul, gpula.asarray(a), gpula.asarray(b))
        require_close(on_device(), a @ b)
        host = median_seconds(partial(np.matmul, a, b), lambda result: None)
        yield Row(f"resident, n = {n}", median_seconds(on_device, wait_for_gpula), "numpy", host)
        round_trip = median_seconds(partial(gpula.matmul, a, b), on_host)
        yield Row(f"with transfers, n = {n}", round_trip, "numpy", host)
