import numpy as np
import pytest
from support import assert_matches, check, sample

import gpula

HOST = sample((5, 6, 7))
KEYS = [
    2, -1, (1, 2, 3), np.s_[::-2], np.s_[..., 3], np.s_[None, 1:, None, ::3], np.s_[4:2], np.s_[9:],
    (), [3, 0, -1], [], np.s_[:, [[0, 1], [2, 3]]], np.s_[[0, 1], :, [2, 3]], np.s_[1, :, [2, 3]],
    np.s_[:, 1, [2, 3]], np.s_[:, [[0], [1]], [2, 3]], np.s_[[1, 2], None, [2, 3]], HOST > 0,
    HOST[:, :, 0] > 0, np.s_[:, HOST[0] > 0], np.s_[HOST[:, 0, 0] > 0, :, 2], HOST > 99, True,
    False, np.s_[HOST[:, 0, 0] > -99, np.arange(5)], np.array([1, 2], "uint8"), np.int32(3),
]  # fmt: skip


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
@pytest.mark.may_be_empty
def test_reading(key):
    assert_matches(gpula.asarray(HOST)[key], HOST[key])


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_writing(key):
    for value in (0.5, sample(HOST[key].shape, seed=1) + 100):
        x, expected = gpula.asarray(HOST), HOST.copy()
        x[key] = expected[key] = value
        assert_matches(x, expected)


@pytest.mark.parametrize(
    ("key", "says"),
    [
        (5, "index 5 is out"), (-6, "index -6 is out"), (10**30, f"index {10**30} is out"),
        ((0, 0, 0, 0), "too many"), ([0, 5], "index 5 is out"), (0.5, "not float64"),
        ("a", "not <U1"), ([0.5], "not float64"), ((..., ...), "single ellipsis"),
        (HOST[0] > 0, "does not match"), (np.array([2**63], "uint64"), f"index {2**63} is out"),
    ],
)  # fmt: skip
def test_bad_keys_change_nothing(key, says):
    x = gpula.asarray(HOST)
    with pytest.raises(IndexError, match=says):
        x[key]
    with pytest.raises(IndexError, match=says):
        x[key] = 0
    assert_matches(x, HOST)


def test_slices_are_views_and_elements_are_values():
    def program(xp, x):
        view = x[1:4]
        view[::2] = 50
        x[0], x[1] = x[1], x[0]
        x[[4, 4, 4]] = xp.asarray([1.0, 2.0, 3.0])
        x[xp.asarray([5, 6, 7])] = x[6:9]
        return x

    check(program, np.arange(10.0))


def test_large_masks():
    check(lambda xp, x: x[x > 3], sample(300_007))
    check(lambda xp, x: x.T[x.T > 3], sample((301, 307)))


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, x: xp.take(x, [2, 0], 1),
        lambda xp, x: xp.take_along_axis(x, xp.argmax(x, 1, keepdims=True), 1),
        lambda xp, x: xp.stack(xp.nonzero(x > 0)),
        lambda xp, x: xp.concatenate([x, x[:, :2] > 0], 1),
        lambda xp, x: xp.hstack([x, x]),
        lambda xp, x: xp.vstack([x[0, 0], x[1]]),
        lambda xp, x: xp.column_stack([x[0, :, 0], x[1]]),
        lambda xp, x: xp.repeat(x, 2),
        lambda xp, x: xp.repeat(x, [1, 0, 3, 2, 1], 0),
        lambda xp, x: xp.tile(x[0], (2, 1, 2)),
        lambda xp, x: xp.roll(x, (1, -9), (0, 2)),
        lambda xp, x: xp.roll(x, 11),
        lambda xp, x: xp.flip(xp.moveaxis(x, (0, 1), (2, 0)), 1).reshape(-1, 5),
        lambda xp, x: xp.squeeze(xp.expand_dims(x, (0, -1))),
        lambda xp, x: xp.triu(x, 1) - xp.tril(x, -2),
        lambda xp, x: xp.diag(xp.diag(x[0], 1), -1),
        lambda xp, x: x.reshape(7, -1, order="F"),
    ],
)
def test_rearranging(function):
    check(function, HOST)


def test_indices_cost_one_read_at_most_and_none_if_the_host_has_them():
    host = sample((5, 7))
    x = gpula.asarray(host)

    def bytes_read(work):
        before = gpula.stats()["bytes_downloaded"]
        work()
        return gpula.stats()["bytes_downloaded"] - before

    for index in ([4, -5], np.array([4, 0], "uint8")):
        assert bytes_read(lambda i=index: (x[i], x[i, i], gpula.take(x, i, axis=1))) == 0
        assert bytes_read(lambda i=index: x.__setitem__(i, x[i])) == 0
        assert_matches(x[index, index], host[index, index])
    assert bytes_read(lambda: x[gpula.asarray([4, -5])]) == 8
    for bad in (5, -6):
        for index in ([0, bad], np.array([bad]), gpula.asarray([bad, 0])):
            with pytest.raises(IndexError, match=f"index {bad} is out of bounds .* size 5"):
                x[index]
