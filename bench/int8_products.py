"""Products by int8 units. A CPU device gets small sizes, and shows only that they run."""

import importlib
import importlib.util
import os
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from timing import (
    ON_GPU,
    PEER,
    Row,
    compare,
    medians_in_turn,
    random_pair,
    wait_for_gpula,
)

import gpula

LARGE = 8192 if ON_GPU else 256


def product(xp: Any, a: Any, b: Any) -> Any:
    return a @ b


def gram(xp: Any, x: Any) -> Any:
    return x @ x.T


def square(name: str, n: int, dtype: str = "float64", **variables: str) -> Row:
    a, b = random_pair((n, n), seed=1), random_pair((n, n), seed=2)
    if dtype == "complex128":
        a, b = (a[0] + 1j * b[0], a[1] + 1j * b[1]), (b[0] - 1j * a[0], b[1] - 1j * a[1])
    flop = (8 if dtype == "complex128" else 2) * n**3
    with mock.patch.dict(os.environ, variables):
        return compare(f"{name}, n = {n}", product, a, b, tolerance=1e-13, flop=flop)


def doubles() -> Iterator[Row]:
    for n in (LARGE, 2 * LARGE):
        yield square("default tier", n)
    yield square("default tier, complex", LARGE, "complex128")
    for n in (LARGE // 8, LARGE // 2, LARGE):
        yield square("ozaki tier", n, GPULA_GEMM="ozaki")
    for unit in ("mma", "mma75", "dot") if "NVIDIA" in gpula.current_device().vendor else ():
        yield square(f"ozaki tier by {unit}", LARGE, GPULA_GEMM="ozaki", GPULA_INT8=unit)


def whole_numbers(low: int, high: int, dtype: str, seed: int = 0) -> tuple[Any, Any]:
    values = np.random.default_rng(seed).integers(low, high, (LARGE, LARGE), np.int16)
    return gpula.astype(gpula.asarray(values), dtype), PEER.asarray(values).astype(dtype)


def beside_pytorch(dtype: str) -> Row:
    """PyTorch gives int32 sums, and is quickest with the depth contiguous in both operands."""
    torch = importlib.import_module("torch")
    a, b = (whole_numbers(-128, 128, dtype, seed)[0] for seed in (1, 2))
    left, right = (torch.from_numpy(x.to_numpy()).to("cuda", torch.int8) for x in (a, b))
    ours, theirs = partial(gpula.matmul, a, b.T), partial(torch._int_mm, left, right.T)
    np.testing.assert_array_equal(
        ours()[::37].to_numpy(), theirs()[::37].cpu().numpy().astype(dtype)
    )
    seconds = medians_in_turn((ours, wait_for_gpula), (theirs, lambda _: torch.cuda.synchronize()))
    work = f"{dtype} product of bytes, n = {LARGE}"
    return Row(work, seconds[0], "torch._int_mm", seconds[1], 2 * LARGE**3)


def small_integers() -> Iterator[Row]:
    for name, high in {"0, 1 and 2": 3, "counts to 1000": 1001}.items():
        x = whole_numbers(0, high, "float64")
        yield compare(f"X X', doubles that hold {name}, n = {LARGE}", gram, x, tolerance=0)
    if ON_GPU and importlib.util.find_spec("torch"):
        yield from map(beside_pytorch, ("int8", "int32"))
