"""What shares a kernel, and that nobody can tell."""

import numpy as np
import pytest
from support import PRODUCTS_TAKE_MEMORY, REAL, assert_matches, check, sample

import gpula

EPSILON = float(np.finfo(REAL).eps)


def random(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(REAL)


def launches(work):
    """Of its second run, since the first may check the device."""
    for _ in range(2):
        before = gpula.stats()["kernels_launched"]
        result = work()
        gpula.synchronize(*result if isinstance(result, tuple) else [result])
    return gpula.stats()["kernels_launched"] - before


def peak_bytes(work):
    gpula.synchronize()
    gpula.release_cached_memory()
    before = gpula.stats()["bytes_in_use"]
    gpula.synchronize(work())
    return gpula.stats()["bytes_peak"] - before


def stored(x):
    gpula.synchronize(x)
    return x


def softmax(xp, x, step=lambda x: x):
    e = step(xp.exp(x - step(x.max(axis=1, keepdims=True))))
    return e / step(e.sum(axis=1, keepdims=True))


def test_softmax_is_one_launch_with_the_bits_of_four():
    host = random(37, 1000)
    x = gpula.asarray(host)
    assert launches(lambda: softmax(gpula, x)) == 1
    check(softmax, host, rtol=20 * EPSILON)
    assert_matches(softmax(gpula, x), softmax(gpula, x, stored).to_numpy())


def test_several_results_share_a_pass():
    host = sample((50, 31))
    x = gpula.asarray(host)
    assert launches(lambda: (x + 1, x * x)) == 1
    assert launches(lambda: (x.mean(axis=1), x.std(axis=1))) == 1
    mean, deviation = x.mean(axis=1), x.std(axis=1)
    assert_matches(deviation, host.std(axis=1), rtol=10 * EPSILON)
    assert_matches(mean, host.mean(axis=1), rtol=10 * EPSILON)


def test_a_gather_feeds_its_reduction_and_is_checked_once():
    host, host_picks = sample(500), np.random.default_rng(0).integers(0, 500, (300, 500))
    x, picks = gpula.asarray(host), gpula.asarray(host_picks)
    assert launches(lambda: x[picks].sum(axis=1)) == 1
    assert_matches(x[picks].sum(axis=1), host[host_picks].sum(axis=1))
    with pytest.raises(IndexError, match="499"):
        x[:499][picks]
    picks[7, 7] = 500
    with pytest.raises(IndexError, match="500"):
        x[picks]
    picks[7] = -1
    assert x[picks[7]].tolist() == [host[-1]] * 500


def test_clipped_and_wrapped_indices_need_no_check():
    host, picks = sample(50), np.arange(-70, 70)
    x, i = gpula.asarray(host), gpula.asarray(picks)
    for limited in [lambda xp, i: xp.clip(i + 1, 0, 49), lambda xp, i: (i - 1) % 50]:
        assert launches(lambda limited=limited: x[limited(gpula, i)]) == 1
        assert_matches(x[limited(gpula, i)], host[limited(np, picks)])
    for beyond in [i.clip(0, 50), i.clip(-51, 0), i % 51, i % -52, gpula.maximum(i % 50, i)]:
        with pytest.raises(IndexError, match="out of bounds"):
            x[beyond]


def test_an_operand_used_again_at_each_level_is_traced_once():
    y = gpula.asarray([True, False])
    for _ in range(30):
        y = gpula.where(y, y, y)
    assert y.tolist() == [True, False]


def test_a_norm_shares_a_pass_with_its_use():
    host = random(37, 1000)
    x = gpula.asarray(host)
    assert launches(lambda: x / gpula.linalg.norm(x, axis=1, keepdims=True)) == 1
    check(lambda xp, x: x / xp.linalg.norm(x, axis=1, keepdims=True), host, rtol=10 * EPSILON)


def test_work_on_a_product_takes_over_its_memory():
    a, b = sample((1024, 4)), sample((4, 512), seed=1)
    x, w = gpula.asarray(a), gpula.asarray(b)
    layer = gpula.maximum(x @ w + w[0], 0)
    assert_matches(layer, np.maximum(a @ b + b[0], 0))
    if not PRODUCTS_TAKE_MEMORY:
        assert peak_bytes(lambda: gpula.maximum(x @ w + w[0], 0)) < 1.2 * layer.nbytes
    product = x @ w
    assert_matches(gpula.maximum(product + w[0], 0), layer.to_numpy())
    assert_matches(product, a @ b)


def test_a_write_changes_no_earlier_reduction():
    host = sample((50, 31))
    x = gpula.asarray(host)
    sums, largest, first, rolled = x.sum(axis=1), x.max(), x[0, 0], gpula.roll(x, 1, 0)
    x -= sums[:, None]
    x[0] = 100
    assert_matches(sums, host.sum(axis=1))
    assert (largest.item(), first.item()) == (host.max(), host[0, 0])
    assert_matches(rolled, np.roll(host, 1, 0))
    assert_matches(x[1:], (host - host.sum(axis=1, keepdims=True))[1:])


def test_waiting_reductions_keep_few_inputs_alive():
    def means():
        found = [gpula.full(2**18, i, REAL).mean() for i in range(40)]
        assert found[-1].item() == 39
        return found[0]

    assert peak_bytes(means) < 3.5 * 2**18 * np.dtype(REAL).itemsize


def test_a_loop_builds_few_kernels_and_repeats_little_work():
    def relax(xp, x):
        total = 0
        for _ in range(60):
            x = x * 0.5 + 1
            total += float(x.sum())
        return x * total

    before = gpula.stats()["kernels_compiled"]
    check(relax, sample(100), rtol=100 * EPSILON)
    assert gpula.stats()["kernels_compiled"] - before <= 5


@pytest.mark.parametrize("length", [1, 2, 33, 2049, 70_001])
def test_a_variance_in_one_pass_is_as_good_as_in_two(length):
    rows = np.tile(random(length), (6, 1))
    rows[1] += 1 / np.sqrt(EPSILON)
    rows[2, 0] = 1 / EPSILON
    rows[3] = np.finfo(REAL).max
    rows[4, -1] = np.inf
    rows[5, length // 2] = np.nan
    found = gpula.asarray(rows).var(axis=1).to_numpy()
    exact = rows[:3].astype(np.longdouble).var(axis=1)
    np.testing.assert_allclose(found[:3], exact.astype(REAL), rtol=50 * EPSILON)
    np.testing.assert_array_equal(found[3:], [0, np.nan, np.nan])


def test_a_variance_too_large_for_its_type_is_infinite():
    largest = np.finfo(REAL).max
    assert gpula.asarray(np.array([[largest, -largest]] * 2)).var(axis=1).tolist() == [np.inf] * 2
