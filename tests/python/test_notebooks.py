"""Notebooks that were written for NumPy give its results with only the import changed."""

import types
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from support import needs_doubles

import gpula
from gpula._fetching import fetched

NOTEBOOKS = sorted(Path(__file__).with_name("notebooks").glob("*.py"))
matplotlib.use("agg")


class SameDraws:
    """gpula's random numbers as NumPy's arrays, since a seed gives another stream in NumPy."""

    def __init__(self, source):
        self.source = source

    def __getattr__(self, name):
        def draw(*args, **kwargs):
            if name == "shuffle":
                shuffled = gpula.asarray(args[0])
                self.source.shuffle(shuffled)
                args[0][...] = shuffled
                return None
            found = getattr(self.source, name)(*args, **kwargs)
            return SameDraws(found) if name == "default_rng" else fetched(found)

        return draw


def is_numeric(value):
    if isinstance(value, (list, tuple)):
        return len(value) > 0 and all(np.isscalar(each) and is_numeric(each) for each in value)
    return isinstance(value, (np.ndarray, np.number, int, float))


@needs_doubles
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_agrees_with_numpy(path, capsys):
    source, line = path.read_text(), "import numpy as np\n"
    assert source.count(line) == 1
    reference = types.SimpleNamespace(**{**vars(np), "random": SameDraws(gpula.random)})
    reference.fft = np.fft
    theirs, ours = {"np": reference}, {}
    exec(compile(source.replace(line, "\n"), path, "exec"), theirs)
    printed = capsys.readouterr().out
    exec(compile(source.replace(line, "import gpula as np\n"), path, "exec"), ours)
    assert capsys.readouterr().out == printed != ""

    assert sum(isinstance(value, gpula.Array) for value in ours.values()) >= 5
    has_floats = any(getattr(value, "dtype", 0) is np.dtype("float32") for value in theirs.values())
    tolerance = 2e-5 if has_floats else 1e-8
    for name, expected in theirs.items():
        if isinstance(expected, pd.DataFrame):
            pd.testing.assert_frame_equal(ours[name], expected, rtol=tolerance, obj=name)
        elif isinstance(expected, pd.Series):
            pd.testing.assert_series_equal(ours[name], expected, rtol=tolerance, obj=name)
        elif is_numeric(expected):
            found, expected = np.asarray(ours[name]), np.asarray(expected)
            assert (found.shape, found.dtype) == (expected.shape, expected.dtype), name
            scale = np.abs(expected[np.isfinite(expected)].astype(complex)).max(initial=0)
            np.testing.assert_allclose(found, expected, tolerance, tolerance * scale, err_msg=name)
