"""A huge count, size, shift, offset or axis gives NumPy's answer or a clear refusal."""

import numpy as np
import pytest
from support import REAL, assert_matches, sample

import gpula

HUGE = [2**62, 2**63 - 1, 2**63, 2**64 + 2, 2**70, -(2**63), -(2**70)]
HOST = sample((3, 4))


def forms(text):
    return [form.strip() for line in text.strip().splitlines() for form in line.split(";")]


def run(form, n):
    names = {"x": gpula.asarray(HOST), "n": n, "rng": gpula.random.default_rng(0), "np": np}
    names["a"] = gpula.sparse.csr_array((np.ones(3, REAL), np.arange(3), np.arange(4)))
    return eval(form, {**vars(gpula), **names})


SIZES = """
    empty(n); zeros((n, n)); ones((2, n)); full(n, 1); zeros_like(x, shape=n); eye(n); eye(2, n)
    gpuMatrix(1, n, 2); gpuMatrix(x, n); gpuVector(1, n); gpuVector(length=n); linspace(0, 1, n)
    diag(x[0], n); x.reshape(n); x.reshape(n, -1); x.reshape(4, n, 3); broadcast_to(x, (n, 3, 4))
    broadcast_shapes(n, 1); tile(x, n); tile(x, (n, n)); repeat(x, n); repeat(x, [n, n, 4], 0)
    rng.random(n); rng.standard_normal((n, 4)); rng.integers(5, size=n); rng.uniform(size=n)
    rng.permutation(n); sparse.csr_array((n, 2)); sparse.csr_array(([1], ([0], [0])), (2, n))
    arange(0, n, 1 if n > 0 else -1); arange(0.0, n, 1 if n > 0 else -1); tensordot(x, x, n)
    linalg.truncated_svd(x, n); linalg.truncated_svd(x, 1, iterations=n); sparse.eigsh(a, n)
    sparse.svds(a, n); x[n]; x[0, n]
"""
AXES = """
    x.sum(n); x.var((0, n)); x.argmax(n); x.cumsum(n); cumulative_sum(x, axis=n); median(x, n)
    diff(x, axis=n); sort(x, n); argsort(x, n); take(x, [0], n); take_along_axis(x, [[0]], n)
    concat([x], n); stack([x], n); unstack(x, axis=n); squeeze(x, n); expand_dims(x, n); flip(x, n)
    moveaxis(x, n, 0); swapaxes(x, 0, n); transpose(x, (0, n)); roll(x, 1, n); repeat(x, 1, n)
    diagonal(x, 0, n); trace(x, 0, 0, n); vecdot(x, x, axis=n); tensordot(x, x, ([n], [0]))
    linalg.cross(x, x, axis=n); linalg.norm(x, axis=n); linalg.vector_norm(x, axis=n); a.sum(n)
    a.mean(n); count_nonzero(x, n); nanvar(x, n)
"""


@pytest.mark.parametrize("form", forms(SIZES))
def test_huge_sizes_are_refused(form):
    says = "fit|negative|too many|out of bounds|must be from|32-bit|two sides|do not share"
    for n in HUGE:
        with pytest.raises((ValueError, IndexError, MemoryError), match=says):
            run(form, n)


@pytest.mark.parametrize("form", forms(AXES))
def test_huge_axes_are_refused(form):
    for n in [2**31 - 1, 2**32, *HUGE]:
        with pytest.raises(np.exceptions.AxisError, match=f"axis {n} is out of bounds"):
            run(form, n)


@pytest.mark.may_be_empty
@pytest.mark.parametrize("n", HUGE)
def test_huge_offsets_and_shifts_have_answers(n):
    k = 9 if n > 0 else -9
    for form, expected in {
        "roll(x, n)": np.roll(HOST, n % 12),
        "roll(x, (n, n), (0, 1))": np.roll(HOST, (n % 3, n % 4), (0, 1)),
        "eye(3, 4, n)": np.eye(3, 4, k),
        "tril(x, n)": np.tril(HOST, k),
        "triu(x, n)": np.triu(HOST, k),
        "diag(x, n)": np.diag(HOST, k),
        "diagonal(x, n)": np.diagonal(HOST, k),
        "linalg.trace(x, offset=n)": np.trace(HOST, k),
        "a.diagonal(n)": np.empty(0, REAL),
        "x[-n:n:n]": HOST[-k:k:k],
        "diff(x, n * n)": np.diff(HOST, 9),
        "round(x, n)": HOST * (n > 0),
        "arange(3, 4, n)": np.arange(3, 4, k),
        "linalg.matrix_power(eye(2)[::-1], n * n)": np.eye(2)[:: -1 if n % 2 else 1],
    }.items():
        assert_matches(run(form, n), expected)


def test_huge_bounds_on_iterations_are_no_bounds():
    x, info = run("sparse.gmres(a, x[:, 0], restart=n, maxiter=n)", 2**70)
    assert info == 0
    assert_matches(x, HOST[:, 0], rtol=1e-5)


def test_sequences_do_not_wrap():
    with pytest.raises(OverflowError, match="does not fit in int64"):
        gpula.arange(2**63 - 2, 2**63 + 2)
    assert gpula.arange(2**63 - 1, 2**63 + 1, dtype="uint64").tolist() == [2**63 - 1, 2**63]
    assert gpula.arange(2**63 - 1, -(2**63), -(2**63) - 5).tolist() == [2**63 - 1, -6]
    for stop in (np.inf, np.nan):
        with pytest.raises(ValueError, match="too many"):
            gpula.arange(stop)


def test_counts_whose_sum_wraps_are_refused():
    for counts in (np.array([2**63 - 1, 2**63 - 1, 4]), np.array([2**64 - 1, 1, 1], "uint64")):
        with pytest.raises(MemoryError, match="add up to"):
            gpula.repeat(gpula.ones(3), counts)
    with pytest.raises(MemoryError, match="does not fit"):
        gpula.concat([gpula.broadcast_to(gpula.ones(1), 2**58)] * 64)
