"""Chooses a device and multiplies on it: python demo.py TABLE.csv."""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import gpula


def compare(work: str, multiply: Callable[[Any], Any], x: Any) -> None:
    on_device = gpula.gpuMatrix(x)
    gpula.synchronize(multiply(on_device))  # builds the kernel
    start = time.perf_counter()
    product = multiply(on_device)
    gpula.synchronize(product)
    middle = time.perf_counter()
    expected = multiply(x)
    ours, numpys = 1e3 * (middle - start), 1e3 * (time.perf_counter() - middle)
    tolerance = 1e3 * np.finfo(product.dtype).eps * abs(expected).max()
    np.testing.assert_allclose(product.to_numpy(), expected, rtol=0, atol=tolerance)
    print(f"{work:30} gpula {ours:4.0f} ms, NumPy {numpys:5.0f} ms, same answer")


for platform in gpula.platforms():
    print(platform)
device = gpula.current_device()
print(f"\nUsing {device.id} - {device.name}\n{gpula.current_device_reason()}\n")

table = np.loadtxt(sys.argv[1], delimiter=",")
compare("X'X, {} x {}:".format(*table.shape), lambda x: x.T @ x, table)
compare("a product of 2000 x 2000:", lambda x: x @ x, np.random.default_rng(0).random((2000, 2000)))
