import numpy as np
import pytest
from support import (
    DTYPES,
    PRODUCTS_TAKE_MEMORY,
    REAL,
    REALS,
    assert_matches,
    check,
    run_python,
    sample,
    sweep,
)

import gpula

SHAPES = [
    (0, 3, 2), (3, 0, 2), (1, 1, 1), (1, 7, 5), (5, 7, 1), (2, 3, 2), (31, 33, 17), (63, 16, 65),
    (127, 129, 128), (129, 31, 257), (256, 256, 256), (13, 5003, 11), (301, 600, 299),
]  # fmt: skip


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
@pytest.mark.may_be_empty
def test_every_shape_and_layout(dtype, orders):
    for m, k, n in SHAPES:
        a = np.asarray(sample((m, k), dtype, 1), order=orders[0])
        b = np.asarray(sample((k, n), dtype, 2), order=orders[1])
        check(lambda xp, a, b: a @ b, a, b)


@pytest.mark.parametrize("dtype", REALS)
def test_views(dtype):
    x = sample((150, 170), dtype)
    check(lambda xp, x: x[1:70, 3:100] @ x[5:102, 7:90], x)
    check(lambda xp, x: x[::2, ::-3] @ x[:57, ::2], x)
    check(lambda xp, x: xp.broadcast_to(x[0], (40, 170)) @ x.T, x)


@pytest.mark.parametrize("dtype", sweep(["int32", "complex128"], DTYPES))
def test_other_types(dtype):
    check(lambda xp, a, b: a @ b, sample((9, 33), dtype, 1), sample((33, 7), dtype, 2))


def test_mixed_types_promote():
    check(lambda xp, a, b: a @ b, sample((4, 5), "int32"), sample((5, 3), "float32"))


@pytest.mark.parametrize(
    "shapes",
    [
        ((7,), (7,)), ((5, 7), (7,)), ((5,), (5, 7)), ((3, 5, 7), (7,)), ((3, 5, 7), (7, 4)),
        ((5, 7), (3, 7, 4)), ((2, 1, 5, 7), (3, 7, 4)), ((0, 5, 7), (0, 7, 4)),
        ((100, 32, 32), (100, 32, 32)),
    ],
)  # fmt: skip
@pytest.mark.may_be_empty
def test_vectors_and_stacks(shapes):
    check(lambda xp, a, b: a @ b, sample(shapes[0], seed=1), sample(shapes[1], seed=2))


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("shape", [(5, 3), (300, 129), (20011, 40), (600, 515), (3, 70, 65)])
def test_cross_products_are_exactly_symmetric(dtype, shape):
    host = np.random.default_rng(0).standard_normal(shape).astype(dtype)
    x = gpula.asarray(host)
    result = (x.mT @ x).to_numpy()
    np.testing.assert_array_equal(result, result.mT)
    # On Windows a long double is a double, which NumPy sums less well than its BLAS does.
    wide = host.astype(np.longdouble if np.finfo(np.longdouble).nmant > 52 else np.float64)
    assert abs(result - wide.mT @ wide).max() < 30 * np.finfo(dtype).eps * shape[-2]


@pytest.mark.parametrize("dtype", REALS)
def test_infinities_and_nan_reach_only_their_rows_and_columns(dtype):
    a, b = sample((130, 600), dtype, 1), sample((600, 131), dtype, 2)
    a[3, 4], a[100, 599], b[7, 130] = np.inf, np.nan, -np.inf
    check(lambda xp, a, b: a @ b, a, b)


@pytest.mark.parametrize("scale", [1e-18, 1e-36, 1, 1e17])
@pytest.mark.parametrize("positive", [False, True])
def test_float_products_keep_float_accuracy(scale, positive):
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((2, 256, 4096)) * np.exp(rng.uniform(-3, 0, (2, 256, 4096)))
    a, b = (np.float32(abs(x) if positive else x) for x in (a * scale, b.T * max(scale, 1)))
    error = abs((gpula.asarray(a) @ b).to_numpy() - np.float64(a) @ np.float64(b))
    # A plain loop over 4096 positive terms loses a little over sqrt(4096) roundings.
    roundings = 64 if gpula.product_tier("float32") == "tensor" else 96
    assert (error / (abs(np.float64(a)) @ abs(np.float64(b)))).max() < roundings * 2.0**-24


