"""Laziness never fails where eager work fits, and data that exists can always be fetched."""

import gc
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_matches, sample

import gpula

LENGTH = 2**16


@pytest.fixture(autouse=True)
def restored_limit():
    limit = gpula.memory_limit()
    gc.collect()
    yield
    gpula.set_memory_limit(limit)


def allow(room):
    gpula.set_memory_limit(gpula.stats()["bytes_in_use"] + int(room))


def peak_of(work):
    gpula.release_cached_memory()
    before = gpula.stats()["bytes_in_use"]
    work()
    return gpula.stats()["bytes_peak"] - before


def test_reductions_of_narrow_types_need_no_wide_copy():
    x = gpula.asarray(np.ones(10**6, "uint8"))
    allow(10**5)
    assert (x.sum(), x.mean(), gpula.count_nonzero(x > 0)) == (10**6, 1, 10**6)


def test_a_running_sum_needs_room_for_three_arrays():
    block = np.ones(LENGTH, "float32")
    allow(3.5 * block.nbytes)
    total = gpula.asarray(block)
    for _ in range(20):
        total = total + gpula.asarray(block)
    assert_matches(total, 21 * block)


def run_program(xp, steps, settle):
    """Only sums are taken, so that programs share their kernels."""
    slots = [xp.asarray(sample(LENGTH, "float32", seed)) for seed in range(3)]
    for seed, (action, target, a, b) in enumerate(steps):
        if action == "load":
            slots[target] = xp.asarray(sample(LENGTH, "float32", seed))
        elif action == "add":
            slots[target] = slots[a] + slots[b]
        elif action == "add new":
            slots[target] = slots[a] + xp.asarray(sample(LENGTH, "float32", seed))
        else:
            slots[target] += slots[a]
        settle(slots[target])
    return [np.asarray(slot) for slot in slots]


SLOT = st.integers(0, 2)
STEP = st.tuples(st.sampled_from(["load", "add", "add new", "update"]), SLOT, SLOT, SLOT)


@given(steps=st.lists(STEP, min_size=3, max_size=8))
def test_what_fits_eagerly_fits_lazily(steps):
    limit = gpula.memory_limit()
    allow(peak_of(lambda: run_program(gpula, steps, gpula.synchronize)))
    try:
        found = run_program(gpula, steps, lambda _: None)
    finally:
        gpula.set_memory_limit(limit)
    np.testing.assert_array_equal(found, run_program(np, steps, lambda _: None))


VIEWS = [
    lambda x: x,
    lambda x: x.T,
    lambda x: x[::-2, 3:, 1::5],
    lambda x: x[4, :, 2],
    lambda x: x.transpose(1, 0, 2)[:, None],
]


@pytest.mark.parametrize("is_pending", [False, True])
def test_every_array_can_be_fetched_printed_and_pickled_in_a_full_pool(is_pending):
    host = sample((11, 13, 17), "float32")
    source = gpula.asarray(host)
    x = gpula.asarray(2 * host)
    texts = [(str(view(x)), repr(view(x))) for view in VIEWS]
    limit = gpula.memory_limit()
    x = source + source if is_pending else x
    # A pending result is computed through one buffer of the smallest size.
    allow(512 if is_pending else 0)
    fetched = [view(x).to_numpy() for view in VIEWS]
    assert [(str(view(x)), repr(view(x))) for view in VIEWS] == texts
    pickles = [pickle.dumps(view(x)) for view in VIEWS]
    gpula.set_memory_limit(limit)
    for view, values, data in zip(VIEWS, fetched, pickles, strict=True):
        np.testing.assert_array_equal(values, view(2 * host))
        assert_matches(pickle.loads(data), view(2 * host))


@pytest.mark.parametrize("count", [2, 1000, 20_000])
def test_a_scatter_needs_room_for_its_indices_alone_and_the_last_of_them_wins(count):
    rng = np.random.default_rng(count)
    host = np.zeros(2**22, "float32")
    positions = rng.choice(rng.integers(-host.size, host.size, count // 2), count)
    values = np.arange(1, count + 1, dtype="float32")
    x = gpula.asarray(host)
    assert peak_of(lambda: x.__setitem__(positions, values)) < 50 * count + 10_000
    host[positions] = values
    assert_matches(x, host)
