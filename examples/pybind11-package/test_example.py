import numpy as np
import pytest
from gpula_example import product, square_in_place

import gpula


@pytest.mark.parametrize("n", [1, 37, 128])
def test_product_of_pending_and_strided_operands(n):
    a, b = np.random.default_rng(n).standard_normal((2, 128, 256), dtype="float32")
    found = product(gpula.asarray(a)[:n] * 2, gpula.asarray(b)[-n:].T)
    np.testing.assert_allclose(found.to_numpy(), a[:n] * 2 @ b[-n:].T, atol=1e-3)


def test_a_write_reaches_views_and_no_earlier_result():
    x = gpula.arange(6, dtype="float32")
    before = x + 1
    square_in_place(x[::-2])
    assert x.tolist() == [0, 1, 2, 9, 4, 25]
    assert before.tolist() == [1, 2, 3, 4, 5, 6]


def test_errors_are_pythons():
    with pytest.raises(TypeError, match="takes a gpula array"):
        product(gpula.eye(2, dtype="float32"), np.eye(2))
    with pytest.raises(ValueError, match="rank 2"):
        product(gpula.eye(2, dtype="float32"), gpula.ones(2, dtype="float32"))
