"""NumPy's functions give NumPy's results, from device arrays and from host data."""

import numpy as np
import pytest
from numpy_cases import assert_same, cases, compare
from support import needs_doubles, sample, sweep

import gpula


@needs_doubles
@pytest.mark.parametrize("line", [line for _, line in cases()], ids=lambda line: line[:40])
def test_a_line_means_what_it_does_in_numpy(line):
    compare(line)


# `x` has any shape and layout, `k` is one of its axes, and `n` is a small count.
FORMS = """
    np.pad(x, (n, 1), "reflect"); np.pad(x, n, "symmetric"); np.pad(x, (0, n), "wrap")
    np.pad(x, n, "edge"); np.pad(x, n, constant_values=1); np.pad(x, n, "maximum")
    np.insert(x, n, 1, k); np.insert(x, [0, n, 0], 0, k); np.delete(x, n, k)
    np.delete(x, [n, 0], k)
    np.array_split(x, n, k); np.resize(x, (n, 3)); np.append(x, x, k); np.kron(x, x)
    np.rot90(x, n)
    np.gradient(x + 0, axis=k); np.trapezoid(x + 0, axis=k); np.ediff1d(x + 0); np.argwhere(x)
    np.take(x, [n, -n], k, mode="wrap"); np.compress([1, 0, 1][:n], x, k); np.atleast_3d(x)
    np.add.reduceat(x, [0, n, 1], k); np.maximum.accumulate(x, k); np.hypot.reduce(x * 1.0, k)
    np.max(x, k, initial=1, where=x != 0); np.sum(x, k, where=x != 2, keepdims=True)
    np.mean(x, k, where=x != 2); np.nanvar(x, k); np.nanprod(x, k); np.average(x, k, x * x + 1)
    np.ptp(x + 0, k); np.packbits(x != 0, k); np.setdiff1d(x, [1, 2]); np.select([x == 1], [x], n)
    np.lib.stride_tricks.sliding_window_view(x, n, k); np.vander(x.ravel() + 0, n); np.diagflat(x)
    np.interp(x, [-2, 0, 5], [1, 3, 2]); np.r_[x, x]; np.c_[x, x]; np.block([x, x]); x.flat[n:]
    (np.add.at(x, ([0, n, 0],), x.dtype.type(1)), x)[1]; (np.put(x, [n, 0], [1]), x)[1]
    (np.fill_diagonal(x, 1), x)[1]; (np.place(x, x == 1, [0, 1]), x)[1]
"""


@needs_doubles
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "form", [f.strip() for line in FORMS.split("\n") for f in line.split(";") if f]
)
def test_awkward_shapes_and_layouts(form):
    rng, compared = np.random.default_rng(len(form)), 0
    for _ in range(40):
        shape = rng.choice([0, 1, 2, 3, 5, 5], rng.integers(1, 4))
        host = sample(
            shape, rng.choice(sweep(["float64"], ["float64", "float32", "int16", "bool"]))
        )
        view = rng.choice(["x", "x.T", "x[::-1]", "x[..., ::2]"])
        names = {"k": int(rng.integers(-1, host.ndim)), "n": int(rng.integers(4))}

        def result(xp, host=host, view=view, names=names):
            return eval(form, {**names, "np": xp, "x": eval(view, {"x": xp.array(host)})})

        try:
            expected = result(np)
        except (ValueError, IndexError, TypeError, ZeroDivisionError):
            continue
        assert_same(result(gpula), expected, f"{view} of {host.dtype} {host.shape}, {names}")
        compared += 1
    assert compared > 0
