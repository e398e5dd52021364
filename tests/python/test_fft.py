import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REAL, assert_matches, check, sample, sweep, usable

import gpula

# The portable kernels must not hide a plan that fails.
pytestmark = pytest.mark.filterwarnings("error:VkFFT")

COMPLEX = usable("complex128")
EVERYTHING = bool(os.environ.get("GPULA_TEST_ALL"))
NORMS = [None, "backward", "ortho", "forward"]


def noise(shape, dtype=COMPLEX, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.standard_normal(shape)
    return (values + 1j * rng.standard_normal(shape) if "complex" in dtype else values).astype(
        dtype
    )


def agree(name, host, *args, **options):
    """To a few roundings of the largest term."""
    expected = getattr(np.fft, name)(host, *args, **options)
    on_device = gpula.asarray(host)
    actual = getattr(gpula.fft, name)(on_device, *args, **options)
    assert_matches(
        actual, expected, atol=40 * np.finfo(expected.dtype).eps * np.abs(expected).max()
    )
    assert_matches(on_device, host)


@pytest.mark.parametrize("dtype", sweep([COMPLEX], ["complex64", "complex128"]))
@pytest.mark.parametrize(
    "n",
    sweep(
        [1, 2, 3, 16, 17, 48, 96, 225, 251, 4096],
        [*range(1, 34), 251, 1000, 1001, 4096, 8191, 100_003, 2**20],
    ),
)
def test_any_length(n, dtype):
    z = noise((3, n), dtype)
    agree("fft", z)
    agree("ifft", z)
    agree("rfft", z.real)
    agree("irfft", z[:, : n // 2 + 1], n)


@given(st.data())
def test_any_axis_length_norm_and_layout(data):
    shape = data.draw(st.lists(st.sampled_from([1, 2, 3, 6]), min_size=1, max_size=3))
    name = data.draw(st.sampled_from(["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]))
    host = noise(shape, REAL if name in ("rfft", "ihfft") else COMPLEX)
    host = host.transpose(data.draw(st.permutations(range(len(shape)))))
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    n = data.draw(st.sampled_from([1, 2, 3, 6, 16]))
    agree(name, host, n, axis, data.draw(st.sampled_from(NORMS)))


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
def test_several_axes(name):
    host = noise((3, 16, 6), REAL if name == "rfftn" else COMPLEX)
    agree(name, host)
    agree(name.replace("n", "2"), np.asfortranarray(host), norm="ortho")
    agree(name, host, s=(6, 3), axes=(2, 0), norm="forward")
    agree(name, host, s=(-1, 2), axes=(1, 0))
    agree(name, host, s=(3, 16, 6), axes=(0, 0, 1))


def test_views_pending_results_and_other_types():
    def transforms(xp, x):
        views = [x[1], x[::-1, 1], x[2, ::2], 2 * x[0] + 1, xp.broadcast_to(x[0, 0], (3,))]
        return xp.concatenate([xp.fft.fft(view) for view in views])

    check(transforms, noise((3, 6), REAL), atol=1e-14)
    check(lambda xp, x: xp.fft.fft(x), sample(6, "int32"), atol=1e-13)
    check(lambda xp, x: xp.fft.irfft(x), sample(4, "bool"), atol=1e-13)
    agree("fft", noise(16, "float32"))


def test_the_result_is_a_new_array():
    z = gpula.asarray(noise((2, 1)))
    for result in (gpula.fft.fft(z), gpula.fft.fftn(z, axes=()), gpula.fft.fftshift(z, ())):
        result[...] = 0
    assert_matches(z, noise((2, 1)))


def test_lines_do_not_share_nans_or_rounding_errors():
    host = noise((4, 16), REAL) * np.array([[1e30], [1e-30], [np.nan], [1]], REAL)
    found = gpula.fft.rfft(gpula.asarray(host))
    np.testing.assert_allclose(found.to_numpy(), np.fft.rfft(host), rtol=1e-4)
    np.testing.assert_allclose(gpula.fft.irfft(found).to_numpy(), host, rtol=1e-4)


def test_frequencies_and_shifts():
    for n in (1, 6, 7):
        check(lambda xp, n=n: xp.fft.fftfreq(n, 0.1))
        check(lambda xp, n=n: xp.fft.rfftfreq(n, d=3))
    assert gpula.fft.fftfreq(3, dtype=gpula.float32).dtype == np.float32
    for axes in (None, 1, (0, -1)):
        check(lambda xp, x, axes=axes: xp.fft.fftshift(x, axes), sample((3, 4)))
        check(lambda xp, x, axes=axes: xp.fft.ifftshift(x, axes=axes), sample((3, 4)))


def test_numpys_own_functions_stay_on_the_device():
    host = noise((3, 6))
    out = gpula.empty((3, 6), dtype=COMPLEX)
    assert np.fft.ifft2(gpula.asarray(host), out=out) is out
    assert_matches(np.fft.fftshift(out), np.fft.fftshift(np.fft.ifft2(host)), atol=1e-14)


@pytest.mark.may_be_empty
def test_empty_stacks_and_lines():
    check(lambda xp, x: xp.fft.rfft(x), np.ones((0, 6), REAL))
    check(lambda xp, x: xp.fft.fft(x, 3), np.ones((2, 0), REAL))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda x: gpula.fft.fft(x, 0),
            ValueError,
            r"fft: Invalid number of FFT data points \(0\)",
        ),
        (lambda x: gpula.fft.irfft(x[:1]), ValueError, "Invalid number of FFT data points"),
        (lambda x: gpula.fft.fft(x, 2.5), TypeError, "must be an integer"),
        (lambda x: gpula.fft.fft(x, 2**45), MemoryError, "does not fit"),
        (lambda x: gpula.fft.fft2(x), IndexError, "axis -2"),
        (lambda x: gpula.fft.fft(x[0]), IndexError, "axis -1"),
        (lambda x: gpula.fft.fftn(x, (2, 2), (0,)), ValueError, "different lengths"),
        (lambda x: gpula.fft.hfft(x, norm="unit"), ValueError, "Invalid norm value 'unit'"),
        (lambda x: gpula.fft.rfft(x * 1j), TypeError, "rfft takes real numbers"),
        (lambda x: gpula.fft.fft(x, out=x[:2]), ValueError, "wrong shape"),
        (lambda x: gpula.fft.fft(x, out=x), TypeError, "cannot be stored"),
        (lambda x: gpula.convolve(x, x[:0]), ValueError, "convolve takes vectors"),
        (lambda x: gpula.correlate(x, x[None]), ValueError, "correlate takes vectors"),
        (lambda x: gpula.convolve(x, x, "wrap"), ValueError, "mode must be"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(gpula.ones(4))


@pytest.mark.parametrize(
    "dtype",
    sweep(
        [REAL, COMPLEX, "int8"],
        [
            "bool",
            "int8",
            "uint16",
            "int32",
            "int64",
            "uint64",
            "float32",
            "float64",
            "complex64",
            "complex128",
        ],
    ),
)
def test_convolutions_of_whole_numbers_are_exact(dtype):
    for n, m in [(1, 1), (7, 4), (4, 7), (5, 8), (3, 3), (2100, 130), (1100, 1100), (3000, 3072)]:
        a, v = sample(n, dtype), sample(m, dtype, seed=1)
        for mode in ("full", "same", "valid"):
            check(lambda xp, a, v, mode=mode: xp.convolve(a, v, mode), a, v)
            check(lambda xp, a, v, mode=mode: xp.correlate(a[::-1], v, mode), a, v)


# Long enough to go through transforms on a CPU, or with GPULA_TEST_ALL on any device.
LONG = 70_000 if EVERYTHING else 3000


def test_long_convolutions_keep_small_terms():
    density = np.exp(-np.linspace(0, 60, LONG)).astype(REAL)
    check(lambda xp, a: xp.convolve(a, a)[:LONG], density, rtol=1e-10)
    a, v = noise(LONG, REAL), noise(LONG, REAL, seed=1)
    a[LONG // 2 :] = v[LONG // 2 :] = 0
    found = gpula.convolve(gpula.asarray(a), gpula.asarray(v))
    assert_matches(found / LONG, np.convolve(a, v) / LONG, atol=1e-15)
    assert not found[LONG:].any()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("n", [9, LONG])
def test_a_bad_value_spoils_only_its_own_terms(n, bad):
    a, v = np.ones(n, REAL), np.ones(n - 1, REAL)
    v[2] = bad
    check(lambda xp, a, v: xp.convolve(a, v), a, v)


def test_large_integers_are_not_rounded():
    a = np.random.default_rng(0).integers(-(2**40), 2**40, LONG)
    check(lambda xp, a: xp.convolve(a, a), a)


@pytest.mark.usefixtures("vkfft")
def test_vkfft_plans_that_need_tables_or_several_passes():
    for shape in sweep([(3, 16), (2**17,)], [(3, 16), (2**17,), (5, 1009), (20_011,), (7, 3000)]):
        agree("fft", noise(shape))
    agree("ifft", noise((16, 3)), axis=0)
