"""The matrix exponential, beside SciPy's."""

import numpy as np
import pytest
import scipy.linalg
from matrices import norm, wide
from support import REAL, assert_matches, needs_doubles, sweep, usable

import gpula
from gpula import linalg


def exponents(n, dtype):
    rng = np.random.default_rng(n)
    x = rng.standard_normal((n, n))
    if np.dtype(dtype).kind == "c":
        x = x + 1j * rng.standard_normal((n, n))
    rates = abs(x) * 30
    kinds = {
        "zero": 0 * x,
        "tiny": 1e-9 * x,
        "small": x / n,
        "random": x,
        "rotation": 10 * (x - x.conj().T),
        "Markov": rates - np.diag(rates.sum(1)),
        "nilpotent": 3 * np.triu(x, 1),
        "graded": x * np.geomspace(1, 1e3, n)[:, None] / np.geomspace(1, 1e3, n),
    }
    return np.array(list(kinds.values())).astype(dtype), list(kinds)


@pytest.mark.parametrize("dtype", sweep(["float64"], ["float64", "float32", "complex128"]))
@pytest.mark.parametrize("n", [2, 37])
def test_each_matrix_of_a_stack_is_scaled_for_itself(n, dtype):
    stack, names = exponents(n, dtype)
    found = linalg.expm(stack.reshape(2, 4, n, n))
    assert (found.shape, found.dtype) == ((2, 4, n, n), stack.dtype)
    assert_matches(linalg.expm(stack.reshape(2, 4, n, n)), found.to_numpy())
    for name, a, x in zip(names, stack, found.to_numpy().reshape(stack.shape), strict=True):
        expected = scipy.linalg.expm(wide(a))
        condition = 10 * n + (0 if name == "graded" else norm(a))
        assert norm(x - expected) <= 10 * np.finfo(dtype).eps * condition * norm(expected), name


@needs_doubles
@pytest.mark.parametrize("coupling", [1e3, 1e8, 1e17, 1e100])
def test_a_large_norm_alone_does_not_cost_digits(coupling):
    a = np.array([[30, coupling], [0, -1]])
    expected = [[np.exp(30), coupling * (np.exp(30) - np.exp(-1)) / 31], [0, np.exp(-1)]]
    assert_matches(linalg.expm(a), expected, rtol=1e-13)
    swapping = np.array([[0, coupling], [4 / coupling, 0]])
    assert_matches(linalg.expm(swapping), np.cosh(2) * np.eye(2) + np.sinh(2) / 2 * swapping, 1e-13)


@needs_doubles
def test_stiff_decay_keeps_the_slow_mode():
    for fast in (1e10, 1e200):
        assert_matches(linalg.expm(np.diag([-fast, 1])), np.diag([0, np.e]), rtol=1e-15)


@pytest.mark.may_be_empty
def test_odd_input():
    a = np.array([[[np.nan, 0], [0, 1]], [[0, 1], [0, 0]], [[0, np.inf], [0, 0]]], REAL)
    nothing = np.full((2, 2), np.nan)
    assert_matches(linalg.expm(a), np.array([nothing, [[1, 1], [0, 1]], nothing], REAL), 1e-14)
    assert_matches(linalg.expm(gpula.asarray(2, REAL)), np.exp(np.array([[2]], REAL)), 1e-14)
    assert_matches(linalg.expm(gpula.zeros((3, 0, 0), dtype=REAL)), np.zeros((3, 0, 0), REAL))
    assert linalg.expm(np.eye(2, dtype="int32")).dtype == usable("float64")
    with pytest.raises(np.linalg.LinAlgError, match=r"expm: .* square, not \(2, 3\)"):
        linalg.expm(gpula.ones((2, 3)))
