"""Cold caches: warming up, what the user is told, and workers in trouble."""

import pytest
from support import run_python
from test_builds import WORKERS, cold_gpu

import gpula

IS_NVIDIA = gpula.current_device().id.startswith("nvidia:gpu")

TERMINAL = """
        import io, sys

        class Terminal(io.StringIO):
            def isatty(self):
                return True

        sys.stderr = Terminal()
"""


def test_a_worker_that_dies_costs_only_time(tmp_path):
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
    run_python(WORKERS + code, **cold_gpu(tmp_path))


def test_a_bad_count_of_workers_is_refused(tmp_path):
    code = "gpula.ones(2, 'float32').tolist()"
    done = run_python(code, status=1, **{**cold_gpu(tmp_path), "GPULA_BUILD_JOBS": "many"})
    assert 'GPULA_BUILD_JOBS is "many"; set it to a count' in done.stderr


def test_a_long_wait_for_builds_is_announced_once(tmp_path):
    code = """
        import time
        start, step = time.monotonic(), 0
        while time.monotonic() - start < 1.5:
            step += 1
            gpula.Kernel(f"kernel void f(global int* x) {{ *x = {step}; }}").build()
        print(sys.stderr.getvalue())
    """
    told = run_python(TERMINAL + "        gpula.empty(1)" + code, GPULA_CACHE_DIR=tmp_path).stdout
    assert told.count("Building kernels for ") == told.count("gpula.warm_up()") == 1
    assert "%" not in told


@pytest.mark.skipif(not IS_NVIDIA, reason="needs NVIDIA's compiler")
def test_machine_code_is_cached_where_the_driver_would_give_ptx(tmp_path):
    run_python("assert (gpula.asarray([1.0]) + 1).tolist() == [2]", GPULA_CACHE_DIR=tmp_path)
    assert any(b"\x7fELF" in record.read_bytes() for record in (tmp_path / "devices").iterdir())


@pytest.mark.skipif(not IS_NVIDIA, reason="needs NVIDIA's compiler")
def test_opening_a_gpu_starts_the_likely_builds(tmp_path):
    assert (
        run_python(WORKERS + "        print(len(workers()))", GPULA_CACHE_DIR=tmp_path).stdout
        == "0\n"
    )
    run_python(
        WORKERS + "        while not workers(): pass",
        GPULA_CACHE_DIR=tmp_path,
        GPULA_WARM_UP=None,
        GPULA_BUILD_JOBS=4,
    )


def test_after_a_warm_up_the_usual_work_builds_nothing(tmp_path):
    code = """
        assert gpula.warm_up(dtypes=["float32"]) > 10
        assert gpula.warm_up(dtypes=["float32"]) == 0
        print(sys.stderr.getvalue())
    """
    shown = run_python(TERMINAL + code, GPULA_CACHE_DIR=tmp_path).stdout
    assert shown.count("100%") >= 2
    assert "warm_up()" not in shown
    code = """
        host = np.random.default_rng(0).standard_normal((96, 96), np.float32)
        a = gpula.asarray(host)
        np.testing.assert_allclose((a @ a).to_numpy(), host @ host, atol=1e-4)
        gpula.synchronize(gpula.linalg.solve(a, a[:, 0]), *gpula.linalg.qr(a))
        gpula.synchronize(*gpula.linalg.eigh(a))
        gpula.synchronize(*gpula.linalg.svd(a), a.sum(), a.mean(axis=0), gpula.sort(a.reshape(-1)))
        assert gpula.stats()["kernels_compiled"] == 0
    """
    run_python(code, GPULA_CACHE_DIR=tmp_path)
