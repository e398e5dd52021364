import math
import warnings

import numpy as np
import pytest
from support import DTYPES, ORDERED, REALS, check, needs_doubles, sample, sweep

import gpula

SHAPES = [(1, 1), (1, 257), (255, 1), (67, 129), (20011, 3), (3, 20011), (700, 701)]


@pytest.mark.parametrize("dtype", sweep(["float64"], ORDERED))
@pytest.mark.parametrize("name", ["sum", "min", "max", "argmin", "argmax", "any", "all"])
def test_every_shape_and_axis(name, dtype):
    for shape in SHAPES:
        for axis in (None, 0, 1):
            check(lambda xp, x, axis=axis: getattr(xp, name)(x, axis), sample(shape, dtype))


@pytest.mark.parametrize("dtype", sweep(["float64"], DTYPES))
@pytest.mark.parametrize("name", ["mean", "var", "std", "prod"])
def test_rounded_reductions(name, dtype):
    for axis in (None, 0, 1):
        check(lambda xp, x, axis=axis: getattr(xp, name)(x, axis), sample((5, 7), dtype), rtol=1e-5)


@pytest.mark.parametrize("axis", [(), (0, 2), (1, 3), (3, 0, 1), -1])
def test_several_axes_of_views(axis):
    check(lambda xp, x: x[::-1, 1:].sum(axis, keepdims=True), sample((4, 5, 6, 7)))


@pytest.mark.may_be_empty
def test_empty_arrays():
    check(lambda xp, x: x.sum(0), np.empty((0, 3)))
    check(lambda xp, x: x.max(1), np.empty((0, 3)))
    with pytest.raises(ValueError, match="zero-size"):
        gpula.empty((0, 3)).max(0)
    with pytest.raises(np.exceptions.AxisError, match="axis 2 is out of bounds"):
        gpula.empty((0, 3)).sum(2)


@pytest.mark.parametrize("name", ["sum", "max", "argmin", "nansum", "nanmean", "nanmin", "nanvar"])
def test_nan_and_infinities(name):
    x = sample((6, 300))
    x[0, 200], x[1, 7], x[2, 5:7], x[3] = np.nan, np.inf, (np.inf, -np.inf), np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check(lambda xp, x: getattr(xp, name)(x, 1), x, rtol=1e-14)


def test_sums_are_accurate_and_repeatable():
    host = np.random.default_rng(0).random(3_000_001, "float32")
    x = gpula.asarray(host)
    assert x.sum().item() == pytest.approx(math.fsum(host), rel=2**-23)
    assert len({x.sum().item() for _ in range(5)}) == 1


@needs_doubles
def test_variance_far_from_the_origin():
    check(lambda xp, x: x.var(ddof=1), sample(1000) + 1e12, rtol=1e-8)


@pytest.mark.parametrize("dtype", sweep(["float64"], DTYPES))
@pytest.mark.may_be_empty
def test_running_sums(dtype):
    for shape in [(0, 3), *SHAPES]:
        for axis in (None, 0, 1):
            check(lambda xp, x, axis=axis: xp.cumsum(x, axis), sample(shape, dtype))


def test_running_products_and_differences():
    x = sample((5, 9))
    check(lambda xp, x: xp.cumulative_prod(x, axis=1, include_initial=True), x)
    check(lambda xp, x: xp.diff(x, 2, 0, prepend=0), x)


@pytest.mark.parametrize("dtype", sweep(["float64"], [*REALS, "int32"]))
@needs_doubles
def test_quantiles(dtype):
    x = sample((21, 10), dtype)
    check(lambda xp, x: xp.median(x, 1), x)
    check(lambda xp, x: xp.quantile(x * np.float64(1), [0, 0.33, 1], keepdims=True), x, rtol=1e-14)


@pytest.mark.parametrize("length", [2**24 - 1, 2**24 + 5])
def test_a_long_sum_on_both_sides_of_the_wider_batch(length):
    assert gpula.arange(length).sum() == length * (length - 1) // 2


@pytest.mark.parametrize(
    "method",
    [
        "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "hazen", "weibull",
        "interpolated_inverted_cdf", "linear", "median_unbiased", "normal_unbiased",
    ],
)  # fmt: skip
def test_every_type_of_quantile(method):
    x = np.random.default_rng(0).standard_normal((4, 3, 4))
    x[0, 1, 0] = np.nan
    q = [[0, 0.01, 0.25, 5 / 32], [7 / 32, 0.33, 0.99, 1]]
    check(lambda xp, x: xp.quantile(x, q, (2, 0), method=method), x, rtol=1e-14)
    check(lambda xp, x: xp.quantile(x[:1, :, :1], q, (2, 0), method=method), x, rtol=1e-14)


@pytest.mark.parametrize("dtype", sweep(["float64"], REALS))
def test_only_the_final_value_of_a_product_overflows(dtype):
    huge = np.finfo(dtype).max ** 0.75
    factors = np.tile(np.array([huge, -1.01 / huge], dtype), (6, 301))
    factors[1:, 5] = 0, np.inf, np.nan, huge, 0
    factors[5, 7] = np.inf
    check(lambda xp, x: xp.prod(x, axis=1), factors, rtol=2000 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    "function",
    [gpula.count_nonzero, gpula.var, gpula.linalg.norm, lambda x: gpula.allclose(x, x[::-1])],
)
def test_small_integers_are_never_widened_in_memory(function):
    x = gpula.asarray(sample(2_000_000, "int8"))
    gpula.release_cached_memory()
    before = gpula.stats()["bytes_in_use"]
    assert np.isfinite(float(function(x)))
    assert gpula.stats()["bytes_peak"] - before < x.nbytes


@pytest.mark.parametrize("length", sweep([5, 20, 5000], [2, 3, 6, 7, 9, 13, 33, 100, 700, 16384]))
@pytest.mark.parametrize("axis", [0, 1])
def test_a_line_is_not_moved_by_unusual_neighbours(length, axis):
    """Many short lines get batches of their own size, and on NVIDIA's cards meet in one warp."""
    dtype = REALS[-1]
    usual = np.random.default_rng(length).normal(50, 1, (300_000 // length, length)).astype(dtype)
    mixed = usual.copy()
    for first, value in enumerate([np.nan, np.inf, np.finfo(dtype).max]):
        mixed[first::7, [0, -1]] = value
    mixed[2::7, 1:-1] = -mixed[2::7, :1] / (length - 1)
    is_usual = np.arange(len(usual)) % 7 > 2

    def found(host):
        x = gpula.asarray(host if axis else host.T.copy())
        return np.array([each.to_numpy() for each in (x.mean(axis), x.var(axis))])

    plain, beside_unusual = found(usual), found(mixed)
    wide = usual.astype(np.longdouble)
    tolerance = 8 * np.finfo(dtype).eps
    np.testing.assert_allclose(plain, [wide.mean(1), wide.var(1)], rtol=tolerance)
    np.testing.assert_array_equal(beside_unusual[:, is_usual], plain[:, is_usual])
    assert np.isnan(beside_unusual[:, ::7]).all()
    assert np.isposinf(beside_unusual[0, 1::7]).all() and np.isnan(beside_unusual[1, 1::7]).all()
    means = (mixed[2::7] / 1024).sum(1) / length * 1024
    np.testing.assert_allclose(beside_unusual[0, 2::7], means, rtol=length * tolerance)
