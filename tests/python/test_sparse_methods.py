"""Each of SciPy's methods and functions gives SciPy's result, or is refused by name."""

import pickle
import warnings

import numpy as np
import pytest
import scipy.sparse as sp
from support import needs_doubles

import gpula
from gpula import sparse

pytestmark = needs_doubles


def whole_numbers(seed):
    random = np.random.default_rng(seed)
    dense = random.integers(-3, 4, (13, 7)) * (random.random((13, 7)) < 0.4) * 1.0
    dense[2], dense[4], dense[:, 5] = 0, -1, dense[:, 5] * (seed > 0)
    return dense


def names_for(module, kind, first=None):
    make = getattr(module, kind)
    dense = whole_numbers(0) if first is None else first
    a, b = make(dense), make(whole_numbers(1))
    mask = np.arange(13) % 3 == 0
    return {"sp": module, "host": sp, "np": np, "a": a, "b": b, "d": dense, "mask": mask}


def on_host(x):
    if isinstance(x, tuple):
        return np.array([np.asarray(each) for each in x])
    return np.asarray(x.toarray() if hasattr(x, "toarray") else x)


def assert_as_scipy(found, expected):
    assert sparse.issparse(found) == (sp.issparse(expected) and expected.ndim == 2)
    np.testing.assert_allclose(on_host(found), on_host(expected), rtol=1e-12, strict=True)
    if sparse.issparse(found):
        assert found.to_scipy("csr").has_canonical_format


def cases(text):
    return [case.strip() for line in text.strip().splitlines() for case in line.split(";")]


EXPRESSIONS = cases("""
    a[3]; a[-1, 2]; a[4, -1]; a[:, 3]; a[2:9]; a[9:2]; a[::-3, 1::2]; a[..., 2:]; a[:, :]; a[1, 2:5]
    a[[3, 3, -1]]; a[:, [6, 0, 0, 4]]; a[[], :]; a[:, []]; a[mask]; a[mask, 1:4]; a[:, mask[:7]]
    a[[1, 4], [2, 3]]; a[np.ix_([4, 1], [6, 2, 2])]; a[[[1], [4]], [0, 6]]; a[4, [1, 0]]; a[b > 0]
    a[d > 1]; a[np.uint8(3), np.array([1, 2], 'uint8')]; a[[[1, 4]] * 2, [[0, 6]] * 2]; list(a)[4]
    a > 1; a != b; a == b; a <= 0; a < b; a == 2; a >= d; a.maximum(b); a.minimum(-1); a.maximum(0)
    a.max(); a.min(); a.max(0); a.min(1); a.max(1); a.argmax(0); a.argmin(1); a.argmax(1)
    a.argmax(); a.argmin(); a.count_nonzero(); a.nonzero(); a.trace(); a.sum(0); a.mean(1)
    np.sum(a); np.mean(a); a.sum(1, 'float32'); np.shape(a); np.transpose(a); a.power(2)
    round(a / 2); a.sign(); a.tanh(); a.expm1(); (a / 2).floor(); (a * 1j).imag
    (a * 1j).conjugate(); a.multiply(b[[4]]); a.dot(2); a.reshape(7, 13); a.reshape((-1, 1))
    a.reshape(7, 13, order='F'); a.todense(); a.size; (a.T @ b) ** 2; (a.T @ b) * (b.T @ a)
    a[:7] * d[0]; a.tocsc().indices; a.tocsc().data; a.tocoo().tocsr().tocoo().row
    sp.csc_array((a.tocsc().data, a.tocsc().indices, a.tocsc().indptr), a.shape); sp.hstack([a, b])
    sp.vstack([a, b[:0], b]); sp.hstack([a, d[:, :1]]); sp.block_diag([a, b, [[2]]])
    sp.bmat([[a, None], [b, a]]); sp.kron(a, b); sp.kronsum(a[:7], b[:3, :3]); sp.tril(a)
    sp.triu(a, -2); sp.eye(3); sp.eye_array(3, 5, k=1); sp.identity(2, 'int8')
    sp.diags([1.0, 2, 3]); sp.diags(d[4], 2); sp.diags([-1.0, 2, -1], [-1, 0, 1], (4, 5))
    sp.diags_array([d[4], d[1, 1:]], offsets=[0, -1]); sp.eye(7) * d[1]; sp.linalg.norm(a)
    sp.linalg.norm(a, 1); sp.linalg.norm(a, -np.inf); sp.linalg.norm(a, 2)
    sp.linalg.norm(a, axis=0); sp.linalg.norm(a, np.inf, 1); sp.linalg.norm(sp.csr_array(a), 3, 1)
    a[[0]].multiply(b); a[:, [0]].multiply(d); a[:, [0]].multiply(b[[4]]); sp.csr_matrix(d[4])
    host.csr_matrix(d[:7]) * a[:7]; host.csr_array(d[:7]) * a[:7]
    sp.linalg.matrix_power(a[:7], 3); sp.linalg.inv(sp.diags_array([2.0, 4]).tocsc())
""")