@pytest.mark.parametrize("tier", ["portable", "viennacl"])
def test_a_tier_can_be_forced(tier):
    code = f"""
        a, b = np.random.default_rng(0).integers(-9, 9, (2, 67, 67)).astype("{REAL}")
        product = gpula.asarray(a)[1:].T @ gpula.asarray(b)[1:]
        assert product.tolist() == (a[1:].T @ b[1:]).tolist()
        print(gpula.product_tier("{REAL}"))
    """
    assert run_python(code, GPULA_GEMM=tier).stdout.strip() == tier


@pytest.mark.skipif(PRODUCTS_TAKE_MEMORY, reason="the ozaki tier stores the copy")
def test_weights_on_an_operand_take_no_memory():
    host, weights = sample((5000, 20), seed=1), sample((5000, 1), seed=2)
    x, w = gpula.asarray(host), gpula.asarray(weights)
    assert_matches(x.T @ (x * w), host.T @ (host * weights))
    gpula.release_cached_memory()
    assert_matches(x.T @ (w * x), host.T @ (host * weights))
    assert gpula.stats()["bytes_peak"] - gpula.stats()["bytes_in_use"] < host.nbytes


def test_shapes_that_do_not_conform_are_named():
    with pytest.raises(ValueError, match=r"\(2, 3\).*\(4, 5\)"):
        gpula.ones((2, 3)) @ gpula.ones((4, 5))


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, a, b: xp.dot(a, b.mT),
        lambda xp, a, b: xp.inner(a, b),
        lambda xp, a, b: xp.outer(a[0], b[0, 0]),
        lambda xp, a, b: xp.tensordot(a, b, ([0, 2], [0, 2])),
        lambda xp, a, b: xp.vecdot(a, b, axis=-2),
        lambda xp, a, b: xp.trace(a, 1, 1, 2),
        lambda xp, a, b: xp.linalg.vector_norm(a, axis=0),
    ],
)
def test_other_products(function):
    check(function, sample((3, 4, 5), seed=1), sample((3, 4, 5), seed=2), rtol=1e-15)


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ij,jk", [(3, 4), (4, 5)]), ("ij,ij->i", [(3, 4), (3, 4)]), ("i,j", [(3,), (4,)]),
        ("bij,bkj->bki", [(2, 3, 4), (2, 5, 4)]), ("ii,ij->j", [(3, 3), (3, 2)]),
        ("...ij,...j", [(2, 1, 3, 4), (5, 4)]), ("ij,kl->", [(2, 3), (4, 5)]), ("ji", [(2, 3)]),
        ("ij,jk,kl->li", [(2, 3), (3, 4), (4, 5)]),
    ],
)  # fmt: skip
def test_einsum(subscripts, shapes):
    operands = [sample(shape, seed=i) for i, shape in enumerate(shapes)]
    assert_matches(gpula.einsum(subscripts, *operands), np.einsum(subscripts, *operands))


@pytest.mark.parametrize("subscripts", ["ij,jk->z", "ij", "ijk,jk", "ij,ij", "i$,jk"])
def test_bad_einsum_subscripts(subscripts):
    with pytest.raises(ValueError, match="einsum"):
        gpula.einsum(subscripts, gpula.ones((2, 3)), gpula.ones((3, 4)))


@pytest.mark.skipif(
    gpula.current_device().type != "gpu" or gpula.current_device().max_buffer_bytes < 2**34,
    reason="needs a large GPU",
)
@pytest.mark.parametrize("tier", ["", "portable"])
def test_a_result_of_more_than_2_to_the_31_elements(tier, monkeypatch):
    monkeypatch.setenv("GPULA_GEMM", tier)
    a, b = sample((46_349, 512), "float32", 1), sample((512, 46_351), "float32", 2)
    found = gpula.asarray(a) @ gpula.asarray(b)
    assert_matches(found[-3:], a[-3:] @ b)
    assert_matches(found[:, ::9_973], a @ b[:, ::9_973])
    assert_matches(found.sum(0, dtype="float64"), a.sum(0, dtype="float64") @ b)
