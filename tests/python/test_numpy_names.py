"""NumPy's names, and leaving the device. test_numpy_functions.py compares all the functions."""

import inspect
import io
import math
import pickle
import random
import re
from pathlib import Path

import numpy as np
import pytest
from numpy_cases import cases, compare
from support import REAL, assert_matches, needs_doubles, run_python, sample

import gpula

HERE = Path(__file__).parent
FUNCTIONS = [
    name
    for name in np.__all__
    if callable(getattr(np, name)) and not isinstance(getattr(np, name), type) and name[0] != "_"
]
OURS = [name for name in FUNCTIONS if hasattr(gpula, name)]
# Made by gpula, as opposed to NumPy's own helpers for types and settings.
WRITTEN = [name for name in OURS if getattr(gpula, name) is not getattr(np, name)]


def test_most_of_numpys_functions_exist_and_are_documented():
    assert len(OURS) >= 355
    page = (HERE.parents[1] / "docs" / "numpy-names.md").read_text()
    listed = set(re.findall(r"`(\w+)`", page.split("\n## ")[1]))
    assert listed & set(FUNCTIONS) == set(OURS), "run scripts/numpy-names"


def test_some_test_names_every_function():
    text = " ".join(path.read_text() for path in HERE.glob("*.*") if path.is_file())
    tested = {id(getattr(gpula, word)) for word in set(re.findall(r"\w+", text)) & set(WRITTEN)}
    assert [name for name in WRITTEN if id(getattr(gpula, name)) not in tested] == []


@pytest.mark.parametrize("module", ["", "linalg"])
def test_functions_take_numpys_keywords(module):
    theirs, ours = (getattr(each, module, each) for each in (np, gpula))
    # Arguments that NumPy has dropped or is about to, or that mean nothing on a device.
    unsupported = {"like", "ndmax", "einsum_call", "newshape", "interpolation", "bias", "ddof"}
    lacking = []
    for name in set(theirs.__all__) & set(vars(ours)):
        try:
            wanted, taken = (inspect.signature(getattr(x, name)).parameters for x in (theirs, ours))
        except (TypeError, ValueError):
            continue
        if isinstance(getattr(theirs, name), (type, np.ufunc)) or name.startswith("unique_"):
            continue
        if not any(each.kind == each.VAR_KEYWORD for each in taken.values()):
            named = (each.POSITIONAL_OR_KEYWORD for each in wanted.values())
            kinds = {*named, inspect.Parameter.KEYWORD_ONLY}
            missing = {k for k, each in wanted.items() if each.kind in kinds} - {
                k for k, each in taken.items() if each.kind in kinds
            }
            lacking += [(name, each) for each in missing - unsupported]
    assert lacking == []


@needs_doubles
@pytest.mark.parametrize(
    "line",
    [line for topic, line in cases() if topic in ("types", "methods", "text")],
    ids=lambda line: line[:40],
)
def test_lines_that_build_few_kernels(line):
    compare(line)


def test_a_missing_name_says_what_to_do():
    with pytest.raises(
        AttributeError, match=r"numpy\.busday_count has no device version.*to_numpy"
    ):
        _ = gpula.busday_count
    assert not hasattr(gpula, "float16")
    with pytest.raises(AttributeError, match=r"to_numpy\(\)\.data"):
        _ = gpula.ones(1).data


def test_element_types_are_still_dtypes():
    kind = gpula.float32
    assert isinstance(kind, np.dtype) and (kind.name, kind.itemsize, str(kind)) == (
        "float32",
        4,
        "float32",
    )
    assert {kind: 1}[np.zeros(1, kind).dtype] and kind == np.float32 == kind != gpula.int32
    assert gpula.int8 < kind <= kind < gpula.float64 >= kind > gpula.bool and kind * 2 == "2f4"
    assert (
        pickle.loads(pickle.dumps(kind)) == kind
        and pickle.loads(pickle.dumps(gpula.exp)) is gpula.exp
    )


