"""Sums, products and their running forms, against exact arithmetic."""

import math
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from machines import RUSTICL, RUSTICL_AS_GPU, needs_mesa
from support import REAL, REALS, assert_matches, sweep

import gpula

each_real = pytest.mark.parametrize("dtype", sweep([REAL], REALS))
# On both sides of a CPU's piece of 64 values and of a GPU's tile of 2048.
seeded = given(
    length=st.sampled_from([6, 63, 64, 65, 511, 512, 2047, 2048, 2049, 4097]),
    seed=st.integers(0, 99),
)


def with_spikes(rng, values, spikes):
    values[np.sort(rng.choice(len(values), len(spikes), replace=False))] = spikes
    return values


@each_real
@seeded
def test_sums_keep_small_terms_and_overflow_only_at_the_end(dtype, length, seed):
    rng, info = np.random.default_rng(seed), np.finfo(dtype)
    for unit, spike in [
        (1, 2.0 ** (info.nmant + 2)),
        (2.0 ** (info.maxexp - 20), 0.75 * 2.0 ** (info.maxexp - 1) * 2),
        (float(info.smallest_subnormal), 1),
    ]:
        x = with_spikes(rng, unit * rng.integers(1, 5, length), [spike, spike, -spike, -spike])
        exact = np.array(float(sum(map(Fraction, x.tolist()))), dtype)
        rows = gpula.asarray(np.stack([x, -x]), dtype)
        assert_matches(rows.sum(1), [exact, -exact])
        assert_matches(rows.T.copy().sum(0), [exact, -exact])
        assert_matches(rows[0].mean(), exact / np.array(length, dtype))


@each_real
@seeded
def test_running_sums_are_finite_where_numpys_are(dtype, length, seed):
    # No running sum overflows, but the sum of two neighbours often does.
    rng, top = np.random.default_rng(seed), 2.0 ** (np.finfo(dtype).maxexp - 3)
    levels = rng.integers(-7, 8, length)
    for i in range(length):
        before = levels[i - 1] if i else 0
        levels[i] = np.clip(levels[i], before - 7, before + 7)
    x = (np.diff(levels, prepend=0) * top).astype(dtype)
    assert_matches(gpula.asarray(x).cumsum(), (levels * top).astype(dtype))


@each_real
@seeded
def test_products_overflow_and_underflow_only_at_the_end(dtype, length, seed):
    rng = np.random.default_rng(seed)
    step = int(rng.choice([-1, 1])) * (np.finfo(dtype).maxexp - 9)
    x = with_spikes(rng, rng.choice([-1.0, 1.0], length), 1.5 * 2.0 ** np.repeat([step, -step], 3))
    largest = Fraction(float(np.finfo(dtype).max))
    exact = [
        float(each) if abs(each) <= largest else np.inf if each > 0 else -np.inf
        for each in accumulate(map(Fraction, x.tolist()), lambda a, b: a * b)
    ]
    assert_matches(gpula.asarray(x, dtype).cumprod(), np.array(exact, dtype))
    assert_matches(gpula.asarray(x, dtype).prod(), np.array(exact[-1], dtype))


@each_real
@seeded
def test_variances_far_from_the_origin_and_near_the_ends(dtype, length, seed):
    info = np.finfo(dtype)
    whole = np.random.default_rng(seed).integers(-9, 10, length)
    for origin, exponent in [
        (2**info.nmant >> 12, 0),
        (0, info.maxexp // 2 - 10),
        (0, info.minexp // 2),
    ]:
        x = gpula.asarray(np.ldexp(origin + whole, exponent), dtype)
        assert_matches(x.var(), np.ldexp(whole.var(), 2 * exponent).astype(dtype), rtol=1e-5)


@pytest.mark.parametrize("dtype", REALS)
@seeded
def test_norms_at_every_scale_and_of_mixed_scales(dtype, length, seed):
    info, rng = np.finfo(dtype), np.random.default_rng(seed)
    tops = np.arange(info.minexp - info.nmant + 4, info.maxexp - 8, info.maxexp // 64)
    falls = rng.integers(0, 3 + seed, (len(tops), length)) * (np.arange(length) // 40 % 2)
    host = np.ldexp(rng.uniform(-1, 1, falls.shape), tops[:, None] - falls).astype(dtype)
    expected = np.array([math.hypot(*row) for row in host.tolist()], dtype)
    x = gpula.asarray(host)
    for found in (gpula.linalg.norm(x, axis=1), gpula.linalg.norm(x.T.copy(), axis=0)):
        np.testing.assert_allclose(found, expected, rtol=4 * info.eps, atol=info.smallest_subnormal)
    host[:4] = [[0], [1], [info.max], [np.inf]]
    host[[1, 3], seed % length] = [np.inf, np.nan]
    found = gpula.linalg.norm(gpula.asarray(host[:4]), axis=1)
    np.testing.assert_array_equal(found, [0, np.inf, np.inf, np.nan])


NARROW = [("bool", "any"), ("int8", "sum")]
ALL_NARROW = [
    (dtype, name)
    for dtype in ("bool", "int8", "uint8", "int16", "uint16")
    for name in ("any", "all", "min", "max", "argmin", "argmax", "sum", "prod", "cumsum", "cumprod")
]


@needs_mesa
def test_narrow_types_on_mesa(machine):
    """Mesa 22.3 loses the bytes of some structs: see docs/troubleshooting.md."""
    machine.register(RUSTICL)
    code = f"""
        wrong = []
        for dtype, name in {sweep(NARROW, ALL_NARROW)}:
            rng = np.random.default_rng(0)
            shape = (4, 2100) if name.startswith("cum") else (40, 70)
            # A few elements decide each result. Odd factors keep a product from wrapping to 0.
            usual = name in ("all", "min", "argmin", "prod", "cumprod")
            is_zero = usual and (name == "all" or dtype == "bool")
            rare = 0 if is_zero else rng.integers(-100, 100, shape) | 1
            a = np.where(rng.random(shape) < 0.01, rare, 3 * usual).astype(dtype)
            options = {{"dtype": dtype}} if name[-3:] in ("sum", "rod") else {{}}
            found = getattr(gpula, name)(gpula.asarray(a), axis=1, **options).to_numpy()
            if not np.array_equal(found, getattr(np, name)(a, axis=1, **options)):
                wrong.append((dtype, name))
        assert not wrong, wrong
    """
    assert "self-check" not in machine.run(code, timeout=900, **RUSTICL_AS_GPU).stderr
