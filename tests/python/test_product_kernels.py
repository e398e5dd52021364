"""Every route to a product's kernels, on whole numbers, whose products are exact."""

import numpy as np
import pytest
from support import DTYPES, PRODUCTS_TAKE_MEMORY

import gpula

FLOATING = [dtype for dtype in DTYPES if np.dtype(dtype).kind in "fc"]
REALS = [dtype for dtype in FLOATING if np.dtype(dtype).kind == "f"]
ON_A_GPU = gpula.current_device().type == "gpu"
SHAPES = [
    (3, 5, 2), (4, 30_011, 4), (10, 20_000, 12), (31, 9001, 33), (5003, 50, 3), (3, 50, 5003),
    (50, 5003, 7), (7, 5004, 100), (1200, 3, 700), (700, 20, 1100), (100, 100, 100),
    (260, 132, 388), (4000, 64, 32), (32, 64, 4000),
]  # fmt: skip
LARGE = [(1537, 1031, 1409), (2048, 1024, 2048), (600, 40_000, 520)] if ON_A_GPU else []


def whole_numbers(shape, dtype, seed=0):
    parts = np.random.default_rng(seed).integers(-4, 5, (2, *shape), dtype=np.int8)
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def normal(shape, dtype, seed=0):
    parts = np.random.default_rng(seed).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def assert_same(found, expected):
    np.testing.assert_array_equal(np.asarray(found), np.asarray(expected), strict=True)


def stored(x):
    gpula.synchronize(x)
    return x


@pytest.mark.parametrize("dtype", FLOATING)
@pytest.mark.parametrize("orders", ["CC", "CF", "FC"])
def test_skinny_and_large_shapes(dtype, orders):
    for m, k, n in SHAPES + LARGE:
        a = np.asarray(whole_numbers((m, k), dtype, 1), order=orders[0])
        b = np.asarray(whole_numbers((k, n), dtype, 2), order=orders[1])
        assert_same(gpula.asarray(a) @ gpula.asarray(b), a @ b)


@pytest.mark.parametrize("dtype", FLOATING)
def test_stacks(dtype):
    for count, m, k, n in [(1001, 3, 3, 3), (50, 16, 16, 16), (7, 40, 700, 9), (3, 70, 33, 65)]:
        a, b = whole_numbers((count, m, k), dtype, 1), whole_numbers((count, k, n), dtype, 2)
        x, y = gpula.asarray(a), gpula.asarray(b)
        assert_same(x @ y, a @ b)
        assert_same(x @ y[0], a @ b[0])
        assert_same(x[0] @ y, a[0] @ b)
        assert_same(x[:, 1:] @ y[0], a[:, 1:] @ b[0])


@pytest.mark.parametrize("dtype", FLOATING)
def test_a_matrix_times_its_transpose_or_adjoint(dtype):
    for shape in [(9, 3), (20_011, 5), (3000, 40), (700, 300)] + [(2100, 1300)] * ON_A_GPU:
        host = whole_numbers(shape, dtype)
        x = gpula.asarray(host)
        assert_same(x.T @ x, host.T @ host)
        assert_same(x.conj().T @ x, host.conj().T @ host)
        assert_same(x.T @ x.conj(), host.T @ host.conj())
        assert_same(x.conj().T @ x.conj(), (host.T @ host).conj())
        x = gpula.asarray(normal(shape, dtype))
        gram = (x.T @ x).to_numpy()
        assert_same(gram, gram.T)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("order", "CF")
def test_weights_change_no_bit(dtype, order):
    for n, p in [(7, 3), (20_011, 4), (5000, 20), (1001, 131)] + [(3000, 1100)] * ON_A_GPU:
        x = gpula.asarray(np.asarray(normal((n, p), dtype), order=order))
        w = gpula.asarray(normal((n, 2), dtype, 1))[:, 1]
        z = stored(x * w[:, None])
        assert_same(x.T @ (x * w[:, None]), x.T @ z)
        assert_same((w * x.T) @ x, z.T @ x)
        pending = x * w[:, None]
        assert_same(pending.T @ pending, z.T @ z)
        assert_same((w * x.T) @ (x * w[:, None]), z.T @ z.copy())
        assert_same(pending, z)


@pytest.mark.parametrize("dtype", REALS)
def test_scalars_and_masks_are_weights_too(dtype):
    x, y = gpula.asarray(normal((30_000, 40), dtype)), gpula.asarray(normal((40, 24), dtype, 1))
    mask = stored(x[:, :1] > 0)
    for product in [
        lambda keep: keep(-0.3 * x) @ y,
        lambda keep: y.T @ keep(-x).T,
        lambda keep: x.T @ keep(x * mask),
    ]:
        expected = product(stored).to_numpy()
        assert_same(product(lambda pending: pending), expected)
        gpula.release_cached_memory()
        product(lambda pending: pending)
        if not PRODUCTS_TAKE_MEMORY:
            assert gpula.stats()["bytes_peak"] - gpula.stats()["bytes_in_use"] < x.nbytes


@pytest.mark.parametrize("dtype", REALS)
def test_each_matrix_of_a_stack_has_its_own_weights(dtype):
    for count, n, p in [(40, 9, 3), (5, 300, 20)]:
        host, weights = whole_numbers((count, n, p), dtype), whole_numbers((count, n, 1), dtype, 1)
        x, w = gpula.asarray(host), gpula.asarray(weights)
        assert_same(x.mT @ (x * w), host.mT @ (host * weights))
        assert_same(x[0].T @ (x[0] * w), host[0].T @ (host[0] * weights))
        assert_same(x.mT @ (x[0] * w[0]), host.mT @ (host[0] * weights[0]))


@pytest.mark.skipif(not ON_A_GPU, reason="takes too long on a CPU")
@pytest.mark.parametrize("odd", [np.inf, np.nan, 1e30, 1e-42])
def test_floats_that_cannot_be_split(odd):
    a, b = whole_numbers((1500, 1100), "float32", 1), whole_numbers((1100, 1400), "float32", 2)
    a[1499] = 0
    a[1499, 1099] = odd
    with np.errstate(invalid="ignore"):
        assert_same(gpula.asarray(a) @ gpula.asarray(b), a @ b)


@pytest.mark.skipif(not ON_A_GPU, reason="takes too long on a CPU")
@pytest.mark.parametrize("positive", [False, True])
def test_large_float_products_are_as_accurate_as_plain_ones(positive):
    a, b = normal((1500, 4096), "float32", 1), normal((4096, 1400), "float32", 2)
    a, b = (abs(a), abs(b)) if positive else (a, b)
    exact = np.float64(a) @ np.float64(b)
    error = (gpula.asarray(a) @ gpula.asarray(b)).to_numpy() - exact
    plain = np.zeros(exact[:20].shape, np.float32)
    for k in range(4096):
        plain += a[:20, k, None] * b[k]
    assert np.sqrt(np.mean(error**2)) < np.sqrt(np.mean((plain - exact[:20]) ** 2))
