import itertools

import numpy as np
import pytest
import scipy.special
from support import REAL, REALS, assert_matches, needs_doubles, sweep

import gpula
from gpula import special

# Each argument's range: "real", "positive", "shape" (wide), "unit" or "count".
ARGUMENTS = {
    "real": "erf erfc erfcx ndtr log_ndtr gamma gammaln gammasgn rgamma psi expit log_expit exprel "
    "exp10 expi j0 j1 i0 i1 i0e i1e softplus zeta",
    "positive": "loggamma entr exp1 y0 y1 k0 k1 k0e k1e",
    "unit": "erfinv erfcinv ndtri logit",
    "negative": "ndtri_exp",
    "count": "factorial",
    "real real": "beta betaln poch",
    "real positive": "xlogy xlog1py jv yv iv ive kv kve",
    "positive real": "binom huber pseudo_huber boxcox boxcox1p",
    "positive positive": "rel_entr kl_div inv_boxcox inv_boxcox1p",
    "count count": "comb perm",
    "count positive": "pdtr pdtrc polygamma",
    "shape real": "stdtr",
    "shape shape": "gammainc gammaincc chdtr chdtrc",
    "shape unit": "gammaincinv gammainccinv stdtrit chdtri",
    "shape shape unit": "betainc betaincc betaincinv betainccinv fdtri",
    "shape shape positive": "fdtr fdtrc",
    "count count unit": "bdtr bdtrc",
}
KINDS = {name: kinds.split() for kinds, names in ARGUMENTS.items() for name in names.split()}
USUAL = ["erfinv", "y1", "gammaincc", "expit"]


def drawn(kind, rng, count=400):
    return {
        "real": rng.normal(0, 4, count),
        "positive": rng.lognormal(0, 1.5, count),
        "negative": -rng.lognormal(0, 2, count),
        "shape": 10 ** rng.uniform(-1, 3, count),
        "unit": rng.random(count) ** 3,
        "count": rng.integers(0, 30, count),
    }[kind]


@pytest.mark.parametrize("dtype", sweep([REAL], REALS))
@pytest.mark.parametrize("name", sweep(USUAL, KINDS))
@pytest.mark.filterwarnings("ignore:non-integer arg")
def test_values_are_scipys(name, dtype):
    rng = np.random.default_rng(0)
    values = [drawn(kind, rng).astype(dtype) for kind in KINDS[name]]
    with np.errstate(all="ignore"):
        expected = getattr(scipy.special, name)(*(x.astype(float) for x in values)).astype(dtype)
    actual = getattr(special, name)(*map(gpula.asarray, values))
    tolerance = 3e4 * np.finfo(dtype).eps if dtype == "float64" else 3e-4
    has_zeros = name[0] in "jy" or name in ("psi", "gammaln", "betaln", "kl_div", "loggamma")
    floor = tolerance / 30 if has_zeros else 1e3 * np.finfo(dtype).tiny
    assert_matches(actual, expected, rtol=tolerance, atol=floor)


# SciPy's answers for these are arbitrary at infinities, or at finite limits too.
ARBITRARY = {"beta", "bdtrc", "chdtri", "stdtrit"}
FINITE_ONLY = [
    "beta",
    "betaln",
    "binom",
    "poch",
    "comb",
    "perm",
    "jv",
    "yv",
    "iv",
    "ive",
    "kv",
    "kve",
    "i0",
    "i1",
    "y0",
    "y1",
    "bdtr",
    "bdtrc",
    "polygamma",
]


@needs_doubles
@pytest.mark.parametrize("name", sweep(["gammaincc", "erfinv"], sorted(KINDS.keys() - ARBITRARY)))
@pytest.mark.filterwarnings("ignore:non-integer arg")
def test_edge_cases_are_scipys(name):
    edges = [np.nan, -1.0, 0.0, 0.5, 1.0, 2.0] + [np.inf, -np.inf] * (name not in FINITE_ONLY)
    values = np.array(list(itertools.product(edges, repeat=len(KINDS[name])))).T.copy()
    with np.errstate(all="ignore"):
        expected = getattr(scipy.special, name)(*values)
    actual = getattr(special, name)(*map(gpula.asarray, values))
    # Where SciPy gives up at an infinity, gpula may give the limit.
    gives_up = np.isnan(expected) & np.isinf(values).any(axis=0)
    expected[gives_up] = actual.to_numpy()[gives_up]
    # Nor need an operand that settles the result hide another's NaN.
    expected[np.isnan(values).any(axis=0) & np.isnan(actual.to_numpy())] = np.nan
    assert_matches(actual, expected, rtol=1e-12, atol=1e-14)


@needs_doubles
def test_far_tails():
    x = np.array([50.0, 300, 690])
    assert_matches(
        special.gammaincc(gpula.asarray([1.0] * 3), gpula.asarray(x)), np.exp(-x), rtol=1e-12
    )
    p = np.array([1e-300, 1e-100, 1e-20])
    ones = gpula.ones(3)
    assert_matches(
        special.betaincinv(gpula.asarray([5.0] * 3), ones, gpula.asarray(p)), p**0.2, rtol=1e-13
    )


def test_scipys_ufuncs_run_on_the_device():
    x = np.linspace(-3, 3, 400).astype(REAL)
    assert_matches(scipy.special.expit(gpula.asarray(x)), scipy.special.expit(x), rtol=1e-12)
    out = gpula.empty(400)
    assert scipy.special.expit(gpula.asarray(x), out=out) is out


@pytest.mark.parametrize("axis", sweep([1], [None, 0, 1]))
def test_softmax_and_logsumexp(axis):
    x = np.array([[1000.0, 1001, -np.inf], [-1000, -1002, -1001], [0, 1, 2]], REAL)
    b = np.array([1.0, -2, 0], REAL)
    for name in ("softmax", "log_softmax", "logsumexp"):
        expected = getattr(scipy.special, name)(x, axis)
        assert_matches(
            getattr(special, name)(gpula.asarray(x), axis), expected, rtol=1e-12, atol=1e-15
        )
    pairs = (module.logsumexp(x, axis, b, True, True) for module in (special, scipy.special))
    for actual, expected in zip(*pairs, strict=True):
        assert_matches(actual, expected, rtol=1e-12)


def test_logsumexp_of_infinities_and_nothing():
    x = np.array([[-np.inf, -np.inf, -np.inf], [np.inf, 0, 0], [np.nan, 0, 0]], REAL)
    assert_matches(special.logsumexp(x, 1), np.array([-np.inf, np.inf, np.nan], REAL))
    assert special.logsumexp(gpula.empty(0)) == -np.inf


def test_exact_counts_are_python_integers():
    assert special.comb(100, 50, exact=True) == scipy.special.comb(100, 50, exact=True)
    assert special.comb(5, 3, exact=True, repetition=True) == 35
    assert special.perm(30, 20, exact=True) == scipy.special.perm(30, 20, exact=True)
    assert special.factorial(25, exact=True) == scipy.special.factorial(25, exact=True)
    with pytest.raises(TypeError, match="single integers"):
        special.factorial([1, 2], exact=True)
