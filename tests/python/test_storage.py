import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import DTYPES, assert_matches, needs_doubles, sample

import gpula

FORMAT_1 = Path(__file__).parent / "fixtures/format-1.pickle"


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.may_be_empty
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


@needs_doubles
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


def stored_bytes():
    restore, (stored,) = gpula.ones(4).__reduce__()
    return restore, bytearray(stored)


def test_a_change_to_any_byte_is_damage():
    restore, stored = stored_bytes()
    for position in range(len(stored)):
        damaged = stored.copy()
        damaged[position] ^= 2
        with pytest.raises(ValueError, match="damaged"):
            restore(bytes(damaged))


@pytest.mark.parametrize(("number", "says"), [(2, r"format 2.*Upgrade gpula"), (0, "damaged")])
def test_an_intact_array_of_another_format_is_refused(number, says):
    restore, stored = stored_bytes()
    stored[8] = number
    checksum = 0xCBF29CE484222325
    for byte in stored[:-8]:
        checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
    with pytest.raises(ValueError, match=says):
        restore(bytes(stored[:-8]) + checksum.to_bytes(8, "little"))


def test_stored_booleans_may_be_any_byte():
    x = pickle.loads(pickle.dumps(gpula.asarray(np.array([0, 2, 255], "uint8").view(bool))))
    assert x.sum() == 2
