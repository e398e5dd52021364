import numpy as np
import pytest
from support import DTYPES, REAL, assert_matches, check, sample, sweep

import gpula


@pytest.mark.parametrize("dtype", sweep(["float64"], DTYPES))
@pytest.mark.parametrize("shape", [(0,), (1,), (257,), (4097,), (100_003,), (67, 130)])
@pytest.mark.may_be_empty
def test_sorting_is_stable(dtype, shape):
    x = sample(shape, dtype)
    for axis in range(len(shape)):
        check(lambda xp, x, axis=axis: xp.sort(x, axis), x)
        check(lambda xp, x, axis=axis: xp.argsort(x, axis, stable=True), x)


def test_every_bit_counts():
    x = np.random.default_rng(0).standard_normal(300_007) * 1e100
    x[:6] = np.nan, np.inf, -np.inf, 0.0, -0.0, -np.nan
    check(lambda xp, x: xp.sort(x), x)
    check(lambda xp, x: xp.argsort(x, stable=True), x)


def test_descending_keeps_ties_in_order():
    x = sample(1000)
    assert_matches(gpula.argsort(gpula.asarray(x), descending=True), np.argsort(-x, stable=True))


@pytest.mark.parametrize("dtype", sweep(["float64"], DTYPES))
def test_unique(dtype):
    host = sample((30, 7), dtype)
    for ours, theirs in zip(
        gpula.unique_all(gpula.asarray(host)), np.unique_all(host), strict=True
    ):
        assert_matches(ours, theirs)


def test_numpy_unique_merges_nan():
    host = np.array([np.nan, 2, 1, np.nan, 2])
    found = np.unique(gpula.asarray(host), True, True, True)
    for ours, theirs in zip(found, np.unique(host, True, True, True), strict=True):
        assert_matches(ours, theirs)


@pytest.mark.parametrize("side", ["left", "right"])
def test_searching(side):
    check(lambda xp, a, b: xp.searchsorted(a, b, side), np.sort(sample(50)), sample((4, 9)) / 2)
    check(lambda xp, a, b: xp.isin(a, b), sample((5, 6)), sample(7, seed=1))


def test_selection_and_counts():
    x = np.round(np.random.default_rng(0).standard_normal(20_011), 3).astype(REAL)
    check(lambda xp, x: xp.quantile(x, [0, 0.3, 1]), x)
    check(lambda xp, x: xp.histogram(x, 30)[0], x)
    check(lambda xp, x, w: xp.bincount(x, w), (abs(x) * 9).astype(np.int64), sample(x.size))
    assert_matches(gpula.top_k(gpula.asarray(x), 5).indices, np.argsort(-x, stable=True)[:5])
