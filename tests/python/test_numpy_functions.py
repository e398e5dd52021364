"""NumPy's functions give NumPy's results, from device arrays and from host data."""

import pytest
from numpy_cases import cases, compare
from support import needs_doubles


@needs_doubles
@pytest.mark.parametrize("line", [line for _, line in cases()], ids=lambda line: line[:40])
def test_a_line_means_what_it_does_in_numpy(line):
    compare(line)
