"""Random programs of arithmetic, reductions, views and writes give NumPy's values exactly.

Whatever is pending, fused, stored or overwritten on the way depends on which names live when, so
the programs also drop names and read values at random. Each builds many kernels.
"""

import os
import random

import numpy as np
import pytest

import gpula

SHAPES = [(1, 1), (5, 5), (33, 70), (300, 3), (3, 9001), (2100, 130)]
MATRIX = """
    {m} + {m}; {m} * 3 - {m}; {m} - {r}; {m} * {c}[:, None]; {m} + {s}; -{m}; {m}; {m}[::-1]
    {m} - {m}.max(axis=1, keepdims=True); {m} + {m}.sum(axis=0); xp.roll({m}, 1, 1); {m}.T.copy().T
    xp.where({m} > {m}.min(), {m}, 7); {m}[{m}.argmax(axis=1) % len({m})]; {c}[:, None] * {r}
"""
ROW = "{m}.sum(axis=0); ({m} * {m}).min(axis=0); {m}[0]; {r} + {r}; {c} @ {m}; {r} - {r}.max()"
COLUMN = "{m}.sum(axis=1); {m}.argmin(axis=1); {m}[:, -1]; {c} * {s}; {m} @ {r}; {c}[::-1] + 1"
SCALAR = "{m}.sum(); {c} @ {c}; {r}.max(); {m}[-1, 0]; {s} + {s}; ({m} ^ {m}).max()"
EFFECTS = """
    {m}[...] = {M}; {m}[...] += {M}; {m} -= {M}; {m}[0] = {R}; {m}[:, 0] += {C}; {r} += {R}
    {c}[...] = {C}; {m}[1:] = {m}[:-1]; {m}[0, 0] = {S}; {m}[::2] = 1; {m}[:, 1:] += {m}[:, :-1] * 2
    wait({m}, {m}); wait({c}, {r}, {s}); wait(); seen.append(int({S})); seen.append(np.array({M}))
"""


def choices(text):
    return [form.strip() for line in text.strip().splitlines() for form in line.split(";")]


FORMS = {"M": choices(MATRIX), "R": choices(ROW), "C": choices(COLUMN), "S": choices(SCALAR)}


class Filler:
    """A small letter becomes a name of that kind, and a capital an expression."""

    def __init__(self, rng):
        self.rng = rng

    def __getitem__(self, kind):
        if kind.islower():
            return f"{kind}{self.rng.randrange(3)}"
        return f"({self.rng.choice(FORMS[kind]).format_map(self)})"


def program(seed):
    rng = random.Random(seed)
    assignments = ["{m} = {M}", "{m} = {M} + {M}", "{r} = {R}", "{c} = {C}", "{s} = {S}"]
    lines = [rng.choice(rng.choice([assignments] * 2 + [choices(EFFECTS)])) for _ in range(30)]
    return "\n".join(line.format_map(Filler(rng)) for line in lines)


def outcome(xp, text, shape):
    rng = np.random.default_rng(0)
    names = {}
    for kind, extents in {"m": shape, "r": shape[1], "c": shape[0], "s": 1}.items():
        for i in range(3):
            x = xp.asarray(rng.integers(-9, 10, extents))
            names[f"{kind}{i}"] = x[0] if kind == "s" else x
    del x
    seen, wait = [], gpula.synchronize if xp is gpula else lambda *arrays: None
    with np.errstate(over="ignore") if xp is np else np.errstate():
        exec(text, {"xp": xp, "np": np, "seen": seen, "wait": wait}, names)
    return seen + [np.asarray(x) for x in names.values()]


@pytest.mark.parametrize("seed", range(int(os.environ.get("GPULA_TEST_PROGRAMS", "12"))))
def test_a_random_program(seed):
    text, shape = program(seed), SHAPES[seed % len(SHAPES)]
    for ours, theirs in zip(outcome(gpula, text, shape), outcome(np, text, shape), strict=True):
        np.testing.assert_array_equal(ours, theirs, err_msg=text)
