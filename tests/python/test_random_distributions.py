"""Each distribution against SciPy's, at a fixed seed. A p-value of 1e-4 fails."""

import numpy as np
import pytest
from scipy import stats
from support import HAS_DOUBLE, sweep

import gpula

COUNT = 100_000
LEVEL = 1e-4

# For each method, its reference and sets of parameters that reach each branch.
CONTINUOUS = {
    "gamma": (lambda a, s: stats.gamma(a, scale=s), [(0.2, 2), (1, 1), (2.5, 0.1), (1e5, 1)]),
    "beta": (stats.beta, [(0.3, 0.7), (1, 1), (2, 30), (1e4, 3e4)]),
    "standard_t": (stats.t, [(0.7,), (3,), (1e6,)]),
    "vonmises": (lambda mu, k: stats.vonmises(k), [(0, 1e-9), (0, 0.5), (0, 20), (0, 1e7)]),
    "chisquare": (stats.chi2, [(0.5,), (7,)]),
    "f": (stats.f, [(1, 1), (5, 40)]),
    "exponential": (lambda s: stats.expon(scale=s), [(3,)]),
    "logistic": (stats.logistic, [(1, 2)]),
    "laplace": (stats.laplace, [(1, 2)]),
    "gumbel": (stats.gumbel_r, [(1, 2)]),
    "lognormal": (lambda m, s: stats.lognorm(s, scale=np.exp(m)), [(1, 0.5)]),
    "rayleigh": (lambda s: stats.rayleigh(scale=s), [(2,)]),
    "weibull": (stats.weibull_min, [(0.5,), (3,)]),
    "pareto": (stats.lomax, [(2,)]),
    "power": (stats.powerlaw, [(0.4,), (3,)]),
    "standard_cauchy": (stats.cauchy, [()]),
    "uniform": (lambda a, b: stats.uniform(a, b - a), [(-1, 3)]),
    "triangular": (
        lambda a, c, b: stats.triang((c - a) / (b - a), a, b - a),
        [(-1, 0, 3), (0, 0, 1)],
    ),
    "wald": (lambda m, s: stats.invgauss(m / s, scale=s), [(1, 1), (3, 0.01)]),
    "noncentral_chisquare": (stats.ncx2, [(0.5, 3), (4, 100)]),
    "noncentral_f": (stats.ncf, [(3, 20, 2)]),
}
DISCRETE = {
    "poisson": (stats.poisson, [(0.01,), (3,), (9.9,), (10,), (47.3,), (1e6,)]),
    "binomial": (
        stats.binom,
        [(1, 0.3), (20, 0.2), (20, 0.5), (100, 0.9), (1e6, 1e-6), (1e6, 0.4)],
    ),
    "hypergeometric": (
        lambda g, b, n: stats.hypergeom(g + b, g, n),
        [(3, 4, 5), (1, 50, 2), (500, 900, 300)],
    ),
    "zipf": (stats.zipf, [(2.5,), (6,)]),
    "geometric": (stats.geom, [(0.3,), (1e-3,)]),
    "negative_binomial": (stats.nbinom, [(0.5, 0.3), (40, 0.6)]),
    "logseries": (stats.logser, [(0.3,), (0.95,)]),
}


def samples(name, cases):
    """All the sets are drawn at once, as array parameters."""
    columns = [gpula.asarray(np.array(each, float)[:, None]) for each in zip(*cases, strict=True)]
    return getattr(gpula.random.default_rng(7), name)(*columns, size=(len(cases), COUNT)).to_numpy()


@pytest.mark.parametrize("name", sweep(list(CONTINUOUS)[:4], CONTINUOUS))
def test_continuous(name):
    reference, cases = CONTINUOUS[name]
    for parameters, draws in zip(cases, samples(name, cases), strict=True):
        assert stats.kstest(draws.astype(float), reference(*parameters).cdf).pvalue > LEVEL, (
            parameters
        )
        assert abs(stats.spearmanr(draws[1:], draws[:-1])[0]) < 0.015


@pytest.mark.parametrize("name", sweep(list(DISCRETE)[:4], DISCRETE))
def test_discrete(name):
    reference, cases = DISCRETE[name]
    for parameters, draws in zip(cases, samples(name, cases), strict=True):
        law = reference(*parameters)
        assert draws.dtype == np.int64
        assert (law.pmf(np.unique(draws)) > 0).all()
        cuts = np.unique(law.ppf(np.linspace(0.001, 0.999, 40)))
        cuts = cuts[law.sf(cuts) > 1e-4]
        expected = np.diff(np.r_[0, law.cdf(cuts), 1]) * COUNT
        observed = np.bincount(np.searchsorted(cuts, draws), minlength=len(expected))
        assert stats.chisquare(observed, expected).pvalue > LEVEL, parameters


