"""Random programs of lazy results, views and in-place writes, run beside NumPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import assert_matches, sample

import gpula

# Each step keeps the shape (4, 4), so that any step can follow any other.
STEPS = {
    "add": lambda xp, a, b: a + b,
    "scale": lambda xp, a, b: a * -1.0,
    "transpose": lambda xp, a, b: a.T,
    "reverse": lambda xp, a, b: a[::-1],
    "centre": lambda xp, a, b: a - b.max(axis=0),
    "add in place": lambda xp, a, b: a.__iadd__(b),
    "shift rows": lambda xp, a, b: a.__setitem__(np.s_[1:], b[:-1]),
    "write column": lambda xp, a, b: a.__setitem__(np.s_[:, 2], b[1].copy()),
    "write mask": lambda xp, a, b: a.__setitem__(b > 0, 1.0),
}
indices = st.integers(0, 20)


@given(st.lists(st.tuples(st.sampled_from(list(STEPS)), indices, indices), min_size=3, max_size=9))
def test_programs_match_numpy(program):
    expected = [sample((4, 4), seed=seed) for seed in (1, 2)]
    actual = [gpula.asarray(x) for x in expected]
    for step, first, second in program:
        for xp, values in ((np, expected), (gpula, actual)):
            result = STEPS[step](xp, values[first % len(values)], values[second % len(values)])
            if result is not None:
                values.append(result)
    for ours, theirs in zip(actual, expected, strict=True):
        assert_matches(ours, theirs)
