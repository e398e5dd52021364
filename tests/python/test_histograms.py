import math

import numpy as np
import pytest
from support import HAS_DOUBLE, REAL, REALS, assert_matches, check, needs_doubles, sample, sweep

import gpula
from gpula import _core


def normal(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(REAL)


@pytest.mark.parametrize("dtype", sweep(["int64"], ["bool", "uint8", "int16", "int32", "int64"]))
@pytest.mark.parametrize("bins", [2, 100, 20_000])
def test_bincount(dtype, bins):
    x = abs(np.random.default_rng(0).integers(0, bins, 30_011).astype(dtype))
    check(lambda xp, x: xp.bincount(x[1:]), x)
    check(lambda xp, x, w: xp.bincount(x, w, minlength=150), x, sample(x.size))


def test_bincount_of_nothing_and_of_bad_input():
    check(lambda xp, x: xp.bincount(x, minlength=3), np.zeros(0, np.int64))
    for bad, error in [([1, -1], ValueError), ([0.5], TypeError), ([[1]], ValueError)]:
        with pytest.raises(error, match="bincount"):
            gpula.bincount(gpula.asarray(bad, REAL if error is TypeError else None))
    with pytest.raises(MemoryError):
        gpula.bincount(gpula.asarray([2**50]))


@pytest.mark.parametrize("dtype", sweep([REAL], REALS))
@pytest.mark.parametrize("bins", [40, 5000])
def test_each_weighted_sum_is_accurate_at_its_own_scale(dtype, bins):
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    groups = rng.integers(0, bins, 20_011)
    lowest = info.minexp - (info.nmant if HAS_DOUBLE else -20)
    scales = np.linspace(lowest, info.maxexp - 12, bins).astype(int)
    terms = np.ldexp(rng.standard_normal(groups.size), scales[groups]).astype(dtype)
    exact = np.array([math.fsum(terms[groups == group]) for group in range(bins)])
    sizes = np.bincount(groups, abs(terms.astype(float)) / 64, bins)
    found = _core.sum_by_group(gpula.asarray(terms[:, None]), gpula.asarray(groups), bins)
    assert (abs(found.to_numpy()[:, 0] - exact) <= info.eps * (abs(exact) + sizes)).all()


def test_weights_that_are_not_finite():
    weights = np.array([1, np.inf, 2, -np.inf, np.inf, -np.inf, np.nan, 1, 3], REAL)
    check(lambda xp, x, w: xp.bincount(x, w), np.arange(9) // 2, weights)


@pytest.mark.parametrize("layout", "CF")
def test_sums_of_rows_by_group_with_one_giant(layout):
    groups = np.maximum(np.random.default_rng(0).integers(-200, 50, 9001), 0)
    groups[:2] = -1, 60
    x = np.asarray(sample((9001, 7)), order=layout)
    expected = ((groups == np.arange(60)[:, None]) @ x).astype(REAL)
    assert_matches(_core.sum_by_group(gpula.asarray(x), gpula.asarray(groups), 60), expected)


@pytest.mark.parametrize("dtype", sweep([REAL], [*REALS, "bool", "int8", "int64"]))
@pytest.mark.parametrize(
    ("name", "ufunc"), [("sum", np.add), ("prod", np.multiply), ("max", np.maximum)]
)
@pytest.mark.parametrize(("shape", "count"), [((30, 6), 500), ((9000, 2), 200)])
def test_scatters_that_combine(dtype, name, ufunc, shape, count):
    host, values = sample(shape, dtype), np.sign(sample((count, shape[1]), seed=1)).astype(dtype)
    index = np.random.default_rng(0).integers(-20, 20, count)
    target, reduction = gpula.asarray(host), getattr(_core.Reduction, name)
    _core.scatter_reduce(reduction, target[::-1], 0, [gpula.asarray(index)], gpula.asarray(values))
    ufunc.at(host[::-1], index, values)
    assert_matches(target, host)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bins": 9000},
        {"bins": 20, "range": (-1, 1)},
        {"bins": [-np.inf, -1, 0, 0, 0.1, 2]},
        {"bins": 7, "density": True},
        *({"bins": rule} for rule in ("auto", "doane", "fd", "rice", "scott", "sqrt", "sturges")),
        {"bins": "auto", "range": (0, 2)},
    ],
    ids=str,
)
def test_histogram_of_values_on_its_edges(options):
    x = np.round(normal(101, 99), 1)
    found = np.histogram(gpula.asarray(x).T, **options)
    for ours, theirs in zip(found, np.histogram(x, **options), strict=True):
        assert_matches(ours, theirs, rtol=1e-13 * (theirs.dtype.kind == "f"))


def test_histogram_with_weights_nan_and_bad_input():
    x = normal(40, 50)
    check(lambda xp, x: xp.histogram_bin_edges(x, "stone"), x)
    x[3, 3] = np.nan
    check(lambda xp, x, w: xp.histogram(x.T, 9, (-1, 2), weights=w)[0], x, sample((50, 40)))
    for options in [{}, {"bins": [1, 0]}, {"bins": 0, "range": (0, 1)}, {"weights": [1]}]:
        with pytest.raises(ValueError, match=r"finite|bins|weights"):
            gpula.histogram(gpula.asarray(x), **options)


@needs_doubles
def test_histograms_of_points():
    points, weights = np.round(normal(5000, 3), 1), sample(5000)
    options = {"bins": [3, [-1, 0, 0.5, 2], 5], "range": [(-1, 1), None, None]}
    check(lambda xp, x, w: xp.histogramdd(x, weights=w, **options)[0], points, weights)
    check(lambda xp, x: xp.histogramdd(x, density=True, **options)[0], points, rtol=1e-13)
    for part in range(3):
        for bins in (4, [3, 5], [-1, 0, 1, 2]):
            check(lambda xp, x, i=part, b=bins: xp.histogram2d(x[:, 0], x[:, 1], b)[i], points)


@pytest.mark.parametrize("right", [False, True])
@pytest.mark.parametrize("step", [1, -1])
def test_digitize(right, step):
    bins = np.array([-3, 0, 0, 4], REAL)[::step]
    check(lambda xp, x, bins: xp.digitize(x, bins, right), np.r_[sample(99), np.nan], bins)
    with pytest.raises(ValueError, match="monotonically"):
        gpula.digitize(gpula.asarray(bins), [0, 2, 1])
