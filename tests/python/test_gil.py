"""Threads at Python's exit, and Python without a GIL."""

import sysconfig

import pytest
from support import run_python

DAEMONS = """
    import itertools, threading, time
    x = gpula.asarray(np.ones(100, "float32"))
    a = gpula.sparse.csr_array(np.diag(np.arange(1, 101, dtype="float32")))

    def short_calls(started):
        while True:
            x.to_numpy()
            started.set()

    def builds(started):
        for i in itertools.count(time.time_ns()):
            started.set()
            gpula.Kernel(f"kernel void f(global long* x) {{ x[0] = {i}L; }}").build()

    def callbacks(started):
        def linger(_):
            started.set()
            while True:
                time.sleep(0.001)
        gpula.sparse.cg(a, x, callback=linger)

    for work in (callbacks, short_calls, builds):
        started = threading.Event()
        threading.Thread(target=work, args=(started,), daemon=True).start()
        started.wait()

    held = threading.Lock()
    held.acquire()

    class SlowShutdown:
        # On Windows, time.sleep no longer works by then.
        def __del__(self, wait=held.acquire):
            wait(timeout=0.05)

    # The threads keep this module's own variables alive.
    threading.slow = SlowShutdown()
"""


def test_exit_while_daemon_threads_are_busy():
    assert run_python(DAEMONS).stderr == ""


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL")
def test_importing_leaves_the_gil_off():
    run_python("import sys; assert not sys._is_gil_enabled()", PYTHON_GIL=None)
