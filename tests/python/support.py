"""Helpers that several test files share."""

import os
import subprocess
import sys
import textwrap

import numpy as np

import gpula

REALS = ["float32", "float64"]
INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES = ["bool", *INTEGERS, *REALS, "complex64", "complex128"]


def sweep(usual, everything):
    """Each type costs a kernel build, so the whole sweep runs only with GPULA_TEST_ALL=1."""
    return everything if os.environ.get("GPULA_TEST_ALL") else usual


def sample(shape, dtype="float64", seed=0):
    """Small whole numbers, whose sums and products are exact in any order."""
    rng = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    values = rng.integers(0 if kind in "ub" else -9, 2 if kind == "b" else 10, shape)
    if kind == "c":
        values = values + 1j * rng.integers(-9, 10, shape)
    return np.asarray(values).astype(dtype)


def assert_matches(actual, expected, rtol=0.0, atol=0.0):
    assert isinstance(actual, gpula.Array)
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if rtol or atol:
        np.testing.assert_allclose(actual.to_numpy(), expected, rtol=rtol, atol=atol)
    else:
        np.testing.assert_array_equal(actual.to_numpy(), expected)


def check(function, *host_arrays, **tolerances):
    """Runs `function(xp, *arrays)` with NumPy and with gpula, and compares."""
    with np.errstate(all="ignore"):
        expected = function(np, *(x.copy(order="K") for x in host_arrays))
    assert_matches(function(gpula, *map(gpula.asarray, host_arrays)), expected, **tolerances)


def run_python(code, *, status=0, timeout=240, **variables):
    """Runs code in a new process. A variable set to None is removed."""
    environment = {**os.environ, **variables}
    done = subprocess.run(
        [sys.executable, "-c", "import gpula\nimport numpy as np\n" + textwrap.dedent(code)],
        env={name: str(value) for name, value in environment.items() if value is not None},
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done
