"""Special functions of real arguments, with the names, arguments and limits of `scipy.special`.

Each is a row of the core's operation table, and fuses with its neighbours. SciPy's own ufuncs come
here when they are given device arrays.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from gpula import _core
from gpula._array import Array, Data
from gpula._conversion import arrays_of, asarray, operands_of
from gpula._elementwise import abs, cbrt, exp, exp2, expm1, isfinite, log, log1p, logaddexp, sign
from gpula._scalars import as_result
from gpula._searching import where
from gpula._typing import AxisLike
from gpula._ufunc import ufunc

__all__ = [
    "bdtr",
    "bdtrc",
    "beta",
    "betainc",
    "betaincc",
    "betainccinv",
    "betaincinv",
    "betaln",
    "binom",
    "boxcox",
    "boxcox1p",
    "cbrt",
    "chdtr",
    "chdtrc",
    "chdtri",
    "comb",
    "digamma",
    "entr",
    "erf",
    "erfc",
    "erfcinv",
    "erfcx",
    "erfinv",
    "exp1",
    "exp2",
    "exp10",
    "expi",
    "expit",
    "expm1",
    "exprel",
    "factorial",
    "fdtr",
    "fdtrc",
    "fdtri",
    "gamma",
    "gammainc",
    "gammaincc",
    "gammainccinv",
    "gammaincinv",
    "gammaln",
    "gammasgn",
    "huber",
    "i0",
    "i0e",
    "i1",
    "i1e",
    "inv_boxcox",
    "inv_boxcox1p",
    "iv",
    "ive",
    "j0",
    "j1",
    "jn",
    "jv",
    "k0",
    "k0e",
    "k1",
    "k1e",
    "kl_div",
    "kn",
    "kv",
    "kve",
    "log1p",
    "log_expit",
    "log_ndtr",
    "log_softmax",
    "loggamma",
    "logit",
    "logsumexp",
    "multigammaln",
    "ndtr",
    "ndtri",
    "ndtri_exp",
    "pdtr",
    "pdtrc",
    "perm",
    "poch",
    "polygamma",
    "pseudo_huber",
    "psi",
    "rel_entr",
    "rgamma",
    "softmax",
    "softplus",
    "stdtr",
    "stdtrit",
    "xlog1py",
    "xlogy",
    "y0",
    "y1",
    "yn",
    "yv",
    "zeta",
]


def _row(
    name: str,
    nin: int,
    doc: str,
    row: str = "",
    operands: Callable[..., tuple[Any, ...]] | None = None,
) -> ufunc:
    """`operands` turns SciPy's arguments into the row's."""

    def function(*given: Any) -> Array:
        return _core.elementwise(row or name, operands(*given) if operands else given)

    return ufunc(name, nin, function, doc, module=__name__)


erf = _row("erf", 1, "The error function.")
erfc = _row("erfc", 1, "`1 - erf(x)`.")
erfcx = _row("erfcx", 1, "`exp(x**2) * erfc(x)`.")
erfinv = _row("erfinv", 1, "The inverse of `erf`.")
erfcinv = _row("erfcinv", 1, "The inverse of `erfc`.")
ndtr = _row("ndtr", 1, "The normal distribution function.")
log_ndtr = _row("log_ndtr", 1, "The logarithm of `ndtr`.")
ndtri = _row("ndtri", 1, "The inverse of `ndtr`.")
ndtri_exp = _row("ndtri_exp", 1, "The inverse of `log_ndtr`.")

gamma = _row("gamma", 1, "The gamma function.", "signed_gamma")
gammaln = _row("gammaln", 1, "The logarithm of the gamma function's size.")
gammasgn = _row("gammasgn", 1, "The gamma function's sign.")
loggamma = _row("loggamma", 1, "The logarithm of the gamma function, and NaN below 0.")
rgamma = _row("rgamma", 1, "`1 / gamma(x)`.", "reciprocal_gamma")
psi = digamma = _row("psi", 1, "The derivative of `gammaln`.")
poch = _row("poch", 2, "The rising factorial, `gamma(x1 + x2) / gamma(x1)`.")
beta = _row("beta", 2, "The beta function.")
betaln = _row("betaln", 2, "The logarithm of the beta function's size.")
binom = _row("binom", 2, "The binomial coefficient of real arguments.")

gammainc = _row(
    "gammainc",
    2,
    "The lower tail of the gamma distribution of shape `x1`.",
    "gammainc",
    lambda a, x: (a, x, 1),
)
gammaincc = _row("gammaincc", 2, "`1 - gammainc(x1, x2)`.", "gammainc", lambda a, x: (a, x, 0))
gammaincinv = _row(
    "gammaincinv", 2, "The inverse of `gammainc` in `x2`.", "gammaincinv", lambda a, p: (a, p, 1)
)
gammainccinv = _row(
    "gammainccinv", 2, "The inverse of `gammaincc` in `x2`.", "gammaincinv", lambda a, p: (a, p, 0)
)
betainc = _row(
    "betainc", 3, "The lower tail of the beta distribution at `x3`.", "betainc", lambda *x: (*x, 1)
)
betaincc = _row("betaincc", 3, "`1 - betainc(x1, x2, x3)`.", "betainc", lambda *x: (*x, 0))
betaincinv = _row(
    "betaincinv", 3, "The inverse of `betainc` in `x3`.", "betaincinv", lambda *x: (*x, 1)
)
betainccinv = _row(
    "betainccinv", 3, "The inverse of `betaincc` in `x3`.", "betaincinv", lambda *x: (*x, 0)
)

stdtr = _row(
    "stdtr",
    2,
    "The lower tail of t with `x1` degrees of freedom.",
    "pt",
    lambda df, t: (t, df, 1, 0),
)
stdtrit = _row("stdtrit", 2, "The inverse of `stdtr` in `x2`.", "stdtrit")
chdtr = _row(
    "chdtr",
    2,
    "The lower tail of chi-squared with `x1` degrees of freedom.",
    "gammainc",
    lambda v, x: (v / 2, x / 2, 1),
)
chdtrc = _row("chdtrc", 2, "`1 - chdtr(x1, x2)`.", "gammainc", lambda v, x: (v / 2, x / 2, 0))
chdtri = _row("chdtri", 2, "The inverse of `chdtrc` in `x2`.")
fdtr = _row("fdtr", 3, "The lower tail of the F distribution at `x3`.", "fdtr", lambda *x: (*x, 1))
fdtrc = _row("fdtrc", 3, "`1 - fdtr(x1, x2, x3)`.", "fdtr", lambda *x: (*x, 0))
fdtri = _row("fdtri", 3, "The inverse of `fdtr` in `x3`.", "qf", lambda m, n, p: (p, m, n, 1, 0))
pdtr = _row(
    "pdtr",
    2,
    "The chance of at most `x1` events when the mean is `x2`.",
    "pdtr",
    lambda *x: (*x, 1),
)
pdtrc = _row("pdtrc", 2, "`1 - pdtr(x1, x2)`.", "pdtr", lambda *x: (*x, 0))
bdtr = _row(
    "bdtr", 3, "The chance of at most `x1` successes in `x2` trials.", "bdtr", lambda *x: (*x, 1)
)
bdtrc = _row("bdtrc", 3, "`1 - bdtr(x1, x2, x3)`.", "bdtr", lambda *x: (*x, 0))

expit = _row("expit", 1, "The logistic function, `1 / (1 + exp(-x))`.")
log_expit = _row("log_expit", 1, "The logarithm of `expit`.")
logit = _row("logit", 1, "The inverse of `expit`.")
xlogy = _row("xlogy", 2, "`x1 * log(x2)`, and 0 where `x1` is.")
xlog1py = _row("xlog1py", 2, "`x1 * log1p(x2)`, and 0 where `x1` is.")
entr = _row("entr", 1, "`-x * log(x)`.")
rel_entr = _row("rel_entr", 2, "`x1 * log(x1 / x2)`.")
kl_div = _row("kl_div", 2, "`x1 * log(x1 / x2) - x1 + x2`.")
huber = _row("huber", 2, "Huber's loss, which turns linear where `abs(x2)` passes `x1`.")
pseudo_huber = _row("pseudo_huber", 2, "A smooth form of `huber`.")
boxcox = _row("boxcox", 2, "`(x1**x2 - 1) / x2`.")
boxcox1p = _row("boxcox1p", 2, "`boxcox(1 + x1, x2)`.")
inv_boxcox = _row("inv_boxcox", 2, "The inverse of `boxcox` in `x1`.")
inv_boxcox1p = _row("inv_boxcox1p", 2, "The inverse of `boxcox1p` in `x1`.")
exprel = _row("exprel", 1, "`(exp(x) - 1) / x`.")
exp10 = _row("exp10", 1, "`10**x`.")
expi = _row("expi", 1, "The exponential integral Ei.")
exp1 = _row("exp1", 1, "The exponential integral E1.")

jv = jn = _row("jv", 2, "Bessel's J of order `x1`.", "bessel", lambda v, x: (v, x, 0))
yv = yn = _row("yv", 2, "Bessel's Y of order `x1`.", "bessel", lambda v, x: (v, x, 1))
iv = _row(
    "iv", 2, "The modified Bessel function I of order `x1`.", "bessel_i", lambda v, x: (v, x, 0)
)
ive = _row("ive", 2, "`iv(x1, x2) * exp(-abs(x2))`.", "bessel_i", lambda v, x: (v, x, 1))
kv = kn = _row(
    "kv", 2, "The modified Bessel function K of order `x1`.", "bessel_k", lambda v, x: (v, x, 0)
)
kve = _row("kve", 2, "`kv(x1, x2) * exp(x2)`.", "bessel_k", lambda v, x: (v, x, 1))
j0 = _row("j0", 1, "`jv(0, x)`.")
j1 = _row("j1", 1, "`jv(1, x)`.")
y0 = _row("y0", 1, "`yv(0, x)`.")
y1 = _row("y1", 1, "`yv(1, x)`.")
i0 = _row("i0", 1, "`iv(0, x)`.")
i1 = _row("i1", 1, "`iv(1, x)`.")
i0e = _row("i0e", 1, "`ive(0, x)`.")
i1e = _row("i1e", 1, "`ive(1, x)`.")
k0 = _row("k0", 1, "`kv(0, x)`.")
k1 = _row("k1", 1, "`kv(1, x)`.")
k0e = _row("k0e", 1, "`kve(0, x)`.")
k1e = _row("k1e", 1, "`kve(1, x)`.")

# SciPy's `zeta` and `polygamma` call ufuncs of these names.
_riemann_zeta = _row("_riemann_zeta", 1, "Riemann's zeta function.", "riemann_zeta")
_zeta = _row("_zeta", 2, "Hurwitz's zeta function.", "hurwitz_zeta")


def zeta(x: Data, q: Data | None = None, out: Array | None = None) -> Array:
    """Riemann's zeta function, or with `q` Hurwitz's."""
    return _riemann_zeta(x, out=out) if q is None else _zeta(x, q, out=out)


def polygamma(n: Data, x: Data) -> Array:
    """The derivative of order `n` of `digamma`."""
    if type(n) is int and n == 0:
        return psi(x)
    order, point = operands_of((n, x))
    return where(order == 0, psi(point), _core.elementwise("polygamma", [order, point]))


def multigammaln(a: Data, d: int) -> Array:
    """The logarithm of the multivariate gamma function in `d` dimensions."""
    x, d = _reals(a), operator.index(d)
    if (x <= (d - 1) / 2).any():
        raise ValueError(f"multigammaln: a must be above (d - 1) / 2, which is {(d - 1) / 2}")
    halves = asarray(np.arange(d) / 2, x.dtype, device=x.device)
    return gammaln(x[..., None] - halves).sum(axis=-1) + d * (d - 1) / 4 * math.log(math.pi)


def _exact(name: str, *values: Any) -> list[int]:
    if any(np.ndim(each) > 0 for each in values):
        raise TypeError(
            f"{name}: exact=True takes single integers, since no device type holds every result"
        )
    return [operator.index(each) for each in values]


def factorial(n: Data, exact: bool = False) -> Any:
    """`gamma(n + 1)`, and 0 below 0. With `exact`, a Python integer for a single one."""
    if exact:
        (count,) = _exact("factorial", n)
        return math.factorial(count) if count >= 0 else 0
    return _core.elementwise("factorial", [_reals(n)])


def comb(N: Data, k: Data, *, exact: bool = False, repetition: bool = False) -> Any:
    """The ways to choose `k` of `N` things. With `exact`, a Python integer for single ones."""
    if exact:
        count, chosen = _exact("comb", N, k)
        if chosen <= 0 or count < 0:
            return int(chosen == 0 and count >= 0)
        return math.comb(count + repetition * (chosen - 1), chosen)
    n, r = arrays_of(N, k)
    top = 1.0 * n + r - 1 if repetition else n
    ways = where((r <= top) & (top >= 0) & (r >= 0), binom(top, r), 0.0)
    return where((r == 0) & (n >= 0), 1.0, ways) if repetition else ways


def perm(N: Data, k: Data, exact: bool = False) -> Any:
    """The ways to arrange `k` of `N` things. With `exact`, a Python integer for single ones."""
    if exact:
        counts = _exact("perm", N, k)
        return math.perm(*counts) if min(counts) >= 0 else 0
    n, r = arrays_of(N, k)
    return where((r <= n) & (n >= 0) & (r >= 0), poch(1.0 * n - r + 1, r), 0.0)


def softplus(x: Data, **options: Any) -> Array:
    """`log(1 + exp(x))`, without overflow."""
    return logaddexp(0, asarray(x), **options)


def _reals(x: Data) -> Array:
    values = asarray(x)
    return values if values.dtype.kind in "fc" else values * 1.0


def _finite_maximum(x: Array, axis: AxisLike) -> Array:
    largest = x.real.max(axis=axis, keepdims=True)
    return where(isfinite(largest), largest, 0)


def softmax(x: Data, axis: AxisLike = None) -> Array:
    """`exp(x)`, scaled to sum to 1 along some axes."""
    values = _reals(x)
    weights = exp(values - values.max(axis=axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)


def log_softmax(x: Data, axis: AxisLike = None) -> Array:
    """The logarithm of `softmax`, which does not underflow."""
    values = _reals(x)
    shifted = values - _finite_maximum(values, axis)
    return shifted - log(exp(shifted).sum(axis=axis, keepdims=True))


def logsumexp(
    a: Data,
    axis: AxisLike = None,
    b: Data | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Any:
    """`log(sum(b * exp(a)))` without overflow, or that of the sum's size, and its sign."""
    values, *weights = map(_reals, arrays_of(a) if b is None else arrays_of(a, b))
    if weights:
        values = where(weights[0] == 0, -math.inf, values)
    shift = _finite_maximum(values, axis) if values.size else values.sum(axis=axis, keepdims=True)
    terms = exp(values - shift) * weights[0] if weights else exp(values - shift)
    total = terms.sum(axis=axis, keepdims=keepdims)
    result = as_result(log(abs(total) if return_sign else total) + shift.reshape(total.shape))
    return (result, sign(total)) if return_sign else result
