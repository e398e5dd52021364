import pickle

import numpy as np
import pytest
from scipy import stats
from support import REAL, REALS, needs_doubles, sweep

import gpula


@pytest.mark.parametrize("dtype", REALS)
def test_distributions(dtype):
    rng = gpula.random.default_rng(1)
    uniform, normal = rng.random(100_001, dtype), rng.standard_normal(100_001, dtype)
    assert uniform.dtype == normal.dtype == dtype
    assert stats.kstest(uniform.to_numpy(), "uniform").pvalue > 1e-3
    assert stats.kstest(normal.to_numpy(), "norm").pvalue > 1e-3
    assert abs(np.corrcoef(normal.to_numpy()[1:], normal.to_numpy()[:-1])[0, 1]) < 0.015


@pytest.mark.parametrize("dtype", REALS)
def test_normals_are_box_and_mullers_transform_of_the_uniforms(dtype):
    u, v = gpula.random.default_rng(5).random((5000, 2), dtype).to_numpy().astype(float).T
    expected = np.sqrt(-2 * np.log1p(-u)) * np.exp(1j * np.pi * (2 * v - 1))
    x, y = gpula.random.default_rng(5).standard_normal((5000, 2), dtype).to_numpy().T
    np.testing.assert_allclose(x + 1j * y, expected, rtol=6 * np.finfo(dtype).eps)


def test_integers_cover_their_range_evenly():
    draws = gpula.random.default_rng(2).integers(-3, 4, 70_000).to_numpy()
    values, counts = np.unique(draws, return_counts=True)
    assert values.tolist() == list(range(-3, 4))
    assert stats.chisquare(counts).pvalue > 1e-3


def test_a_seed_fixes_the_stream():
    first, second = gpula.random.default_rng(3), gpula.random.default_rng(3)
    start = first.random(5).tolist()
    assert start == second.random(5).tolist()
    resumed = pickle.loads(pickle.dumps(first))
    assert start != first.random(5).tolist() == resumed.random(5).tolist()


def test_parameters():
    rng = gpula.random.default_rng(4)
    means = rng.normal([0, 100], 2, (10_000, 2)).mean(0).to_numpy()
    np.testing.assert_allclose(means, [0, 100], atol=0.1)
    assert sorted(rng.permutation(50).tolist()) == list(range(50))
    with pytest.raises(ValueError, match="scale"):
        rng.normal(0, -1)
    with pytest.raises(ValueError, match="seed"):
        gpula.random.default_rng(-1)


@needs_doubles
def test_seeds_keep_their_streams():
    rng = gpula.random.default_rng(2024)
    assert rng.random(3).tolist() == [0.26856328700755017, 0.08359602535716226, 0.43589427749306986]
    normal = [-0.28519202362502366, -0.14057087463784249, 0.006009091074969979]
    np.testing.assert_allclose(rng.standard_normal(3).to_numpy(), normal, rtol=1e-15)
    assert rng.integers(-5, 1000, 3).tolist() == [847, 19, 559]
    assert rng.permutation(6).tolist() == [1, 2, 5, 3, 4, 0]
    assert rng.uniform(2, 3, 2).tolist() == [2.1469506345163216, 2.177750960426306]
    stored = pickle.loads(b"cgpula.random\nGenerator\np0\n(I2024\nI15\ntp1\nRp2\n.")
    assert stored.random(2, np.float32).tolist() == [0.7429245114326477, 0.8937059044837952]


@pytest.mark.parametrize("dtype", sweep([REAL], REALS))
@pytest.mark.parametrize("name", ["random", "standard_normal", "standard_exponential"])
def test_fused_and_stored_draws_are_the_same(name, dtype):
    few, many = (getattr(gpula.random.default_rng(6), name)(n, dtype) for n in (999, 2**22 + 1))
    assert few.tolist() == many[:999].tolist()


def test_draws_fuse_with_what_consumes_them():
    rng = gpula.random.default_rng(6)
    before = gpula.stats()["kernels_launched"]
    gpula.synchronize(rng.normal(1, 2, 100) * rng.exponential(3, 100))
    assert gpula.stats()["kernels_launched"] == before + 1


def test_draws_by_rejection():
    rng = gpula.random.default_rng(7)
    assert stats.kstest(rng.gamma(0.7, 2, 20_000).to_numpy(), "gamma", (0.7, 0, 2)).pvalue > 1e-3
    counts = np.bincount(rng.poisson(12, 20_000).to_numpy().clip(5, 20))[5:]
    shares = np.diff(np.r_[0, stats.poisson.cdf(np.arange(5, 20), 12), 1])
    assert stats.chisquare(counts, 20_000 * shares).pvalue > 1e-3


