"""Helpers that several test files share."""

import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import gpula

# Without doubles, as under GPULA_PROFILE=arc or apple, tests get floats from here. One that still
# asks for doubles is skipped: see conftest.py.
HAS_DOUBLE = gpula.current_device().has_double
FLOAT_TOLERANCE = 2e-5
# That tier has a workspace, and stores a weighted operand.
PRODUCTS_TAKE_MEMORY = os.environ.get("GPULA_GEMM") == "ozaki"


def usable(dtype):
    """The type itself, or its single-precision form on a device without doubles."""
    single = {"float64": "float32", "complex128": "complex64"}
    return dtype if HAS_DOUBLE or not isinstance(dtype, str) else single.get(dtype, dtype)


def each_usable(cases):
    return cases if HAS_DOUBLE else list(dict.fromkeys(map(usable, cases)))


REAL = usable("float64")
REALS = each_usable(["float32", "float64"])
INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
ORDERED = ["bool", *INTEGERS, *REALS]
DTYPES = [*ORDERED, *each_usable(["complex64", "complex128"])]

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's tools")
needs_doubles = pytest.mark.skipif(not HAS_DOUBLE, reason="needs doubles")
# conftest.py sets this during a test that is marked `may_be_empty`.
empty_is_expected = False


def sweep(usual, everything):
    """Each type costs a kernel build, so the whole sweep runs only with GPULA_TEST_ALL=1."""
    return each_usable(everything if os.environ.get("GPULA_TEST_ALL") else usual)


def sample(shape, dtype=REAL, seed=0):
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
    assert expected.size > 0 or empty_is_expected, "nothing was compared"
    if not HAS_DOUBLE:
        # The reference's doubles, and tolerances that were written for them, become floats.
        if 1e-16 < max(rtol, atol) < 1e-7:
            rtol, atol = FLOAT_TOLERANCE, FLOAT_TOLERANCE if atol else 0
        if usable(expected.dtype.name) != expected.dtype.name:
            expected, rtol = expected.astype(usable(expected.dtype.name)), max(rtol, 2**-22)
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
