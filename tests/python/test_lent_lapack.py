"""On a CPU device NumPy's LAPACK serves, under the same rules as the kernels."""

import numpy as np
import pytest
from matrices import random_matrix
from support import assert_matches

import gpula
from gpula import linalg

pytestmark = pytest.mark.skipif(gpula.current_device().type != "cpu", reason="needs a CPU device")

ON_ANY_SHAPE = {
    "qr": lambda module, a: module.qr(a),
    "complete qr": lambda module, a: module.qr(a, mode="complete"),
    "r": lambda module, a: module.qr(a, mode="r"),
    "svd": lambda module, a: module.svd(a)[:2],
    "thin svd": lambda module, a: module.svd(a, full_matrices=False)[:2],
    "svdvals": lambda module, a: module.svdvals(a),
}
ON_SQUARES = {
    "solve": lambda module, a: module.solve(a, a.mT),
    "inv": lambda module, a: module.inv(a),
    "det": lambda module, a: module.det(a),
    "slogdet": lambda module, a: module.slogdet(a),
    "cholesky": lambda module, a: module.cholesky(a),
    "upper cholesky": lambda module, a: module.cholesky(a, upper=True),
    "eigh": lambda module, a: module.eigh(a, "U"),
    "eigvalsh": lambda module, a: module.eigvalsh(a),
}


@pytest.fixture(autouse=True)
def lent(monkeypatch):
    monkeypatch.delenv("GPULA_HOST_LAPACK")


def work_counted():
    return [
        gpula.stats()[name] for name in ("kernels_launched", "bytes_uploaded", "bytes_downloaded")
    ]


def check_uncounted(function, a):
    for host, on_device in ((a, gpula.asarray(a)), (a.mT, gpula.asarray(a).mT)):
        before = work_counted()
        found, expected = function(linalg, on_device), function(np.linalg, host)
        assert work_counted() == before
        if not isinstance(expected, tuple):
            found, expected = [found], [expected]
        for ours, theirs in zip(found, expected, strict=True):
            assert_matches(ours, theirs, *[100 * np.finfo(a.dtype).eps] * 2)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("leading", [(), (2, 3)])
def test_results_keep_their_types_and_shapes(leading, dtype):
    for function in ON_ANY_SHAPE.values():
        for shape in ((7, 4), (4, 7), (1, 3), (1, 1)):
            check_uncounted(function, random_matrix(leading + shape, dtype))
    for function in ON_SQUARES.values():
        check_uncounted(
            function, random_matrix((*leading, 5, 5), dtype) + np.eye(5, dtype=dtype) * 9
        )


@pytest.mark.may_be_empty
@pytest.mark.parametrize("shape", [(7, 4), (4, 7)])
def test_least_squares_and_complex_singular_vectors(shape):
    a = random_matrix(shape, "complex128")
    for b in (a[:, 0] ** 2, a[:, :2] ** 2):
        found, expected = linalg.lstsq(a, b), np.linalg.lstsq(a, b)
        assert found[2] == expected[2]
        for part in (0, 1, 3):
            assert_matches(found[part], expected[part], 1e-13)
    assert_matches(linalg.svd(a).Vh, np.linalg.svd(a).Vh, 1e-13)


def test_the_core_still_judges_bad_matrices():
    with pytest.raises(np.linalg.LinAlgError, match=r"pivot 1 is zero\. For a least-squares"):
        linalg.inv(np.ones((2, 2)))
    with pytest.raises(np.linalg.LinAlgError, match="leading minor of order 2"):
        linalg.cholesky(np.ones((2, 2)))
    for function in (linalg.eigvalsh, linalg.svdvals, linalg.cholesky):
        with pytest.raises(np.linalg.LinAlgError, match="holds NaN or infinity"):
            function(np.diag([np.nan, 1]))
    assert linalg.slogdet(np.ones((2, 2))) == (0, -np.inf)
    assert linalg.det(np.diag([1e200, -1e200])) == -np.inf


def test_subnormal_matrices_are_left_to_the_kernels():
    a = np.array([[3.0, 1], [1, 2], [2, 7]])
    assert_matches(linalg.qr(a * 2.0**-1070).Q, np.linalg.qr(a).Q, 1e-14)


def test_the_loan_can_be_declined(monkeypatch):
    a = gpula.asarray(np.diag([2.0, 4.0]))
    monkeypatch.setenv("GPULA_HOST_LAPACK", "0")
    before = gpula.stats()["kernels_launched"]
    assert_matches(linalg.inv(a), np.diag([0.5, 0.25]))
    assert gpula.stats()["kernels_launched"] > before
