"""Scans long enough that, on an NVIDIA card, work-groups wait for each other's totals."""

import numpy as np
import pytest
from support import REAL, REALS, assert_matches, run_python, sweep

import gpula

LENGTH = 2**24 + 4099


@pytest.mark.parametrize("dtype", sweep([REAL, "int64"], [*REALS, "int64", "complex64"]))
@pytest.mark.parametrize("rows", [1, 3])
def test_sums_of_whole_numbers_are_exact(dtype, rows):
    x = np.random.default_rng(rows).integers(-9, 10, (rows, LENGTH // rows)).astype(dtype)
    assert_matches(gpula.asarray(x).cumsum(1), x.cumsum(1))


@pytest.mark.parametrize("dtype", sweep([REAL], REALS))
def test_huge_terms_overflow_only_where_a_loop_does(dtype):
    x, top = np.zeros(LENGTH, dtype), np.finfo(dtype).max
    x[[5, 5000, 5001, 900_000, 10**7, 10**7 + 9000]] = -top, top, top, -top, np.inf, -np.inf
    with np.errstate(invalid="ignore"):
        assert_matches(gpula.asarray(x).cumsum(), x.cumsum())


DIGEST = f"""
import hashlib, gpula
x = gpula.random.default_rng(0).standard_normal({LENGTH})
print(hashlib.sha256(x.cumsum().to_numpy()).hexdigest())
"""


def test_the_bits_are_the_same_whether_groups_wait_or_give_up():
    digests = {run_python(DIGEST, GPULA_GROUP_WAITS=looks).stdout for looks in (0, 1, 10**9)}
    assert len(digests) == 1
