import numpy as np
import pytest
from support import needs_doubles

import gpula

AXPY = """
kernel void axpy(global double* y, global const double* x, double a) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
}
"""


@needs_doubles
def test_a_kernel_writes_through_views_and_spares_pending_results(tmp_path):
    (tmp_path / "axpy.cl").write_text(AXPY)
    y = gpula.ones(6)
    earlier = y * 3
    gpula.Kernel(tmp_path / "axpy.cl")(y[::2], gpula.arange(3.0) + 1, 2, global_size=3)
    assert y.tolist() == [3, 1, 5, 1, 7, 1]
    assert earlier.tolist() == [3] * 6
    gpula.Kernel(AXPY)(y, earlier, y[0], global_size=2)
    assert y.tolist() == [12, 10, 5, 1, 7, 1]


def test_a_build_error_shows_the_log():
    with pytest.raises(gpula.DeviceError, match="no_such_name"):
        gpula.Kernel("kernel void f(global int* x) { *x = no_such_name; }").build()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda x: (x, x), "3"),
        (lambda x: (x, x.astype("float32"), 1), "float32"),
        (lambda x: (x, 1.0, 1), "x"),
        (lambda x: (x, np.ones(3), 1), "asarray"),
    ],
)
@needs_doubles
def test_wrong_arguments_are_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gpula.Kernel(AXPY)(*arguments(gpula.ones(3)), global_size=3)
