import pickle
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from support import DTYPES, REAL, assert_matches, needs_doubles, sample, sweep, usable

import gpula
from gpula.sparse import csr_array


def random_sparse(shape, density=0.1, dtype=REAL, seed=0):
    kept = np.random.default_rng(seed + 1).random(shape) < density
    return sp.csr_array(sample(shape, dtype, seed) * kept)


def with_row_lengths(lengths, columns):
    indices = np.concatenate([np.arange(length) for length in lengths])
    starts = np.cumsum([0, *lengths])
    return sp.csr_array((sample(len(indices)), indices, starts), (len(lengths), columns))


# A tile of a product holds 1024 entries and ends of rows.
MATRICES = {
    "random": random_sparse((211, 97)),
    "no entries": sp.csr_array((5, 3)),
    "no rows": sp.csr_array((0, 3)),
    "no columns": sp.csr_array((3, 0)),
    "one element": sp.csr_array([[2.0]]),
    "empty rows after a long one": with_row_lengths([2, 0, 5000] + [0] * 2100, 5000),
    "rows that end with their tiles": with_row_lengths([1023, 1024, 1022, 0, 1025, 2047], 2100),
}


def assert_same(found, expected):
    assert isinstance(found, csr_array)
    found, expected = found.to_scipy(), sp.csr_array(expected, copy=True)
    expected.sum_duplicates()
    assert (found.shape, found.dtype) == (expected.shape, usable(expected.dtype.name))
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))


@pytest.mark.parametrize("name", MATRICES)
@pytest.mark.may_be_empty
def test_dense_results_match_scipy(name):
    host = MATRICES[name]
    a, (rows, columns) = csr_array(host), host.shape
    for x in (sample(columns), sample((columns, 3)), sample((columns, 19)), sample((columns, 0))):
        assert_matches(a @ x, host @ x)
    for x in (sample(rows), sample((2, rows))):
        assert_matches(x @ a, x @ host)
        assert_matches(gpula.asarray(x) @ a, x @ host)
    x = sample((2 * columns, 4))
    assert_matches(a @ gpula.asarray(x)[::-2, 1:], host @ x[::-2, 1:])
    assert_matches(a.toarray(), host.toarray())
    for axis in (None, 0, 1, -1):
        assert_matches(a.sum(axis), host.sum(axis))
    for k in (0, 2, -1, 10**6):
        assert_matches(a.diagonal(k), host.diagonal(k))


@pytest.mark.parametrize("name", MATRICES)
def test_sparse_results_match_scipy(name):
    host = MATRICES[name]
    a, other = csr_array(host), random_sparse(host.shape, 0.002, seed=5)
    assert_same(a, host)
    assert_same(a.T, host.T)
    assert_same(a @ a.T, host @ host.T)
    assert_same(a + other, host + other)
    assert_same(a - a, host - host)
    assert_same(a * csr_array(other), host * other)
    assert_same(-2 * a / 4, -2 * host / 4)


def test_scaling_and_mixing_with_dense_data():
    host = MATRICES["random"]
    a, dense = csr_array(host), sample(host.shape)
    for factor in (dense, dense[0], dense[:, :1]):
        assert_matches((factor * a).toarray(), factor * host.toarray())
    assert_matches(dense - a, dense - host)
    assert_matches(a.mean(0), host.mean(0), atol=1e-14)
    assert_same(abs(a) ** 2, abs(host) ** 2)
    assert_same(csr_array(gpula.asarray(dense).T), dense.T)
    assert_matches((host.T @ a).toarray(), (host.T @ host).toarray())


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
def test_every_scipy_format_goes_and_returns(format):
    host = random_sparse((12, 9), 0.3)
    for given_as in (host, sp.csr_matrix(host)):
        back = csr_array(given_as.asformat(format)).to_scipy(format)
        assert back.format == format
        np.testing.assert_array_equal(back.toarray(), host.toarray())


@pytest.mark.parametrize("dtype", sweep(["bool", "int32", "float32", "complex128"], DTYPES))
def test_types_follow_scipy(dtype):
    host, x = random_sparse((40, 30), 0.3, dtype), sample(30, dtype)
    a = csr_array(host)
    assert_matches(a @ x, host @ x)
    assert_matches(a @ sample(30), host @ sample(30))
    assert_matches(a.sum(1), host.sum(1))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3), st.integers(-3, 3)), max_size=40))
