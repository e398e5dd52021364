"""How kernels come to be built: by whom, how often, and what the user is told."""

import pytest
from support import run_python

import gpula

IS_NVIDIA = gpula.current_device().id.startswith("nvidia:gpu")

TERMINAL = """
        import io, sys

        class Terminal(io.StringIO):
            def isatty(self):
                return True

        sys.stderr = Terminal()
"""

WORKERS = """
        import os, pathlib, signal

        def workers():
            found = []
            for process in pathlib.Path("/proc").glob("[0-9]*"):
                try:
                    status = (process / "stat").read_text()
                except OSError:
                    continue
                if "(gpula-probe)" in status and int(status.split()[3]) == os.getpid():
                    found.append(int(process.name))
            return found

        a = np.random.default_rng(0).integers(9, size=(20, 20)).astype("float32")
        x = gpula.asarray(a)
"""


@pytest.fixture
def cold(tmp_path):
    return {"GPULA_CACHE_DIR": tmp_path}


@pytest.fixture
def cold_gpu(cold):
    """Only GPUs have workers."""
    is_gpu = gpula.current_device().type == "gpu"
    return {**cold, "GPULA_BUILD_JOBS": 2, **({} if is_gpu else {"GPULA_PROFILE": "apple"})}


def test_loads_from_the_cache_are_not_counted_as_builds(cold):
    code = """
        assert (gpula.asarray([1, 2], "float32") + 1).tolist() == [2, 3]
        print(gpula.stats()["kernels_compiled"])
    """
    assert [int(run_python(code, **cold).stdout) for _ in range(2)] == [1, 0]


def test_workers_change_no_result_or_counter_and_fill_the_cache(cold_gpu, tmp_path):
    code = """
        np.testing.assert_array_equal((x @ x).to_numpy(), a @ a)
        stats = gpula.stats()
        print(len(workers()) > 0, stats.pop("kernels_compiled"), stats)
    """
    first, second = (run_python(WORKERS + code, **cold_gpu).stdout.split(" ", 2) for _ in range(2))
    alone = {**cold_gpu, "GPULA_BUILD_JOBS": 0, "GPULA_CACHE_DIR": tmp_path / "other"}
    assert run_python(WORKERS + code, **alone).stdout.split(" ", 2) == ["False", *first[1:]]
    assert first[0] == "True"
    assert int(first[1]) > 0
    assert second == ["False", "0", first[2]]


def test_a_worker_that_dies_costs_only_time(cold_gpu):
    code = """
        import threading

        killed = []

        def kill_a_worker():
            while not killed:
                killed.extend(workers())
            os.kill(killed[0], signal.SIGKILL)

        threading.Thread(target=kill_a_worker, daemon=True).start()
        np.testing.assert_array_equal((x @ x).to_numpy(), a @ a)
        assert killed
    """
    run_python(WORKERS + code, **cold_gpu)


def test_a_bad_count_of_workers_is_refused(cold_gpu):
    code = "gpula.ones(2, 'float32').tolist()"
    done = run_python(code, status=1, **{**cold_gpu, "GPULA_BUILD_JOBS": "many"})
    assert 'GPULA_BUILD_JOBS is "many"; set it to a count' in done.stderr


def test_a_long_wait_for_builds_is_announced_once(cold):
    code = """
        import time
        start, step = time.monotonic(), 0
        while time.monotonic() - start < 1.5:
            step += 1
            gpula.Kernel(f"kernel void f(global int* x) {{ *x = {step}; }}").build()
        print(sys.stderr.getvalue())
    """
    told = run_python(TERMINAL + "        gpula.empty(1)" + code, **cold).stdout
    assert told.count("Building kernels for ") == told.count("gpula.warm_up()") == 1
    assert "%" not in told


@pytest.mark.skipif(not IS_NVIDIA, reason="needs NVIDIA's compiler")
def test_machine_code_is_cached_where_the_driver_would_give_ptx(cold, tmp_path):
    run_python("assert (gpula.asarray([1.0]) + 1).tolist() == [2]", **cold)
    assert any(b"\x7fELF" in record.read_bytes() for record in (tmp_path / "devices").iterdir())


@pytest.mark.skipif(not IS_NVIDIA, reason="needs NVIDIA's compiler")
def test_opening_a_gpu_starts_the_likely_builds(cold):
    assert run_python(WORKERS + "        print(len(workers()))", **cold).stdout == "0\n"
    run_python(
        WORKERS + "        while not workers(): pass",
        **cold,
        GPULA_WARM_UP=None,
        GPULA_BUILD_JOBS=4,
    )


def test_warm_up_refuses_other_types():
    with pytest.raises(TypeError, match="warm_up takes real and complex floating types, not int32"):
        gpula.warm_up(dtypes=["int32"])
