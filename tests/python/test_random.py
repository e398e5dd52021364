import pickle

import numpy as np
import pytest
from scipy import stats
from support import REALS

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