@pytest.mark.parametrize("xp", [np, gpula])
def test_files(xp, tmp_path):
    host = sample((3, 4))
    x = gpula.asarray(host)
    xp.save(tmp_path / "x", x.T)
    assert_matches(gpula.load(tmp_path / "x.npy"), host.T)
    assert isinstance(gpula.load(tmp_path / "x.npy", mmap_mode="r"), np.memmap)
    for write in (xp.savez, xp.savez_compressed):
        write(tmp_path / "both", x, names=np.array(["a", "b"]), corner=x[0, 0])
        with gpula.load(tmp_path / "both.npz") as archive:
            assert sorted(archive) == ["arr_0", "corner", "names"]
            assert_matches(archive["arr_0"], host)
            assert (
                archive["names"].tolist() == ["a", "b"] and archive["corner"].item() == host[0, 0]
            )
    text = io.StringIO()
    xp.savetxt(text, x, fmt="%g")
    assert_matches(gpula.loadtxt(text.getvalue().splitlines(), REAL), host)
    x.tofile(tmp_path / "raw")
    assert_matches(gpula.fromfile(tmp_path / "raw", REAL), host.ravel())
    for found in (gpula.asnumpy(x), x.get(), gpula.asnumpy(host)):
        assert type(found) is np.ndarray and (found == host).all()


@pytest.mark.parametrize(
    ("xp", "name"),
    [(xp, name) for xp in (np, gpula) for name in ("allclose", "array_equal", "array_almost_equal")]
    + [(gpula, "equal"), (gpula, "almost_equal")],
)
def test_assertions(xp, name):
    check, host = getattr(xp.testing, f"assert_{name}"), sample(3)
    check(gpula.asarray(host), gpula.asarray(host))
    with pytest.raises(AssertionError):
        check(gpula.asarray(host), gpula.asarray(host + 1))


def test_a_host_array_that_is_written_takes_the_values():
    host, x = np.ones(3, REAL), gpula.asarray(sample(3))
    same = host
    host += x
    assert host is same and (host == sample(3) + 1).all()
    np.copyto(host, x)
    assert (host == sample(3)).all()


def test_print_options_apply():
    host = sample(12) / 7
    with gpula.printoptions(precision=2, threshold=8, edgeitems=2):
        assert str(gpula.asarray(host)) == str(host)


@pytest.mark.parametrize("compute", [gpula.log, lambda x: 1 / x, np.reciprocal])
def test_errstate_can_raise(compute):
    with gpula.errstate(all="raise"):
        assert compute(gpula.ones(2)).size == 2 and gpula.sinc(gpula.zeros(2)).all()
        with pytest.raises(FloatingPointError, match="divide by zero"):
            compute(gpula.zeros(2))


def test_vectorize_refuses_a_function_whose_results_vary():
    with pytest.raises(TypeError, match=r"two results for one input.*to_numpy"):
        gpula.vectorize(lambda x: x + random.random())(gpula.ones(2))


def test_labels_are_drawn_where_their_positions_would_be():
    names = ["a", "bb", "c"]
    for draw in (
        lambda rng, x: rng.choice(x, 5, p=[0.2, 0.3, 0.5]),
        lambda rng, x: rng.permutation(x),
    ):
        labels, positions = (draw(gpula.random.default_rng(1), x) for x in (names, 3))
        assert labels.tolist() == [names[i] for i in positions.tolist()]


def bump(x):
    return math.exp(-x * x)


def test_vectorize_takes_one_run_for_each_branch_however_many_elements():
    host = np.linspace(-1, 1, 5000, dtype=REAL)
    found = gpula.vectorize(lambda x: bump(x) if x > 0 else -x)(gpula.asarray(host))
    assert_matches(found, np.where(host > 0, np.exp(-host * host), -host), rtol=1e-12)


def test_integers_beside_floats_need_no_doubles():
    run_python(
        """
        x, i = gpula.ones(2, "float32"), gpula.arange(2)
        found = [gpula.average(x, weights=i), gpula.mgrid[:2, :1:2j], gpula.convolve(x, i)]
        assert all(each.dtype == "float32" for each in found)
        assert found[0] == 1 and found[2].tolist() == [0, 1, 1]
        """,
        GPULA_PROFILE="apple",
    )
