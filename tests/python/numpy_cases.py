"""Reads numpy_cases.txt, and runs one of its lines with NumPy and with gpula."""

import ast
import math
import re
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import gpula


def cases():
    """Each line's topic and text."""
    topic = None
    for line in Path(__file__).with_suffix(".txt").read_text().splitlines():
        if re.fullmatch(r"\[[a-z ]+\]", line):
            topic = line[1:-1]
        elif line and not line.startswith("#"):
            yield topic, line


def steps_to_one(n):
    count = 0
    while n != 1:
        n, count = n // 2 if n % 2 == 0 else 3 * n + 1, count + 1
    return count


def host_data():
    rng = np.random.default_rng(1)
    v = np.array([0.3, -1.2, 2.1, 0.75, -0.4, 1.6, -0.05])
    a = rng.normal(size=(3, 4))
    return {
        "v": v, "w": rng.normal(size=7), "p": rng.uniform(0.2, 1.5, 7), "u": v / 3,
        "z": v + 1j * rng.normal(size=7), "i": np.array([3, 1, 5, 1, 0, 2, 3]),
        "m": np.array([True, False, True, True, False, False, True]),
        "odd": np.array([0.0, np.nan, np.inf, -2.5, -np.inf, 1e-3, 8.0]),
        "A": a, "B": rng.normal(size=(4, 3)), "S": a @ a.T, "T": rng.normal(size=(2, 3, 4)),
        "N": np.where(np.eye(3, 4, dtype=bool), np.nan, a),
    }  # fmt: skip


def run(code, namespace, convert):
    names = {name: convert(x) for name, x in host_data().items()}
    names.update(np=namespace, math=math, steps_to_one=steps_to_one)
    *statements, last = ast.parse(code).body
    if not isinstance(last, ast.Expr):
        statements, last = [*statements, last], ast.parse("None").body[0]
    exec(compile(ast.Module(statements, []), code, "exec"), names)
    return eval(compile(ast.Expression(last.value), code, "eval"), names)


def assert_same(ours, theirs, place="result", on_device=True):
    if isinstance(theirs, (tuple, list)):
        assert isinstance(ours, type(theirs)) and len(ours) == len(theirs), place
        for position, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{place}[{position}]", on_device)
    elif isinstance(theirs, (np.ndarray, np.number, np.bool_)) and theirs.dtype.kind in "biufc":
        assert isinstance(ours, gpula.Array) or not (on_device and theirs.ndim), place
        assert np.isscalar(ours) == np.isscalar(theirs), place
        found = np.asarray(ours)
        assert (found.shape, found.dtype) == (theirs.shape, theirs.dtype), place
        tolerance = 1e-6 if theirs.dtype.char in "fF" else 1e-12
        np.testing.assert_allclose(found, theirs, tolerance, tolerance / 10, err_msg=place)
    else:
        assert np.all(ours == theirs) or (ours != ours and theirs != theirs), place


def compare(line):
    marker, _, code = line.partition(" ")
    if re.fullmatch(r"\d\.\d", marker):
        if np.lib.NumpyVersion(np.__version__) < f"{marker}.0":
            pytest.skip(f"needs NumPy {marker}")
    elif marker not in ("!", "~", "="):
        code = line
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if marker == "!":
            with pytest.raises(Exception) as raised:
                run(code, np, np.asarray)
            kind = next(each for each in raised.type.__mro__ if each.__module__ == "builtins")
            with pytest.raises(kind):
                run(code, gpula, gpula.asarray)
            return
        expected = run(code, np, np.asarray)
    with mock.patch.object(gpula._core, "download", wraps=gpula._core.download) as download:
        found = run(code, gpula, gpula.asarray)
    assert marker == "~" or not download.called, "an array was downloaded"
    assert_same(found, expected)
    if marker != "=":
        assert_same(run(code, gpula, np.asarray), expected, "from host data", on_device=False)
