"""Results are views exactly where NumPy's are, and overlapping operands act as if copied."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REAL, assert_matches, sample, sweep

import gpula

LAYOUTS = {
    "rows": lambda x: x.reshape(16, 4)[4:8],
    "columns": lambda x: x.reshape(16, 4)[:4].T,
    "strided": lambda x: x[::2, ::-2],
    "block": lambda x: x[1:5, 2:6],
}
REARRANGEMENTS = """
    a[1]; a[1, 2]; a[1, 2, ...]; a[...]; a[()]; a[None]; a[::-1, 1:]; a[np.int8(1)]; a[np.array(1)]
    a[:, np.array(1)]; a[np.array(1), ...]; a[xp.asarray(1)]; a[[1]]; a[True]; a[1, 2, ...][()]
    a.T; a.mT; a.real; xp.real(a); a.conj(); xp.conj(a); a.view(a.dtype); +a; a.copy(); a.flatten()
    a.ravel(); xp.ravel(a, 'F'); xp.ravel(a[:, 0]); a[0, ::-1].ravel(); a[:1].ravel()
    a.reshape(-1); a.reshape(2, 2, 4); a.reshape(8, 2, order='F'); a[:, 0].reshape(-1)
    xp.reshape(a, (4, 4), copy=True); xp.asarray(a); xp.asarray(a, a.dtype); xp.array(a)
    xp.asarray(a, copy=True); xp.asarray([a]); xp.array(a, ndmin=3); xp.copy(a); a.astype(a.dtype)
    a.astype(a.dtype, copy=False); xp.squeeze(a); xp.squeeze(a[:1]); xp.expand_dims(a, 1)
    xp.flip(a); xp.flip(a, ()); xp.flip(a[0, 0, ...]); xp.moveaxis(a, 0, 1); a.swapaxes(0, 0)
    xp.transpose(a); xp.diagonal(a); xp.diag(a); xp.diag(a[0]); xp.linalg.diagonal(a)
    xp.broadcast_to(a, (2, 4, 4)); xp.broadcast_arrays(a, a[0])[1]; xp.meshgrid(a[0])[0]
    xp.unstack(a)[1]; xp.unstack(a[0])[1]; next(iter(a)); next(iter(a[0])); xp.concat([a])
    xp.stack([a]); xp.hstack([a]); xp.vstack([a]); xp.column_stack([a]); xp.tile(a, 1)
    xp.tile(a, ()); xp.roll(a, 0); xp.roll(a, 0, 0); xp.triu(a, -9); xp.clip(a, None, None)
    xp.diff(a, 0); xp.einsum('ij', a); xp.einsum('ij->ji', a); xp.einsum('ii->i', a)
    xp.linalg.matrix_power(a, 1); copy.copy(a); copy.deepcopy(a); pickle.loads(pickle.dumps(a))
"""
COMPUTATIONS = """
    a.sum(()); a.max(()); a[:1].mean(0); a[:1].cumsum(0); xp.sort(a[:1], 0); xp.median(a[:1], 0)
    xp.repeat(a, 1, 0); xp.take(a, [0], 0); xp.round(a); xp.nan_to_num(a); a ** 1; a[a == a]
    xp.where(True, a, a); xp.unique(a[0, :1]); xp.dot(a, 1); xp.einsum('ij->i', a[:, :1])
    xp.linalg.qr(a[:1], 'r'); xp.linalg.svdvals(a[:1, :1]); xp.linalg.eigvalsh(a[:1, :1])
    xp.linalg.vector_norm(a, axis=(), ord=np.inf); xp.trace(a[:1, :1]); xp.linalg.det(a[:1, :1])
"""


def forms(text):
    return [form.strip() for line in text.strip().splitlines() for form in line.split(";")]


@pytest.mark.parametrize(
    "form", sweep(forms(REARRANGEMENTS), forms(REARRANGEMENTS) + forms(COMPUTATIONS))
)
def test_views_and_copies_are_numpys(form):
    for name, layout in LAYOUTS.items():
        results = []
        for xp in (np, gpula):
            whole = xp.asarray(np.arange(1, 65, dtype=REAL).reshape(8, 8))
            names = {"xp": xp, "a": layout(whole), "np": np, "copy": copy, "pickle": pickle}
            results.append((eval(form, names), whole))
        (theirs, host), (ours, device) = results
        assert gpula.may_share_memory(ours, device) == np.shares_memory(theirs, host), name
        host[...] = device[...] = 0
        assert_matches(ours, theirs, rtol=1e-6)


def test_the_parts_of_complex_numbers_are_views():
    z = gpula.asarray(np.zeros(2, "complex64"))
    gpula.real(z)[...], gpula.imag(z)[...] = 1, 2
    assert z.tolist() == [1 + 2j] * 2


def test_a_copied_generator_goes_its_own_way():
    rng = gpula.random.default_rng(0)
    other = copy.deepcopy(rng)
    assert rng.random(3).tolist() == other.random(3).tolist() != other.random(3).tolist()


def test_sparse_results_share_nothing():
    x = gpula.asarray(np.eye(2, dtype=REAL))
    a = gpula.sparse.csr_array(x)
    same = gpula.sparse.Preconditioner(a, "none")(x[0])
    x[...] = 5
    a.diagonal()[...] = a.toarray()[...] = 7
    assert (same.tolist(), a.data.tolist()) == ([1, 0], [1, 1])


@st.composite
def windows(draw):
    """A function that takes a 3 x 3 view of an 8 x 8 matrix."""
    rows, columns = (
        draw(st.sampled_from([np.s_[:3], np.s_[1:4], np.s_[3:0:-1], np.s_[:6:2], np.s_[5:]]))
        for _ in range(2)
    )
    transposed = draw(st.booleans())
    return lambda x: x[rows, columns].T if transposed else x[rows, columns]


# NumPy promises nothing for overlap through index arrays, so it is given copies throughout.
WRITES = {
    "assign": lambda xp, target, a, b: target.__setitem__(..., a),
    "add": lambda xp, target, a, b: target.__iadd__(a),
    "out": lambda xp, target, a, b: np.add(a, b, out=target),
    "product": lambda xp, target, a, b: np.matmul(a, b, out=target),
    "sum": lambda xp, target, a, b: np.sum(a, axis=0, out=target[0]),
    "scan": lambda xp, target, a, b: np.cumsum(a, axis=1, out=target),
    "scatter": lambda xp, target, a, b: target.__setitem__([2, 0, 1], a),
    "gather": lambda xp, target, a, b: target.__setitem__(..., a[[2, 0, 0]]),
    "mask": lambda xp, target, a, b: target.__setitem__(a > 0, b[0, 0, ...]),
}


@pytest.mark.parametrize("write", WRITES)
@given(windows(), windows(), windows())
def test_writes_that_overlap_their_operands(write, target, a, b):
    host = sample((8, 8))
    x = gpula.asarray(host)
    earlier, expected_earlier = a(x) + b(x), a(host) + b(host)
    WRITES[write](np, target(host), a(host).copy(), b(host).copy())
    WRITES[write](gpula, target(x), a(x), b(x))
    assert_matches(x, host)
    assert_matches(earlier, expected_earlier)
    assert gpula.may_share_memory(a(x), b(x)) == np.may_share_memory(a(host), b(host))


def test_threads_may_read_and_write_one_array():
    x = gpula.zeros(1000, REAL)

    def write_and_read(value):
        x[...] = value
        return set((x[::-1] + 0).tolist())

    with ThreadPoolExecutor(4) as pool:
        seen = set().union(*pool.map(write_and_read, range(1, 200)))
    assert seen and seen <= set(range(1, 200))
