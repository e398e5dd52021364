"""Reductions and single elements act as NumPy's scalars do, and stay on the device until read."""

import collections
import copy
import math
import numbers
import operator
import pickle
import statistics

import numpy as np
import pytest
from support import REAL, assert_matches

import gpula


def vector(xp):
    return xp.asarray(np.array([0.5, 1.26, 3.0, -2.0], REAL))


SCALARS = """
    x[0]; x[-1] * 2; -x[0]; x.sum(); x.mean(); x.std(); x.argmax(); (x > 0).any(); x @ x; x.dot(x)
    xp.exp(x[0]); xp.sqrt(x.dtype.type(2)); xp.median(x); xp.linalg.norm(x); next(iter(x)); x[0].T
    xp.einsum('i,i', x, x); x[0].astype('int32'); x[0].copy(); x[0, ...][()]; x[0, ...] + 1
    x[x.argmax()]; x.reshape(2, 2).trace(); x[0].real; xp.linalg.det(x.reshape(2, 2)); x.take(1)
    copy.copy(x[0]); pickle.loads(pickle.dumps(x[0]))
"""
ARRAYS = """
    x[0, ...]; xp.asarray(x[0]); xp.array(x.sum()); xp.zeros((), x.dtype); x[:1].reshape(())
    x[:1].squeeze(); x[0][...]; xp.ones_like(x[0]); x[0, ...].copy(); x[0, ...].astype('int32')
    xp.asarray(x.dtype.type(1)); pickle.loads(pickle.dumps(x[0, ...]))
"""


@pytest.mark.parametrize(
    "form",
    [
        form.strip()
        for line in (SCALARS + ARRAYS).split("\n")
        for form in line.split(";")
        if form.strip()
    ],
)
def test_results_are_scalars_where_numpys_are(form):
    def after_adding(xp):
        earlier = result = eval(form, {"xp": xp, "x": vector(xp), "copy": copy, "pickle": pickle})
        result += True
        return earlier, result

    for ours, theirs in zip(after_adding(gpula), after_adding(np), strict=True):
        assert np.isscalar(ours) == np.isscalar(theirs)
        assert_matches(ours, theirs, rtol=1e-6)


def test_a_running_total_leaves_its_history_alone_and_stays_on_the_device():
    step, now, times = vector(gpula)[0], 0.0, []
    before = gpula.stats()["bytes_downloaded"]
    for _ in range(3):
        now += step
        times.append(now)
    assert gpula.stats()["bytes_downloaded"] == before
    assert [float(t) for t in times] == [0.5, 1.0, 1.5]


def test_in_place_operators_may_change_the_type():
    correct = (vector(gpula) > 1).sum()
    correct /= 4
    assert correct == 0.5


@pytest.mark.parametrize(
    "use",
    [
        round, hash, str, repr, float, math.floor, math.ceil, int, "{:.2f}".format,
        "{}".format, lambda s: round(s, 1), lambda s: s.is_integer(), np.iterable,
        lambda s: repr(type(s)(3)), lambda s: statistics.mean([s, s]),
        lambda s: [isinstance(s, t) for t in (float, int, np.floating, np.integer, numbers.Real)],
    ],
)  # fmt: skip
def test_scalars_are_read_as_numpys_are(use):
    for make in (lambda x: x[1], lambda x: x.argmax(), lambda x: x.astype("float32")[1]):
        assert use(make(vector(gpula))) == use(make(vector(np)))


def test_integers_index_repeat_and_key():
    i = gpula.asarray([2, 0, 2])
    assert {2: "b"}[i[0]] == "b" and "abc"[i[0]] == "c" and set(i) == {0, 2}
    assert collections.Counter(i)[2] == 2
    assert [1, 2] * i[0] == i[0] * [1, 2] == [1, 2, 1, 2]
    rows = gpula.zeros((3, 2), "int64")
    rows[i[0]][1] = 7
    assert rows.tolist() == [[0, 0], [0, 0], [0, 7]]


def test_nothing_writes_to_a_scalar():
    s = vector(gpula).sum()
    for write in (lambda: operator.setitem(s, ..., 1), lambda: np.add(s, s, out=s)):
        with pytest.raises(TypeError, match="does not support item assignment"):
            write()
    for view in (s[...], s[None], s.reshape(1), s.ravel(), gpula.asarray(s), s.view(s.dtype)):
        view[...] = 0
    assert float(s) == pytest.approx(2.76)


def test_a_library_may_mend_a_result_through_a_mask():
    s = vector(gpula).sum()
    assert float(s) > 0
    s[s > 0] = -1
    assert float(s) == -1


@pytest.mark.parametrize(
    "view_of", [lambda x: gpula.broadcast_to(x, (3, 2, 2))[0], lambda x: x.diagonal()[::-1]]
)
def test_views_that_numpy_makes_read_only_warn_when_written(view_of):
    x = gpula.zeros((2, 2), "int64")
    view = view_of(x)
    for write in (
        lambda: operator.setitem(view, ..., 1),
        lambda: operator.iadd(view, 1),
        lambda: np.add(view, 1, out=view),
    ):
        with pytest.warns(RuntimeWarning, match="read-only"):
            write()
    assert x[0, 0] == 3
    assert type(view.copy()) is type(view + 1) is gpula.Array
