"""Drivers that hang, reset, round roughly, allow little or miscompile."""

import subprocess
import sys

import pytest
from machines import POCL, posing_as
from support import needs_linux, run_python

import gpula


@pytest.fixture
def faulty(machine):
    machine.register(POCL)
    machine.add_layer()
    return machine


def test_a_hang_or_a_reset_is_explained(faulty):
    faulty.run("""
        import os, pytest
        x = gpula.asarray([1.0])
        gpula.synchronize(x + x)
        for fault, work in [
            ("HANG", gpula.synchronize),
            ("RESET", gpula.synchronize),
            ("RESET", x.tolist),
            ("RESET", lambda: gpula.synchronize(x + x)),
        ]:
            os.environ[f"FAULT_{fault}"] = "1"
            with pytest.raises(gpula.DeviceError, match="pocl:cpu:0 failed.* reset.*watchdog"):
                work()
            del os.environ[f"FAULT_{fault}"]
    """)


def test_rough_float_division_and_roots_are_corrected(faulty):
    def rough(value):
        return f"as_float(as_int({value}) + (as_int({value}) % 5) - 2)"

    rules = [
        f"DIVIDE(type, a, b) ((a) / (b))=>DIVIDE(type, a, b) {rough('(a) / (b)')}",
        f"SQUARE_ROOT(type, a) sqrt(a)=>SQUARE_ROOT(type, a) {rough('sqrt(a)')}",
        f"= x / y;=>= {rough('x / y')};",
        f"= sqrt(x);=>= {rough('sqrt(x)')};",
    ]
    code = """
        np.seterr(all="ignore")
        a, b = np.random.default_rng(0).integers(2**32, size=(2, 200_000), dtype="u4").view("f4")
        ends = np.float32([0, -0.0, 1, 3, np.inf, -np.inf, np.nan, 2**-149, 2**-126, 3.4e38])
        a[:100], b[:100] = np.repeat(ends, 10), np.tile(ends, 10)
        x, y = gpula.asarray(a), gpula.asarray(b)
        np.testing.assert_array_equal(gpula.sqrt(x).to_numpy(), np.sqrt(a))
        found, expected = (x / y).to_numpy(), a / b
        # A subnormal quotient is rounded twice.
        tiny = abs(expected) <= 2**-126
        np.testing.assert_array_equal(found[~tiny], expected[~tiny])
        np.testing.assert_allclose(found[tiny], expected[tiny], rtol=0, atol=2**-149)
    """
    faulty.run(code, FAULT_ROUGH_DIVISION=1, FAULT_REPLACE="\n".join(rules))


def test_kernels_that_can_run_only_small_groups(faulty):
    code = """
        a = np.arange(200 * 200, dtype="int32").reshape(200, 200) % 7
        x = gpula.asarray(a)
        assert (x + x.T).sum() == 2 * a.sum()
        np.testing.assert_array_equal((x @ x).to_numpy(), a @ a)
    """
    assert "reductions" not in faulty.run(code, GPULA_PROFILE="radeon", FAULT_GROUP=64).stderr


def test_many_views_of_high_rank_fit_a_kilobyte_of_arguments():
    code = """
        a = np.arange(2**12, dtype="float32").reshape((2,) * 12)
        x, rng = gpula.asarray(a), np.random.default_rng(0)
        found, expected = x, a
        for _ in range(9):
            axes = tuple(map(int, rng.permutation(12)))
            found, expected = found + x.transpose(axes), expected + a.transpose(axes)
        np.testing.assert_array_equal(found.to_numpy(), expected)
    """
    run_python(code, GPULA_PROFILE="radeon")


@needs_linux
@pytest.mark.skipif(gpula.current_device().type != "cpu", reason="only a CPU uses the stack")
def test_products_on_a_small_stack():
    code = "import gpula; x = gpula.ones((300, 300)); assert (x @ x).sum() == 300**3"
    subprocess.run(
        ["sh", "-c", 'ulimit -s 384; exec "$0" -c "$1"', sys.executable, code], check=True
    )


@pytest.mark.parametrize(
    ("n", "kernel", "mark"),
    [(2, "DirectProduct product,", "* sum :"), (130, "#define TILE_M 32", "* (sum)")],
)
def test_other_kernels_serve_when_one_is_miscompiled(faulty, n, kernel, mark):
    # ViennaCL has no product for integers, so it cannot be what serves.
    code = f"x = gpula.full(({n}, {n}), 3, 'int32'); print(np.unique((x @ x).tolist()))"
    done = faulty.run(code, GPULA_PROFILE="radeon", FAULT_ONLY_IN=kernel, FAULT_MISCOMPILE=mark)
    assert done.stdout == f"[{9 * n}]\n"
    assert done.stderr.count("failed its self-check") == 1


def test_the_pool_caches_at_most_a_quarter_of_a_card(machine):
    machine.register(POCL)
    machine.allow_posing()
    code = """
        arrays = [gpula.empty(2**20, "uint8") for _ in range(60)]
        del arrays
        assert 0 < gpula.stats()["bytes_cached"] <= 2**24
    """
    machine.run(code, **posing_as({"memory": 2**26}))


SUMS = """
    import warnings
    warnings.simplefilter("always")
    a = np.arange(9000, dtype="float32") % 7
    x = gpula.asarray(a)
    assert x.sum() == x.sum() == a.sum()
    np.testing.assert_array_equal(x.cumsum().to_numpy(), a.cumsum())
    print(gpula.stats()["kernels_compiled"])
"""


def test_plain_kernels_serve_where_barriers_fail_and_that_is_remembered(faulty):
    faulty.variables.update(GPULA_PROFILE="radeon", FAULT_REPLACE="barrier(CLK_LOCAL_MEM_FENCE)=>")
    first = faulty.run(SUMS)
    for record in (faulty.root / "cache/devices").iterdir():
        if b"\nprogram\n" in record.read_bytes():
            record.unlink()
    second = faulty.run(SUMS)
    for done in (first, second):
        for family in ("reductions", "running sums"):
            assert done.stderr.count(f"{family} failed their self-check") == 1
    assert 0 < int(second.stdout) < int(first.stdout)


def test_the_check_finds_a_driver_that_loses_bytes_as_mesa_did(faulty):
    code = "assert gpula.asarray(np.arange(100) == 3).any()"
    rule = "merged(state, mine[=>merged(nothing(), mine["
    done = faulty.run(code, GPULA_PROFILE="radeon", FAULT_ONLY_IN="#define ANY", FAULT_REPLACE=rule)
    assert "reductions failed their self-check" in done.stderr


def test_a_family_that_is_wrong_both_ways_is_refused(faulty):
    code = """
        import pytest
        x = gpula.asarray([1, 2], "float32")
        with pytest.raises(gpula.DeviceError, match="reductions give wrong answers.*Upgrade"):
            x.sum()
        assert x.tolist() == [1, 2]
    """
    rule = "= UNSCALED(state.total);=>= UNSCALED(state.total) + 1;"
    faulty.run(code, GPULA_PROFILE="radeon", FAULT_REPLACE=rule)