@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix"])
@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expressions(expression, kind):
    with warnings.catch_warnings(action="ignore"):
        expected = eval(expression, names_for(sp, kind))
    found = eval(expression, names_for(sparse, kind))
    if expression == "a.nonzero()":
        found, expected = (
            tuple(np.sort(each) for each in map(np.asarray, x)) for x in (found, expected)
        )
    assert_as_scipy(found, expected)


@pytest.mark.parametrize(
    "statement",
    cases("""
        a[1, 2] = 5; a[4] = 0; a[:, 3] = np.arange(13); a[2:6, 1:3] = b[3:7, :2]; a[mask] = d[4]
        a[[1, 1], [2, 2]] = [3, 4]; a[np.ix_([1, 4, 1], [0, 2])] = d[3:6, 1:3]; a[b > 0] = 9
        a.setdiag(2); a.setdiag([1, 2], 3); a.setdiag(np.arange(20), -9); a *= 2; a += b
        for each in [a]: each *= b
    """),
)
def test_assignments_leave_copies_alone(statement):
    expected, found = names_for(sp, "csr_array"), names_for(sparse, "csr_array")
    copies = found["a"].copy(), found["a"] + 0, found["a"][:], found["a"].T
    with warnings.catch_warnings(action="ignore"):
        exec(statement, expected)
    exec(statement, found)
    assert_as_scipy(found["a"], expected["a"])
    assert_as_scipy(found["a"].T, expected["a"].T)
    for copy in (*copies[:3], copies[3].T):
        np.testing.assert_array_equal(copy.toarray(), found["d"])


@pytest.mark.parametrize("fill", [0, np.nan])
def test_extremes_and_subscripts_without_entries_or_with_nan(fill):
    dense = np.where(whole_numbers(0) == 2, fill, whole_numbers(0) * (fill != 0))
    a = sparse.csr_array(dense)
    for name in ("max", "min", "argmax", "argmin"):
        for axis in (None, 0, 1):
            np.testing.assert_array_equal(getattr(a, name)(axis), getattr(dense, name)(axis))
    rows = gpula.asarray([4, 0])
    np.testing.assert_array_equal(a[rows][:, ::-1].toarray(), dense[[4, 0], ::-1])
    np.testing.assert_array_equal(sparse.kron(a, [[1]]).toarray(), dense)


@pytest.mark.parametrize(
    ("expression", "error", "says"),
    [
        ("a[13]", IndexError, "13 is out of bounds"),
        ("a[:, [7]]", IndexError, "axis 1"),
        ("a[2**70]", IndexError, "out of bounds"),
        ("a[0.5]", IndexError, "integer"),
        ("a[mask[1:]]", IndexError, "mask"),
        ("a[1, 2, 3]", IndexError, "too many"),
        ("a[[1, 2], [1, 2, 3]]", IndexError, "indexing"),
        ("len(a)", TypeError, "ambiguous"),
        ("bool(a)", ValueError, "ambiguous"),
        ("np.dot(a, d.T)", TypeError, "numpy.dot"),
        ("np.concatenate([a, a])", TypeError, "concatenate"),
        ("a.tolil()", AttributeError, "to_scipy"),
        ("sp.linalg.eigs", AttributeError, "eigsh"),
        ("sp.random", AttributeError, "SciPy's"),
        ("sp.vstack([a, a.T])", ValueError, "columns"),
        ("sp.hstack([])", ValueError, "no matrices"),
        ("sp.diags([[1, 2]], [0], (3, 3))", ValueError, "3 elements"),
        ("a.reshape(2, 2)", ValueError, "reshape"),
        ("sp.kron(sp.eye(10**5), sp.eye(10**5))", ValueError, "32-bit"),
        ("sp.eye(2**40)", ValueError, "32-bit"),
    ],
)
def test_refusals(expression, error, says):
    with pytest.raises(error, match=says):
        eval(expression, names_for(sparse, "csr_array"))


@pytest.mark.parametrize("kind", ["csc_array", "coo_matrix", "csr_matrix"])
def test_every_class_is_stored_as_itself(kind):
    again = pickle.loads(pickle.dumps(getattr(sparse, kind)(whole_numbers(0))))
    assert type(again).__name__ == type(again.to_scipy()).__name__ == kind
    np.testing.assert_array_equal(again.toarray(), whole_numbers(0))
