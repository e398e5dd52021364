import itertools
from fractions import Fraction

import numpy as np
import pytest
from support import DTYPES, REAL, REALS, assert_matches, check, needs_doubles, sample, sweep

import gpula

UNARY = """abs acos acosh asin asinh atan atanh bitwise_invert cbrt ceil conj cos cosh exp exp2
    expm1 floor imag isfinite isinf isnan log log10 log1p log2 logical_not negative positive real
    reciprocal round sign signbit sin sinh sqrt square tan tanh trunc""".split()  # noqa: SIM905
BINARY = """add atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor
    copysign divide equal floor_divide fmax fmin fmod greater greater_equal hypot less less_equal
    logaddexp logical_and logical_or logical_xor maximum minimum multiply nextafter not_equal pow
    remainder subtract""".split()  # noqa: SIM905


def awkward_values(dtype):
    kind = np.dtype(dtype).kind
    if kind == "b":
        return np.array([False, True])
    if kind in "iu":
        limits = np.iinfo(dtype)
        return np.array([limits.min, -7, -1, 0, 1, 2, 3, 70], "i8").astype(dtype)
    if kind == "c":
        parts = [-3, -0.5, 0.25, 2.5]
        return np.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)
    huge = float(np.finfo(dtype).max) ** 0.9
    values = [0, 0.1, 0.5, 1, 1.5, 2.5, 3, 30, huge, 1 / huge, np.inf]
    return np.array([*values, *(-value for value in values), np.nan], dtype)


def compare_with_numpy(name, *operands):
    try:
        with np.errstate(all="ignore"):
            expected = getattr(np, name)(*operands)
    except TypeError:
        with pytest.raises(TypeError, match=name):
            getattr(gpula, name)(*operands)
        return
    if expected.dtype == np.float16:
        with np.errstate(all="ignore"):
            expected = getattr(np, name)(*(x.astype("float32") for x in operands))
    rtol = 16 * np.finfo(expected.dtype).eps if expected.dtype.kind in "fc" else 0
    assert_matches(getattr(gpula, name)(*operands), expected, rtol=rtol)


@pytest.mark.parametrize("dtype", sweep(["float64"], DTYPES[1:]))
@pytest.mark.parametrize("name", UNARY)
def test_unary(name, dtype):
    values = awkward_values(dtype)
    if name == "reciprocal" and values.dtype.kind in "iu":
        values = values[values != 0]
    compare_with_numpy(name, values)


