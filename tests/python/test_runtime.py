import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from machines import POCL
from support import assert_matches, needs_linux, run_python, sample

import gpula

SQUARE = "a = gpula.asarray([[1.0, 2], [3, 4]]); assert (a @ a).tolist() == [[7, 10], [15, 22]]"


@needs_linux
def test_use_after_fork_names_spawn():
    done = run_python("""
        import os
        x = gpula.asarray([1.0])
        if os.fork() == 0:
            try:
                x.tolist()
            except gpula.DeviceError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
        assert x.tolist() == [1]
    """)
    assert "spawn" in done.stdout


def test_signal_handlers_survive_start_up_and_builds(tmp_path):
    code = f"""
        import signal
        caught = []
        number = getattr(signal, "SIGUSR1", signal.SIGINT)
        signal.signal(number, lambda *_: caught.append(1))
        {SQUARE}
        signal.raise_signal(number)
        assert caught
    """
    run_python(code, GPULA_CACHE_DIR=tmp_path)


def test_a_shared_damaged_or_unwritable_cache_is_harmless(tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: run_python(SQUARE, GPULA_CACHE_DIR=tmp_path), range(3)))
    records = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert records
    for file in records:
        file.write_bytes(file.read_bytes()[:-40] + b"damaged")
    run_python(SQUARE, GPULA_CACHE_DIR=tmp_path)
    run_python(SQUARE, GPULA_CACHE_DIR="/proc/none")


def test_exit_with_live_arrays_and_queued_work():
    done = run_python("a = gpula.ones((300, 300)); b = a @ a; pending = b + 1")
    assert done.stderr == ""


def test_the_memory_limit():
    code = """
        import pytest
        with pytest.raises(MemoryError, match="does not fit"):
            gpula.empty(10**7)
        kept = gpula.ones(10**6)
        for i in range(20):
            cycle = [kept * i]
            cycle.append(cycle)
            gpula.synchronize(cycle[0])
        assert gpula.stats()["bytes_peak"] <= 3e7
        with pytest.raises(MemoryError, match="set_memory_limit"):
            [gpula.empty(10**6) for _ in range(5)]
        assert kept.sum() == 10**6
    """
    run_python(code, GPULA_MEMORY_LIMIT="3e7")


def test_a_narrow_matrix_is_not_padded():
    before = gpula.stats()["bytes_in_use"]
    narrow = gpula.asarray(np.ones((100_000, 2)))
    assert gpula.stats()["bytes_in_use"] - before <= 1.125 * narrow.nbytes


def test_eight_threads_on_one_device():
    shared = gpula.asarray(sample((40, 40)))

    def work(seed):
        for step in range(20):
            host = sample((40, 40), seed=seed * 100 + step)
            x = gpula.asarray(host)
            x += shared
            assert_matches(
                (x @ shared).sum(0), ((host + sample((40, 40))) @ sample((40, 40))).sum(0)
            )

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_a_wait_can_be_interrupted():
    slow = gpula.Kernel("""kernel void spin(global float* x, int turns) {
        for (int i = 0; i < turns; ++i) x[0] = sqrt(x[0] * x[0]); }""")
    x, turns, seconds = gpula.ones(1, "float32"), 10**5, 0
    while seconds < 0.2:
        turns *= 2
        slow(x, 1, global_size=1)
        gpula.synchronize()
        start = time.perf_counter()
        slow(x, turns, global_size=1)
        gpula.synchronize()
        seconds = time.perf_counter() - start
    for _ in range(8):
        slow(x, turns, global_size=1)
    threading.Timer(0.05, signal.raise_signal, (signal.SIGINT,)).start()
    with pytest.raises(KeyboardInterrupt):
        gpula.synchronize()
    assert x.tolist() == [1]


@pytest.mark.skipif(gpula.current_device().type == "gpu", reason="a GPU would finish too soon")
def test_a_long_factorisation_shows_progress_and_can_be_interrupted():
    done = run_python("""
        import os, signal, sys, pytest

        class Terminal:
            def isatty(self):
                return True

            def write(self, text):
                print(text)
                if "%" in text and "100%" not in text:
                    signal.raise_signal(signal.SIGINT)

            def flush(self):
                pass

        sys.stderr = Terminal()
        x = gpula.random.default_rng(0).standard_normal((9000, 9000))
        with pytest.raises(KeyboardInterrupt):
            gpula.linalg.slogdet(x)
        assert gpula.linalg.det(2 * gpula.eye(3)) == 8
    """)
    assert "LU factorisation [" in done.stdout


@pytest.mark.parametrize(
    ("fault", "error"),
    [("ALLOCATE", "MemoryError"), ("BUILD", "gpula.DeviceError"), ("LAUNCH", "gpula.DeviceError")],
)
def test_injected_faults_lose_nothing(machine, fault, error):
    machine.register(POCL)
    machine.add_layer()
    machine.run(f"""
        import os, pytest
        x = gpula.asarray(np.arange(1000.0))
        pending = x * 2
        os.environ["FAULT_{fault}"] = "kernel"
        for work in (pending.tolist, x.cumsum, lambda: x.fill(0)):
            with pytest.raises({error}, match="pocl:cpu:0"):
                work()
        del os.environ["FAULT_{fault}"]
        assert x.tolist() == list(range(1000))
        assert pending.tolist() == list(range(0, 2000, 2))
        assert x.cumsum()[-1] == 499500
    """)


def test_the_next_tier_serves_when_a_kernel_is_unbuildable_or_wrong(machine):
    machine.register(POCL)
    machine.add_layer(POCL_DEVICES="pthread pthread")
    tiled = "a = gpula.ones((40, 40)); assert (a @ a).tolist() == [[40] * 40] * 40"
    code = f"{tiled}; print(gpula.product_tier('float64'))"
    done = machine.run(code, FAULT_CARDS=1, GPULA_INT8="portable")
    assert (done.stdout, done.stderr.count("failed its self-check")) == ("portable\n", 1)
    done = machine.run(code, FAULT_MISCOMPILE="* (sum)")
    assert (done.stdout, done.stderr.count("failed its self-check")) == ("viennacl\n", 1)


def test_tuning_is_stored(tmp_path):
    done = run_python("print(gpula.tune(seconds=1)[0]['kernel'])", GPULA_CACHE_DIR=tmp_path)
    winner = done.stdout.strip().encode()
    # A record of this size outlasts the bound on the folder: see test_program_cache.py.
    records = [file.read_bytes() for file in (tmp_path / "devices").iterdir()]
    assert any(winner in record and len(record) < 1024 for record in records)
    run_python(SQUARE, GPULA_CACHE_DIR=tmp_path)
