import subprocess
import sys

import pytest
from machines import POCL
from support import HAS_DOUBLE

import gpula


def rows_of(report):
    lines = [line.strip("|").split("|") for line in report.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line] for line in lines[1:]]


def test_the_command_times_and_checks_each_tier():
    command = [sys.executable, "-m", "gpula", "bench", "--seconds", "1"]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert gpula.current_device().name in report
    rows = rows_of(report)
    assert {row[-1] for row in rows} == {"ok"}
    speeds = {(work, method): speed for work, method, _, speed, *_ in rows}
    for tier in ["portable", "viennacl"] + ["ozaki"] * HAS_DOUBLE:
        work = "double product" if HAS_DOUBLE else "float product"
        assert float(speeds[work, tier].split()[0]) > 0


def test_a_miscompiled_tier_is_reported(machine):
    machine.register(POCL)
    machine.add_layer()
    code = "found = gpula.benchmark(seconds=0.1); print(found); assert not found.passed"
    report = machine.run(code, FAULT_MISCOMPILE="* (sum)").stdout
    verdicts = {(row[0], row[1]): row[-1] for row in rows_of(report)}
    assert verdicts["float product", "portable"] == "FAILED"
    assert verdicts["float product", "viennacl"] == "ok"


@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_the_time_must_be_positive(seconds):
    with pytest.raises(ValueError, match="positive time"):
        gpula.benchmark(seconds=seconds)