@pytest.mark.parametrize("dtype", sweep(["float64"], DTYPES[1:]))
@pytest.mark.parametrize("name", BINARY)
def test_binary(name, dtype):
    a, b = (x.ravel() for x in np.meshgrid(awkward_values(dtype), awkward_values(dtype)))
    if a.dtype.kind == "c" and name.startswith(("less", "greater", "max", "min", "fmax", "fmin")):
        with pytest.raises(TypeError, match="not defined for complex"):
            getattr(gpula, name)(a, b)
        return
    if name == "floor_divide" and a.dtype.kind == "f":
        infinite = np.isinf(a) | np.isinf(b)
        with np.errstate(all="ignore"):  # Here the standard differs from NumPy.
            assert_matches(gpula.floor_divide(a[infinite], b[infinite]), np.floor(a / b)[infinite])
        a, b = a[~infinite], b[~infinite]
    compare_with_numpy(name, a, abs(b // 2) if name == "pow" and a.dtype.kind == "i" else b)


@pytest.mark.parametrize("dtype", REALS)
def test_small_whole_powers_are_rounded_once(dtype):
    rng, limits = np.random.default_rng(0), np.finfo(dtype)
    usual = (rng.standard_normal(200) * np.exp2(rng.integers(-3, 4, 200))).astype(dtype)
    scales = np.exp2(np.linspace(limits.minexp, limits.maxexp - 1, 400)).astype(dtype)
    extreme = np.concatenate([scales, -scales, [0, -0.0, np.inf, -np.inf, np.nan]], dtype=dtype)
    for n in [*range(-8, 0), 1, 3, 4, 5, 8]:
        exact = [float(Fraction(float(each)) ** n) for each in usual]
        np.testing.assert_array_equal(gpula.asarray(usual) ** n, np.array(exact, dtype))
        with np.errstate(all="ignore"):
            expected = extreme**n
        found = (gpula.asarray(extreme) ** n).to_numpy()
        np.testing.assert_allclose(found, expected, rtol=16 * limits.eps, atol=limits.tiny)
        assert (np.signbit(found) == np.signbit(expected))[:-1].all()


def test_integer_and_complex_arithmetic():
    a, b = (x.ravel() for x in np.meshgrid(awkward_values("int8"), awkward_values("int8")))
    check(lambda xp, a, b: (a // b + a % b) * (a << 2) ^ (b >> 1) - abs(a), a, b)
    z = awkward_values("complex128")
    check(lambda xp, z: xp.sqrt(z) / xp.exp(z) + xp.log(z) * xp.tanh(z) ** z, z, rtol=1e-14)


@pytest.mark.parametrize(("first", "second"), list(itertools.product(DTYPES, DTYPES)))
@needs_doubles
def test_promotion(first, second):
    result = gpula.empty(0, first) * gpula.empty(0, second)
    assert result.dtype == np.result_type(first, second)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("number", [True, 2, 0.5, 1j, np.float64(2), np.int16(2)])
@needs_doubles
def test_numbers_adapt_as_in_numpy(dtype, number):
    assert (number * gpula.empty(0, dtype)).dtype == (number * np.empty(0, dtype)).dtype


def test_integers_out_of_range():
    small = gpula.ones(3, "uint8")
    with pytest.raises(OverflowError, match="300"):
        small + 300
    assert (small < 300).tolist() == [True] * 3
    assert (gpula.ones(1) * 2**100).item() == 2.0**100


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, x: x + x[0],
        lambda xp, x: x[:, :1] * x[:1],
        lambda xp, x: x[:67, :67] - x[:67, :67].T,
        lambda xp, x: x[::-1, ::2] + x[:, 1::2],
        lambda xp, x: x.T.copy(),
        lambda xp, x: xp.permute_dims(x.reshape(67, 10, 13), (2, 0, 1)).copy() + 1,
        lambda xp, x: xp.where(x > 0, x, 0.5),
        lambda xp, x: xp.clip(x, -2, x[0]),
        lambda xp, x: xp.round(x / 7, 2),
        lambda xp, x: xp.isclose(x, x[::-1], atol=2),
        lambda xp, x: xp.nan_to_num(x / x[::-1]),
    ],
)
def test_broadcasts_and_strides(function):
    check(function, sample((67, 130)))


def test_a_chain_is_one_launch():
    hosts = np.random.default_rng(0).standard_normal((2, 1001))
    x, y = map(gpula.asarray, hosts)
    before = gpula.stats()["kernels_launched"]
    result = gpula.exp(-((x - y) ** 2) / 2) * x + 1
    assert_matches(result, np.exp(-((hosts[0] - hosts[1]) ** 2) / 2) * hosts[0] + 1, atol=1e-15)
    assert gpula.stats()["kernels_launched"] == before + 1


@needs_doubles
def test_a_long_loop_neither_recompiles_nor_grows():
    x, expected = gpula.zeros(100), 0.0
    for step in range(10_000):
        x, expected = x * 0.5 + step, expected * 0.5 + step
        if step == 1000:
            early = gpula.stats()
    assert gpula.stats()["kernels_compiled"] == early["kernels_compiled"]
    assert gpula.stats()["bytes_in_use"] <= early["bytes_in_use"]
    assert x.tolist() == [expected] * 100


def test_a_later_write_cannot_change_a_result():
    x = gpula.arange(5.0)
    y = x + 1
    x[:] = 100
    assert y.tolist() == [1, 2, 3, 4, 5]


def test_in_place_operators_on_overlapping_views():
    def program(xp, x):
        x[1:] += x[:-1]
        x -= x.T
        x[::-1] *= x
        return x

    check(program, sample((40, 40)))


def test_in_place_operators_keep_type_and_shape():
    x = gpula.ones(3, "int32")
    with pytest.raises(TypeError, match=rf"{REAL}.*int32"):
        x += 0.5
    with pytest.raises(ValueError, match=r"\(1, 3\)"):
        x += gpula.ones((1, 3), "int32")
    with pytest.raises(ValueError, match="read-only"):
        gpula.broadcast_to(x, (2, 3))[...] = 0
