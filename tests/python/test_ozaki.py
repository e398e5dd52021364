"""Products by int8 units, against exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from support import INTEGERS, needs_doubles, sweep

import gpula

ROUNDING = Fraction(1, 2**53)
SEEDS = sweep([0], range(8))
on_a_card = pytest.mark.skipif(
    "NVIDIA" not in gpula.current_device().vendor, reason="needs an NVIDIA GPU"
)


@pytest.fixture(autouse=True)
def force_the_tier(monkeypatch):
    monkeypatch.setenv("GPULA_GEMM", "ozaki")


def product(a, b):
    return (gpula.asarray(a) @ gpula.asarray(b)).to_numpy()


def whole_numbers(x):
    """Python's integers, and the power of two that they were multiplied by."""
    ratios = [value.as_integer_ratio() for value in x.ravel().tolist()]
    scale = max(below for _, below in ratios)
    values = np.array([above * (scale // below) for above, below in ratios], object)
    return values.reshape(x.shape), scale


def exact_sums(a, b):
    """A B and |A| |B| as fractions."""
    (left, of_left), (right, of_right) = whole_numbers(a), whole_numbers(b)
    unit = Fraction(1, of_left * of_right)
    return (left @ right) * unit, (abs(left) @ abs(right)) * unit


def rounded_once(a, b):
    return exact_sums(a, b)[0].astype(float)


def assert_within_bound(found, a, b, roundings=None):
    """A native product may err by a rounding for each term that is not zero, and by underflow."""
    sums, magnitudes = exact_sums(a, b)
    terms = (a != 0).astype(int) @ (b != 0).astype(int)
    allowed = (terms if roundings is None else np.minimum(terms, roundings)).astype(object)
    errors = abs(np.vectorize(Fraction, otypes=[object])(found) - sums)
    assert (errors <= allowed * (magnitudes * ROUNDING + Fraction(1, 2**1074))).all()


def spread(rng, shape, decades):
    return 10.0 ** rng.uniform(-decades, decades, shape)


def with_units(a, b, units):
    return a * units, b / units[:, None]


def decaying(x, rate):
    i, j = np.indices(x.shape)
    return x * np.exp(-rate * abs(i - j))


def with_outliers(rng, x):
    return np.where(rng.random(x.shape) < 0.002, 1e12 * x, x)


# The int8 products serve these whole, and so must meet the tier's own, tighter bound.
SERVED = {
    "normal": lambda rng, a, b: (a, b),
    "positive": lambda rng, a, b: (abs(a), abs(b)),
    "far from the origin": lambda rng, a, b: (a + 1e6, b - 1e6),
    "graded lines": lambda rng, a, b: (a * spread(rng, (len(a), 1), 99), b * spread(rng, 37, 99)),
    "unlike units": lambda rng, a, b: with_units(a, b, spread(rng, len(b), 12)),
    "one large column": lambda rng, a, b: (a * ([1e9] + [1] * 199), (b.T * ([1e9] + [1] * 199)).T),
    "indicators": lambda rng, a, b: (1.0 * (a > 0), b),
    "large diagonal": lambda rng, a, b: (a + 1e4 * np.eye(*a.shape), b),
    "subnormal operand": lambda rng, a, b: (a * 1e-310, b * 1e100),
    "subnormal result": lambda rng, a, b: (a * 1e-160, b * 1e-160),
}
AWKWARD = {
    "wide": lambda rng, a, b: (a * spread(rng, a.shape, 3), b * spread(rng, b.shape, 3)),
    "wider": lambda rng, a, b: (a * spread(rng, a.shape, 30), b * spread(rng, b.shape, 30)),
    "graded depths": lambda rng, a, b: (a * spread(rng, len(b), 10), b),
    "triangular": lambda rng, a, b: (np.tril(a), np.tril(b)),
    "opposite triangles": lambda rng, a, b: (np.tril(a), np.triu(b)),
    "decaying": lambda rng, a, b: (decaying(a, 3), decaying(b, 3)),
    "sparse": lambda rng, a, b: (a * (rng.random(a.shape) < 0.05), b * (rng.random(b.shape) < 0.1)),
    "outliers": lambda rng, a, b: (with_outliers(rng, a), with_outliers(rng, b)),
    "large meets zero": lambda rng, a, b: (a * ([1e40] + [1] * 199), (b.T * ([0] + [1] * 199)).T),
    "huge and tiny": lambda rng, a, b: (a * 1e300, b * 1e-300),
    "zeros": lambda rng, a, b: (a * (a[:, :1] > 0), b * (b[:1] > 0)),
}


def operands(kind, seed):
    rng = np.random.default_rng(seed)
    return (SERVED | AWKWARD)[kind](rng, rng.normal(size=(41, 200)), rng.normal(size=(200, 37)))


@needs_doubles
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", SERVED | AWKWARD)
def test_each_entry_is_as_accurate_as_a_native_one(kind, seed):
    a, b = operands(kind, seed)
    roundings = math.isqrt(len(b)) + 2 if kind in SERVED else None
    assert_within_bound(product(a, b), a, b, roundings)


@needs_doubles
@pytest.mark.parametrize("seed", sweep(range(6), range(300)))
def test_mixed_difficulties(seed):
    rng = np.random.default_rng(seed)
    m, k, n = rng.integers(2, [70, 120, 70])

    def operand(rows, columns):
        x = rng.normal(size=(rows, columns))
        changes = [
            abs,
            np.tril,
            np.triu,
            lambda x: np.rint(8 * x),
            lambda x: x * spread(rng, x.shape, rng.uniform(0, 4)),
            lambda x: x * spread(rng, columns, rng.uniform(0, 9)),
            lambda x: x * spread(rng, (rows, 1), rng.uniform(0, 9)),
            lambda x: x * (rng.random(x.shape) < rng.random()),
            lambda x: x + 10.0 ** rng.integers(9),
            lambda x: x * 10.0 ** rng.integers(-100, 30),
        ]
        for which in rng.choice(len(changes), 3, replace=False):
            x = changes[which](x)
        return x

    a, b = operand(m, k), operand(k, n)
    assert_within_bound(product(a, b), a, b)


@needs_doubles
@pytest.mark.parametrize("kind", SERVED)
def test_terms_that_cancel_leave_nothing(kind):
    """A native kernel leaves its roundings, so this also shows that the tier served."""
    a, b = operands(kind, 0)
    order = np.random.default_rng(0).permutation(2 * len(b))
    assert not product(np.hstack([a, a])[:, order], np.vstack([b, -b])[order]).any()


@needs_doubles
@pytest.mark.parametrize("bits", [1, 7, 8, 13, 22, 31, 40, 47, 53])
def test_whole_numbers_are_rounded_once(bits):
    rng = np.random.default_rng(bits)
    a, b = (rng.integers(-(2**bits), 2**bits, shape) * 1.0 for shape in [(35, 70), (70, 33)])
    # Parallel lines reach the largest sums that the moduli must hold.
    a[0], b[:, 0], b[:, 1] = 2**bits - 1, 2**bits - 1, 1 - 2**bits
    for scale in (1, 2.0**-560):
        np.testing.assert_array_equal(
            product(a * scale, b * scale), rounded_once(a * scale, b * scale)
        )


@needs_doubles
def test_single_terms_are_exact():
    rng = np.random.default_rng(0)
    for a in (rng.normal(size=(90, 90)), 1 + rng.random((90, 90)), spread(rng, (90, 90), 20)):
        order, factors = rng.permutation(90), rng.normal(size=90)
        np.testing.assert_array_equal(product(np.eye(90)[order], a), a[order])
        np.testing.assert_array_equal(product(a, np.diag(factors)), a * factors)


@needs_doubles
@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("special", [np.nan, np.inf, -np.inf, 1e308])
def test_special_values_meet_native_arithmetic(special, whole):
    a, b = np.random.default_rng(0).normal(size=(2, 200, 200))
    a, b = (np.rint(a), np.rint(b)) if whole else (a, b)
    a[3, 5], b[5, :9], b[150, 199] = special, 0, special
    with np.errstate(all="ignore"):
        expected = np.einsum("ik,kj->ij", a, b)
    np.testing.assert_allclose(product(a, b), expected, rtol=1e-12, atol=1e-12)


@needs_doubles
@pytest.mark.parametrize(
    "shape", [(2, 1, 2), (2, 3, 2), (65, 129, 63), (300, 70, 197), (3, 9000, 5)]
)
def test_shapes_layouts_and_views(shape):
    m, k, n = shape
    rng = np.random.default_rng(0)
    a, b = rng.integers(-(2**19), 2**19, (m + 1, 2 * k)), rng.integers(-(2**19), 2**19, (k, n + 3))
    for order in "CF":
        x, y = (gpula.asarray(np.asarray(z, float, order=order)) for z in (a, b))
        assert (x[1:, :k] @ y[:, 3:]).tolist() == (a[1:, :k] @ b[:, 3:]).tolist()
        assert (x[::-1, ::2] @ y).tolist() == (a[::-1, ::2] @ b).tolist()
        assert (y.T @ y).tolist() == (b.T @ b).tolist()


@needs_doubles
def test_a_sum_too_long_for_int32():
    x = np.full((2, 300_000), -128.0)
    x[1, ::3] = 127
    assert product(x, x.T).tolist() == (x @ x.T).tolist()


@needs_doubles
def test_a_gram_matrix_is_symmetric():
    a = np.random.default_rng(0).normal(size=(70, 60))
    a[40, 7] = 1e200
    a[40] *= 1e-100
    x = gpula.asarray(a)
    found = (x @ x.T).to_numpy()
    np.testing.assert_array_equal(found, found.T)
    assert_within_bound(found, a, a.T)


@needs_doubles
def test_complex_products():
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(*shape, 2)) @ [1, 1j] for shape in [(20, 90), (90, 23)])
    found = product(a, b)
    left = np.hstack([a.real, a.imag])
    assert_within_bound(found.real, left, np.vstack([b.real, -b.imag]), 16)
    assert_within_bound(found.imag, left, np.vstack([b.imag, b.real]), 16)
    assert not product(np.hstack([a, a]), np.vstack([b, -b])).any()
    assert gpula.product_tier("complex128") == gpula.product_tier("float64") == "ozaki"


@needs_doubles
@pytest.mark.parametrize("room", [400_000, 3_000_000])
def test_a_memory_limit_changes_no_bit(room):
    rng = np.random.default_rng(0)
    a, b = gpula.asarray(rng.normal(size=(200, 700))), gpula.asarray(rng.normal(size=(700, 150)))
    expected = (a @ b).to_numpy(), (a @ a.T).to_numpy()
    before = gpula.memory_limit()
    gpula.set_memory_limit(gpula.stats()["bytes_in_use"] + 2 * room + 400_000)
    try:
        np.testing.assert_array_equal((a @ b).to_numpy(), expected[0])
        np.testing.assert_array_equal((a @ a.T).to_numpy(), expected[1])
    finally:
        gpula.set_memory_limit(before)


@pytest.mark.parametrize("dtype", sweep(["int8", "bool", "int32"], ["bool", *INTEGERS]))
def test_integers_wrap_as_numpys_do(dtype):
    rng = np.random.default_rng(0)
    for bits in (1, 7, 8, 20, 63):
        a, b = (rng.integers(-(2**bits), 2**bits, shape) for shape in [(67, 300), (300, 45)])
        a, b = (x % 20 == 0 if dtype == "bool" else x.astype(dtype) for x in (a, b))
        np.testing.assert_array_equal(product(a, b), a @ b, strict=True)
        x = gpula.asarray(a)
        np.testing.assert_array_equal((x.T[::-2] @ x).to_numpy(), a.T[::-2] @ a, strict=True)
        np.testing.assert_array_equal((x @ x.T).to_numpy(), a @ a.T, strict=True)


def test_stacks_of_integers_broadcast():
    rng = np.random.default_rng(0)
    a, b = (rng.integers(-99, 99, shape, np.int32) for shape in [(2, 1, 9, 70), (3, 70, 5)])
    np.testing.assert_array_equal(product(a, b), a @ b, strict=True)
    np.testing.assert_array_equal(product(a, b.astype("int8")), a @ b, strict=True)


ROUTINES = {
    "cholesky": lambda xp, a: xp.linalg.cholesky(a),
    "inv": lambda xp, a: xp.linalg.inv(a),
    "qr": lambda xp, a: abs(xp.linalg.qr(a)[0]),
    "eigh": lambda xp, a: abs(xp.linalg.eigh(a)[1]),
    "cov": lambda xp, a: xp.cov(a),
}


@needs_doubles
@pytest.mark.parametrize(
    ("name", "n"), sweep([("cholesky", 290), ("qr", 290)], [(name, 1331) for name in ROUTINES])
)
def test_factorisations_update_through_it(name, n, monkeypatch):
    rng = np.random.default_rng(0)
    q = np.linalg.qr(rng.normal(size=(n, n)))[0]
    a = q * np.linspace(1, 2, n) @ q.T
    found = ROUTINES[name](gpula, gpula.asarray(a)).to_numpy()
    np.testing.assert_allclose(found, ROUTINES[name](np, a), rtol=0, atol=1e-11)
    monkeypatch.setenv("GPULA_GEMM", "portable")
    assert (found != ROUTINES[name](gpula, gpula.asarray(a)).to_numpy()).any()


@on_a_card
@pytest.mark.parametrize("dtype", ["float64", "float32", "int32", "int8"])
def test_large_products_of_small_integers_by_default(dtype, monkeypatch):
    monkeypatch.delenv("GPULA_GEMM")
    x = np.random.default_rng(0).integers(0, 3, (4099, 20_001), np.int8)
    expected = (x[::500] @ x.T.astype("float32")).astype(int).astype(dtype)
    on_device = gpula.astype(gpula.asarray(x), dtype)
    np.testing.assert_array_equal((on_device @ on_device.T)[::500].to_numpy(), expected)
    if dtype.startswith("float"):
        # No sample finds this.
        on_device[500, 7] = np.nan
        expected[1], expected[:, 500] = np.nan, np.nan
        np.testing.assert_array_equal((on_device @ on_device.T)[::500].to_numpy(), expected)


def test_an_unknown_unit_is_refused(monkeypatch):
    monkeypatch.setenv("GPULA_INT8", "abacus")
    with pytest.raises(ValueError, match=r"GPULA_INT8.*abacus.*portable"):
        product(np.ones((2, 2), "int8"), np.ones((2, 2), "int8"))