def test_limits_of_the_parameters():
    assert samples("gamma", [(0, 1), (1, 0)]).max() == 0
    assert samples("poisson", [(0,), (0,)]).max() == 0
    assert (samples("binomial", [(0, 0.5), (7, 0), (7, 1)]).T == [0, 0, 7]).all()
    tiny = samples("beta", [(1e-30, 3e-30), (1e-3, 3e-3)])
    np.testing.assert_allclose(tiny.mean(1), 0.25, atol=0.01)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("gamma", (-1,)),
        ("gamma", (1, [1, -1])),
        ("beta", (0, 1)),
        ("chisquare", (0,)),
        ("exponential", (-1,)),
        ("poisson", (np.nan,)),
        ("poisson", (1e19,)),
        ("binomial", (-1, 0.5)),
        ("binomial", (3, 1.5)),
        ("geometric", (0,)),
        ("negative_binomial", (0, 0.5)),
        ("hypergeometric", (1, 1, 3)),
        ("zipf", (1,)),
        ("logseries", (1,)),
        ("triangular", (0, 2, 1)),
        ("wald", (0, 1)),
        ("vonmises", (0, -1)),
        ("integers", (3, 3)),
        ("integers", (0, [3, 0])),
        ("integers", (0, 300, 2, np.uint8)),
    ],
)
def test_parameters_are_refused_as_in_numpy(name, parameters):
    for module in (np, gpula):
        with pytest.raises(ValueError):
            getattr(module.random.default_rng(0), name)(*parameters)


def test_parameters_on_the_device_are_refused_too():
    with pytest.raises(ValueError, match="binomial: p must be from 0 to 1"):
        samples("binomial", [(3, 0.5), (3, 1.5)])


def test_multivariate_normal():
    rng = gpula.random.default_rng(8)
    for cov in ([[2, 0.6], [0.6, 1]], [[1, 2], [2, 4]]):
        draws = rng.multivariate_normal([1, -1], cov, COUNT).to_numpy()
        np.testing.assert_allclose(draws.mean(0), [1, -1], atol=0.03)
        np.testing.assert_allclose(np.cov(draws.T), cov, rtol=0.03)
    with pytest.warns(RuntimeWarning, match="positive-semidefinite"):
        rng.multivariate_normal([0, 0], [[1, 2], [2, 1]], COUNT)


@pytest.mark.parametrize(
    "name", sweep(["multinomial"], ["multinomial", "dirichlet", "multivariate_hypergeometric"])
)
def test_shares(name):
    shares = [0.1, 0.25, 0.05, 0.2, 0.4]
    colours = [10, 25, 5, 20, 40]
    arguments, law, total = {
        "multinomial": ((50, shares), stats.multinomial(50, shares), 50),
        "dirichlet": ((shares,), stats.dirichlet(shares), 1),
        "multivariate_hypergeometric": (
            (colours, 30),
            stats.multivariate_hypergeom(colours, 30),
            30,
        ),
    }[name]
    draws = getattr(gpula.random.default_rng(9), name)(*arguments, size=COUNT).to_numpy()
    np.testing.assert_allclose(draws.sum(1), total, rtol=1e-12 if HAS_DOUBLE else 1e-5)
    np.testing.assert_allclose(draws.mean(0), law.mean(), rtol=0.03)
    np.testing.assert_allclose(np.cov(draws.T), law.cov(), atol=0.02 * law.cov().max())


@pytest.mark.parametrize(
    ("name", "parameters", "law"),
    [
        ("poisson", (10,), stats.poisson(10)),
        ("binomial", (25, 0.45), stats.binom(25, 0.45)),
        ("binomial", (10**6, 3e-5), stats.binom(10**6, 3e-5)),
    ],
)
def test_every_count_has_its_share_of_very_many(name, parameters, law):
    count = 10**8 if gpula.current_device().type == "gpu" else 10**6
    draws = getattr(gpula.random.default_rng(11), name)(*parameters, size=count)
    found = gpula.bincount(draws).to_numpy()
    expected = law.pmf(np.arange(len(found))) * count
    assert (abs(found - expected) < 4.5 * np.sqrt(expected) + 2).all()
