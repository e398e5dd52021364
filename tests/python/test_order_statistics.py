import itertools

import numpy as np
import pytest
from support import REAL, REALS, assert_matches, check, sample, sweep

import gpula


def awkward(shape, dtype=REAL, seed=0):
    """Ties, zeros and NaNs of both signs, and infinities."""
    rng = np.random.default_rng(seed)
    x = np.round(rng.standard_normal(shape) * 30)
    special = rng.choice([np.nan, -np.nan, np.inf, -np.inf, -0.0], shape)
    return np.where(rng.random(shape) < 0.05, special, x).astype(dtype)


def stable_order(x, axis, descending):
    if not descending:
        return np.argsort(x, axis, stable=True)
    return np.flip(x.shape[axis] - 1 - np.argsort(np.flip(x, axis), axis, stable=True), axis)


@pytest.mark.parametrize("dtype", sweep([REAL], REALS))
@pytest.mark.parametrize("shape", [(20_011,), (3, 9001), (300, 7), (5, 33, 40)])
def test_equal_values_keep_their_order_and_their_bits(dtype, shape):
    x = awkward(shape, dtype)
    for axis, descending, layout in itertools.product(range(x.ndim), (False, True), "CF"):
        on_device, order = (
            gpula.asarray(np.asarray(x, order=layout)),
            stable_order(x, axis, descending),
        )
        assert_matches(gpula.argsort(on_device, axis, descending=descending), order)
        found = gpula.sort(on_device, axis, descending=descending).to_numpy()
        assert found.tobytes() == np.take_along_axis(x, order, axis).tobytes()


@pytest.mark.parametrize("dtype", sweep([], ["float32"]))
def test_floats_too_many_to_number_keep_their_order(dtype):
    x = awkward(2**23 + 5, dtype)
    assert gpula.sort(gpula.asarray(x)).to_numpy().tobytes() == np.sort(x, stable=True).tobytes()


@pytest.mark.parametrize("distinct", [1, 2, 30, 5000])
def test_frequent_keys_and_the_ends_of_the_range(distinct):
    ends = np.iinfo(np.int64)
    rng = np.random.default_rng(distinct)
    keys = np.r_[ends.max, ends.min, rng.integers(ends.min, ends.max, 5000)][:distinct]
    x = rng.choice(keys, 50_021)
    check(lambda xp, x: xp.sort(x), x)
    check(lambda xp, x: xp.unique(x), x)
    check(lambda xp, x: xp.unique_counts(x).counts, x)


def test_complex_numbers_with_nan_and_several_keys():
    parts = np.array([0, 1, -2, np.nan], REAL)[np.random.default_rng(0).integers(0, 4, (200, 2))]
    z = parts.view(np.result_type(REAL, 1j))[:, 0]
    check(lambda xp, z: xp.argsort(z, stable=True), z)
    check(lambda xp, x: xp.sort_complex(x), sample(20))
    keys = sample((3, 4, 50)) // 4
    check(lambda xp, keys: xp.lexsort(keys), keys)
    check(lambda xp, a, b: xp.lexsort((a, b), axis=0), keys[0], keys[1].astype(np.int64))
    with pytest.raises(ValueError, match="same shape"):
        gpula.lexsort((keys[0], keys[0, 0]))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_unique_slices(axis):
    host = (sample((40, 3, 2)) > 5).astype(REAL)
    found = np.unique(gpula.asarray(host), True, True, True, axis=axis)
    for ours, theirs in zip(found, np.unique(host, True, True, True, axis=axis), strict=True):
        assert_matches(ours, theirs)


@pytest.mark.parametrize(("shape", "axis"), [((30_011,), 0), ((9001, 3), 0), ((7, 50), 1)])
def test_selection(shape, axis):
    x = awkward(shape)
    on_device, length = gpula.asarray(x), shape[axis]
    for k, mode in itertools.product((1, 9, length // 2, length), ("largest", "smallest")):
        order = stable_order(x, axis, mode == "largest").take(range(k), axis)
        values, indices = gpula.top_k(on_device, k, axis=axis, mode=mode)
        assert_matches(indices, order)
        assert_matches(values, np.take_along_axis(x, order, axis))
    for kth in (0, length // 3, -1, [2, -3]):
        order = gpula.argpartition(on_device, kth, axis).to_numpy()
        arranged = np.take_along_axis(x, order, axis)
        assert_matches(gpula.partition(on_device, kth, axis), arranged)
        np.testing.assert_array_equal(np.sort(order, axis), np.indices(shape)[axis])
        cuts = np.sort(np.r_[kth, np.add(kth, 1)] % length)
        parts = [np.sort(part, axis) for part in np.split(arranged, cuts, axis)]
        np.testing.assert_array_equal(np.concatenate(parts, axis), np.sort(x, axis))
    with pytest.raises(ValueError, match="out of bounds"):
        gpula.partition(on_device, length, axis)
    with pytest.raises(ValueError, match="top_k: k is"):
        gpula.top_k(on_device, length + 1, axis=axis)


METHODS = [
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
    "hazen", "weibull", "linear", "median_unbiased", "normal_unbiased", "lower", "higher",
    "nearest", "midpoint",
]  # fmt: skip


@pytest.mark.filterwarnings("ignore:All-NaN")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("shape", "axis"), [((30_012,), None), ((9001, 3), 0), ((60, 4), 1)])
def test_quantiles_with_and_without_nan(method, shape, axis):
    rng = np.random.default_rng(1)
    x, q = rng.standard_normal(shape).astype(REAL), [0, 0.125, 0.5, 0.75, 1]
    gaps = np.where(rng.random(shape) < 0.4, np.nan, x)
    for name, data in [("quantile", x), ("quantile", gaps), ("nanquantile", gaps)]:
        check(
            lambda xp, x, name=name: getattr(xp, name)(x, q, axis, method=method), data, atol=1e-13
        )


def test_medians_over_several_axes_and_weighted_quantiles():
    x, weights = sample((5, 6, 7)), abs(sample((5, 6, 7), seed=1))
    x[0, 0, 0] = np.nan
    check(lambda xp, x: xp.nanmedian(x, (0, 2), keepdims=True), x)
    check(lambda xp, x: xp.median(x.T, 1), x)
    check(lambda xp, x: xp.nanpercentile(x, np.arange(101)), x, atol=1e-13)
    options = {"q": [0, 0.3, 1], "axis": 1, "method": "inverted_cdf"}
    check(lambda xp, x, w: xp.quantile(x, weights=w, **options), x, weights)
    check(lambda xp, x, w: xp.nanquantile(x, weights=w, **options), x, weights)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_median_of_nothing_is_nan():
    for name in ("median", "nanmedian"):
        check(lambda xp, x, name=name: getattr(xp, name)(x, 0), np.zeros((0, 3), REAL))
