import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import DTYPES, assert_matches, sample

import gpula

FORMAT_1 = Path(__file__).parent / "fixtures/format-1.pickle"


@pytest.mark.parametrize("dtype", DTYPES)
def test_pickles_keep_arrays_whole(dtype):
    for host in (
        sample((3, 4), dtype),
        sample((3, 4), dtype).T,
        sample((), dtype),
        sample((0, 2), dtype),
    ):
        assert_matches(pickle.loads(pickle.dumps(gpula.asarray(host))), host)


def test_copies_are_independent():
    x = gpula.zeros(3)
    copies = copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x[::2]))
    x += 1
    assert [each.tolist() for each in copies] == [[0, 0, 0], [0, 0, 0], [0, 0]]


def test_format_1_opens():
    stored = pickle.loads(FORMAT_1.read_bytes())
    assert_matches(stored["matrix"], np.array([[1.5, np.nan], [-np.inf, 4]]))
    assert_matches(stored["transposed"], np.arange(6, dtype="int16").reshape(2, 3).T)
    assert_matches(stored["scalar"], np.complex64(1 + 2j))


def test_a_machine_with_no_device_gets_numpy_arrays(machine):
    done = machine.run(f"""
        import pickle
        matrix = pickle.load(open({str(FORMAT_1)!r}, "rb"))["matrix"]
        assert type(matrix) is np.ndarray and matrix[0, 0] == 1.5
    """)
    assert "opened as a NumPy array" in done.stderr


@pytest.mark.parametrize(("offset", "says"), [(8, "Upgrade gpula"), (60, "damaged")])
def test_newer_and_damaged_files_are_refused(offset, says):
    data = bytearray(pickle.dumps(gpula.ones(4)))
    data[data.index(b"gpulaARR") + offset] += 1
    with pytest.raises(ValueError, match=says):
        pickle.loads(data)