def test_unsorted_and_repeated_entries_are_summed(entries):
    rows, columns, values = np.array(sorted(entries, key=lambda e: e[0]), int).reshape(-1, 3).T
    expected = sp.coo_array((values * 1.0, (rows, columns)), (5, 4))
    assert_same(csr_array((values[::-1] * 1.0, (rows[::-1], columns[::-1])), (5, 4)), expected)
    starts = np.searchsorted(rows, np.arange(6))
    assert_same(csr_array((values * 1.0, columns, starts), (5, 4)), expected)


def test_values_that_are_not_finite_reach_only_their_rows():
    host = sp.csr_array([[np.inf, 0, 1], [0, 2, 0], [0, 0, np.nan]])
    x = np.array([0, 1e-300, np.inf])
    assert_matches(csr_array(host) @ x, host @ x)


def test_a_product_of_more_terms_than_one_batch():
    host = random_sparse((206, 206), 1)
    host.data[:] = np.arange(host.nnz) % 7 + 1
    host = sp.vstack([host, host[:30]], format="csr")
    assert_same(csr_array(host) @ csr_array(host).T, host @ host.T)


def test_memory_follows_the_entries():
    gpula.release_cached_memory()
    before = gpula.stats()["bytes_in_use"]
    a = csr_array(([1.0, 2.0], ([0, 99_999], [99_999, 0])))
    assert (a @ a + a.T).diagonal()[0] == 2
    assert gpula.stats()["bytes_peak"] - before < 10**7


def test_the_matrix_does_not_share_its_users_values():
    values = gpula.ones(2)
    a = csr_array((values, [0, 1], [0, 1, 2]))
    values += 1
    assert a.data.tolist() == [1, 1]
    with pytest.raises(ValueError, match="read-only"):
        a.data[0] = 5


@pytest.mark.parametrize(
    ("arguments", "error", "says"),
    [
        ((([1.0], ([2], [0])), (2, 2)), ValueError, "row index 2, but there are 2 rows"),
        ((([1.0], ([0], [-1])), (2, 2)), ValueError, "column index -1"),
        ((([1.0], [2**32], [0, 1]), (1, 2)), ValueError, "column index 4294967296"),
        ((([1.0], ([0, 1], [0, 1])),), ValueError, "2 row indices, but values of shape"),
        ((([1.0, 2.0], [0, 1], [0, 2, 1, 2]),), ValueError, "pointers must be 4 numbers that rise"),
        ((([1.0], [0], []),), ValueError, "two sides"),
        ((([1.0], ([0.5], [0])),), TypeError, "integer"),
        (((2**31, 2),), ValueError, "32-bit indices"),
        ((np.ones(3),), ValueError, "two sides"),
    ],
)
def test_bad_structure_is_refused_before_any_kernel(arguments, error, says):
    launched = gpula.stats()["kernels_launched"]
    with pytest.raises(error, match=says):
        csr_array(*arguments)
    assert gpula.stats()["kernels_launched"] == launched


def test_more_entries_than_the_indices_count_are_refused():
    zeros = np.broadcast_to(np.int8(0), 2**31)
    with pytest.raises(ValueError, match="2147483648 entries"):
        csr_array((zeros, (zeros, zeros)), (5, 5))


def test_mismatched_shapes_are_refused():
    a = csr_array(MATRICES["random"])
    for mistake in (lambda: a @ a, lambda: a @ np.ones(5), lambda: np.ones((2, 2, 211)) @ a):
        with pytest.raises(ValueError, match=r"dimension mismatch.*\(211, 97\)"):
            mistake()
    with pytest.raises(ValueError, match="inconsistent shapes"):
        a + a.T
    with pytest.raises(TypeError, match="toarray"):
        gpula.asarray(a)


@needs_doubles
def test_pickles_open_with_a_device_or_without(machine):
    assert_same(pickle.loads(pickle.dumps(csr_array(MATRICES["random"]))), MATRICES["random"])
    file = Path(__file__).parent / "fixtures/sparse-format-1.pickle"
    assert_same(pickle.loads(file.read_bytes()), np.array([[0, 1.5, 0], [np.nan, 0, -2]]))
    done = machine.run(f"""
        import pickle
        assert pickle.load(open({str(file)!r}, "rb")).tocsc()[1, 2] == -2
    """)
    assert "opened as a SciPy array" in done.stderr
