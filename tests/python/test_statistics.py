import numpy as np
import pytest
import scipy.spatial.distance
import scipy.stats
from support import assert_matches, check, sample

import gpula

X = np.random.default_rng(0).standard_normal((261, 7))


@pytest.mark.parametrize("offset", [0, 1e9])
def test_covariance_matches_numpy(offset):
    x = X + offset
    close = {"atol": 1e-11}
    check(lambda xp, x: np.cov(x, rowvar=False), x, **close)
    check(lambda xp, x: np.cov(x.T, x[::-1, 0], bias=True), x, **close)
    check(lambda xp, x: np.cov(x[:, 0], ddof=3), x, **close)
    check(lambda xp, x: np.corrcoef(x.T), x, **close)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_correlation_does_not_depend_on_scale(scale):
    assert_matches(gpula.corrcoef(X.T * scale), np.corrcoef(X.T), atol=1e-14)


def test_spearman_averages_ties():
    x = sample((50, 4), "int32")
    expected = scipy.stats.spearmanr(x).statistic
    assert_matches(gpula.corrcoef(x, rowvar=False, method="spearman"), expected, atol=1e-14)


@pytest.mark.parametrize(
    "metric", ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "cosine"]
)
@pytest.mark.may_be_empty
def test_distances_match_scipy(metric):
    options = {"p": 1.5} if metric == "minkowski" else {}
    for x, y in [(X, X[:9] * 2 + 1), (X[:1], X[3:6]), (X[:0], X)]:
        expected = scipy.spatial.distance.cdist(x, y, metric, **options)
        assert_matches(gpula.cdist(x, y, metric, **options), expected, rtol=1e-12, atol=1e-15)


def test_distances_keep_their_digits_far_from_the_origin():
    x = (X + 1000).astype("float32")
    assert_matches(gpula.cdist(x, x), scipy.spatial.distance.cdist(x, x).astype("float32"), 1e-6)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match=r'invalid distance method "hamming".*cosine'):
        gpula.cdist(X, X, "hamming")
    with pytest.raises(ValueError, match="same number of columns, not 7 and 3"):
        gpula.cdist(X, X[:, :3])
    with pytest.raises(TypeError, match="complex"):
        gpula.cov(X * 1j)
