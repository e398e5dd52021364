"""How kernels come to be built: by whom, and how often."""

import pytest
from support import run_python

import gpula

WORKERS = """
        import ctypes, os, pathlib, signal, struct

        def workers_on_windows():
            system, found = ctypes.windll.kernel32, []
            snapshot = system.CreateToolhelp32Snapshot(2, 0)
            entry = ctypes.create_string_buffer(struct.pack("I", 304), 304)  # PROCESSENTRY32
            while (system.Process32Next if found else system.Process32First)(snapshot, entry):
                found.append(struct.unpack("8xI20xI8x260s", entry))
            return [n for n, parent, name in found if parent == os.getpid() and b"-probe" in name]

        def workers():
            if os.name == "nt":
                return workers_on_windows()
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


def cold_gpu(cache):
    """The variables for a process with workers, which only GPUs have."""
    posing = {} if gpula.current_device().type == "gpu" else {"GPULA_PROFILE": "apple"}
    return {"GPULA_CACHE_DIR": cache, "GPULA_BUILD_JOBS": 2, **posing}


def test_workers_change_no_result_or_counter_and_fill_the_cache(tmp_path):
    code = """
        np.testing.assert_array_equal((x @ x).to_numpy(), a @ a)
        stats = gpula.stats()
        print(len(workers()) > 0, stats.pop("kernels_compiled"), stats)
    """
    first, second = (
        run_python(WORKERS + code, **cold_gpu(tmp_path)).stdout.split(" ", 2) for _ in range(2)
    )
    alone = {**cold_gpu(tmp_path / "other"), "GPULA_BUILD_JOBS": 0}
    assert run_python(WORKERS + code, **alone).stdout.split(" ", 2) == ["False", *first[1:]]
    assert first[0] == "True"
    assert int(first[1]) > 0
    assert second == ["False", "0", first[2]]


def test_warm_up_refuses_other_types():
    with pytest.raises(TypeError, match="warm_up takes real and complex floating types, not int32"):
        gpula.warm_up(dtypes=["int32"])