def test_seeds_of_every_kind():
    def first(seed):
        return tuple(gpula.random.default_rng(seed).random(2).tolist())

    sequence = gpula.random.SeedSequence(1)
    assert first(sequence) == first(1)
    parent = gpula.random.default_rng(1)
    children = parent.spawn(2) + pickle.loads(pickle.dumps(parent)).spawn(1)
    assert list(map(first, children)) == list(map(first, sequence.spawn(3)))
    bits = gpula.random.PCG64(1)
    seeds = [1, [1, 2], [2, 1], 2**64 + 1, bits.jumped(), bits, *sequence.spawn(2), None, None]
    assert len(set(map(first, seeds))) == len(seeds)
    with pytest.raises(TypeError, match="seed"):
        gpula.random.default_rng(1.5)


def test_the_older_interface():
    gpula.random.seed(3)
    state = gpula.random.get_state()
    start = gpula.random.rand(2, 3).tolist()
    assert start == gpula.random.default_rng(3).random((2, 3)).tolist()
    assert start == gpula.random.RandomState(3).random_sample((2, 3)).tolist()
    gpula.random.set_state(state)
    assert start == gpula.random.rand(2, 3).tolist() != gpula.random.rand(2, 3).tolist()
    assert (type(gpula.random.randn()), type(gpula.random.randint(5))) == (float, int)
    public = {name for name in np.random.__all__ if "bit_generator" not in name}
    assert public <= set(gpula.random.__all__)
    methods = {name for name in dir(np.random.Generator) if not name.startswith("_")}
    assert methods <= set(dir(gpula.random.default_rng()))


def test_integers_with_any_bounds():
    rng = gpula.random.default_rng(2)
    draws = rng.integers([-3, 250], gpula.asarray([0, 255]), (1000, 2), np.int16, True).to_numpy()
    assert (draws.dtype, draws.min(0).tolist(), draws.max(0).tolist()) == (
        np.int16,
        [-3, 250],
        [0, 255],
    )
    assert rng.integers(2**64 - 2, 2**64, 50, np.uint64).to_numpy().min() == 2**64 - 2
    assert len(rng.bytes(13)) == 13


@pytest.mark.parametrize("count", [4, 8])
def test_choice_without_replacement_makes_every_pair_as_likely(count):
    rng = gpula.random.default_rng(5)
    pairs = np.array([rng.choice(count, 2, replace=False).tolist() for _ in range(800)])
    table = np.bincount(pairs @ [count, 1], minlength=count**2).reshape(count, count)
    assert not table.diagonal().any()
    assert stats.chisquare(table[~np.eye(count, dtype=bool)]).pvalue > 1e-3


def test_a_few_of_very_many():
    chosen = gpula.random.default_rng(5).choice(10**15, 5000, replace=False).to_numpy()
    assert len(set(chosen)) == 5000
    assert stats.kstest(chosen / 1e15, "uniform").pvalue > 1e-3


def test_choice_with_probabilities():
    rng, p = gpula.random.default_rng(5), np.array([0, 0.7, 0, 0.2, 0.1, 0], REAL)
    counts = np.bincount(rng.choice(6, 20_000, p=p).to_numpy(), minlength=6)
    assert counts[p == 0].sum() == 0
    assert stats.chisquare(counts[p > 0], [14_000, 4000, 2000]).pvalue > 1e-3
    orders = np.array([rng.choice(6, 3, False, p).tolist() for _ in range(200)])
    assert (np.sort(orders) == [1, 3, 4]).all()
    assert stats.binomtest(int((orders[:, 0] == 1).sum()), 200, 0.7).pvalue > 1e-3
    for size, chances, complaint in [(1, p / 2, "sum to 1"), (1, -p, "negative"), (4, p, "fewer")]:
        with pytest.raises(ValueError, match=complaint):
            rng.choice(6, size, False, chances)


def test_orders_keep_every_element():
    rng, rows = gpula.random.default_rng(6), np.arange(60).reshape(20, 3)
    for x in (gpula.asarray(rows), rows.copy(), rows.tolist()):
        rng.shuffle(x)
        assert sorted(np.asarray(x).tolist()) == rows.tolist() != np.asarray(x).tolist()
    mixed = rng.permuted(rows, axis=0).to_numpy()
    assert (np.sort(mixed, axis=0) == rows).all()
    assert len(set(np.diff(mixed).ravel())) > 1
    assert sorted(rng.permutation([3, 4]).tolist()) == [3, 4]
    assert rng.choice(rows, (4, 2), axis=1).shape == (20, 4, 2)
    assert set(rng.choice(["heads", "tails"], 30)) == {"heads", "tails"}
