import json
import shutil
from pathlib import Path

import pytest
from machines import (
    AMD,
    CLOVER,
    INTEL,
    NVIDIA,
    POCL,
    RUSTICL,
    RUSTICL_AS_GPU,
    card,
    needs_mesa,
    needs_no_vendor_driver,
    posing_as,
    system_library,
)

import gpula

pytestmark = needs_no_vendor_driver

COMMAND = """
    import runpy, sys
    sys.argv[1:] = ["doctor", "--json"]
    runpy.run_module("gpula", run_name="__main__")
"""


def test_a_healthy_machine_raises_no_alarm(machine):
    machine.register(POCL)
    report = json.loads(machine.run(COMMAND).stdout)
    assert report["working_devices"] == ["pocl:cpu:0"]
    assert "problem" not in [finding["status"] for finding in report["findings"]]


def test_with_no_driver_the_package_loads_and_says_why(machine):
    assert machine.evaluate("[gpula.detectGPUs(), gpula.detect_platforms()]") == [0, 0]
    assert json.loads(machine.run(COMMAND, status=1).stdout)["working_devices"] == []
    error = machine.run("gpula.zeros(1)", status=1).stderr
    assert "DeviceError: no usable OpenCL device: no OpenCL driver" in error
    machine.allow_adoption()
    assert "pocl-opencl-icd" in machine.finding("no-driver")


def test_an_install_without_the_probe(machine):
    package = Path(gpula._core.__file__).parent
    shutil.copytree(package, machine.root / "gpula", ignore=shutil.ignore_patterns("gpula-probe"))
    machine.register(POCL)
    machine.variables.update(PYTHONPATH=machine.root, GPULA_CACHE_DIR=machine.root / "cache")
    assert "gpula-probe" in machine.finding("not-probed")
    assert machine.diagnose()["working_devices"] == ["pocl:cpu:0"]


def test_the_probe_brings_no_cxx_runtime():
    """It could not take its caller's, and Fedora has no static one to link."""
    probe = Path(gpula._core.__file__).with_name("gpula-probe").read_bytes()
    assert b"libstdc++.so" not in probe and b"__cxa_throw" not in probe


def test_no_loader(machine):
    machine.write("lib/libOpenCL.so.1")
    hidden = {"LD_LIBRARY_PATH": machine.root / "lib"}
    assert "ocl-icd-libopencl1" in machine.finding("no-loader", **hidden)
    machine.register(POCL)
    assert machine.diagnose(**hidden)["working_devices"] == ["pocl:cpu:0"]


def test_a_cloud_machine_with_the_toolkit_but_no_gpu(machine):
    machine.write("proc/cpuinfo", "flags : fpu hypervisor\n")
    toolkit = machine.write("usr/local/cuda/lib/libOpenCL.so.1")
    shutil.copy(system_library("libOpenCL.so.1"), toolkit)
    machine.write("etc/OpenCL/vendors/nvidia.icd", "libnvidia-opencl.so.1\n")
    machine.variables["LD_LIBRARY_PATH"] = toolkit.parent
    assert "this virtual machine has no GPU" in machine.diagnose()["summary"]
    assert f"{toolkit} (ocl-icd) shadows" in machine.finding("loader-shadowed")


def test_wsl(machine):
    machine.write("proc/sys/kernel/osrelease", "5.15.1-microsoft-standard-WSL2")
    finding = machine.finding("wsl")
    for fact in ("Intel's GPUs have OpenCL", "CUDA but no OpenCL", "/dev/dxg", "intel-opencl-icd"):
        assert fact in finding


def module_version(number):
    return {"proc/driver/nvidia/version": f"NVRM version: NVIDIA UNIX Kernel Module  {number}  Thu"}


@pytest.mark.parametrize(
    ("cause", "gpu", "files", "says"),
    [
        ("no-kernel-module", {"module": None}, {}, "Secure Boot"),
        ("wrong-kernel-module", {"module": "nouveau"}, {}, "bound to nouveau"),
        ("wrong-kernel-module", {"module": "vfio-pci"}, {}, "driverctl"),
        ("driver-too-old", {}, module_version("195.36.24"), "197.13"),
        ("version-mismatch", {}, module_version("535.10.01"), "libraries are 550.54.14"),
        ("uvm-not-loaded", {"nodes": ["nvidiactl"]}, {}, "nvidia-modprobe"),
        ("node-missing", {"nodes": []}, {}, "/dev/nvidiactl"),
        ("container-lacks-nodes", {"nodes": []}, {".dockerenv": ""}, "--gpus all"),
        ("stuck-after-suspend", {}, {"sys/power/suspend_stats/success": "2"}, "rmmod"),
        ("gpu-not-supported", {}, {}, "does not list this GPU"),
        ("vendor-driver-missing", {"vendor": AMD, "module": "amdgpu"}, {}, "rocm-opencl-icd"),
    ],
)
def test_the_first_broken_step_of_a_gpu(machine, cause, gpu, files, says):
    machine.add_gpu(**gpu)
    for path, text in files.items():
        machine.write(path, text)
    machine.register(machine.compile("libnvidia-opencl.so.550.54.14"))
    report = machine.diagnose()
    assert [finding["cause"] for finding in report["unusable_gpus"]] == [cause]
    assert says in report["summary"]


def test_a_node_that_the_user_may_not_open(machine):
    machine.add_gpu()
    (machine.root / "dev/nvidiactl").chmod(0)
    machine.root.chmod(0o755)
    code = """
        import os
        if os.getuid() == 0:  # Root may open anything.
            os.chroot(os.environ.pop("GPULA_SYSTEM_ROOT"))
            os.setuid(65534)
        print(gpula.doctor())
    """
    assert "may not open /dev/nvidiactl" in machine.run(code).stdout


def test_an_intel_gpu_that_its_runtime_dropped(machine):
    machine.add_gpu(INTEL, "i915", model=0x5916)
    machine.register(machine.compile("libigdrcl.so"))
    assert "legacy1" in machine.finding("gpu-not-supported")


@needs_mesa
def test_empty_platforms(machine):
    machine.register(RUSTICL, CLOVER)
    assert "has no devices" in machine.finding("empty-platform")
    machine.add_gpu(AMD, "amdgpu")
    assert "RUSTICL_ENABLE=radeonsi" in machine.finding("rusticl-not-enabled")


def test_falling_back_to_the_cpu_is_said_once(machine):
    machine.add_gpu(module=None)
    machine.register(POCL)
    warnings = machine.run("gpula.empty(1); gpula.empty(1)", PYTHONWARNINGS="always").stderr
    assert warnings.count("although this machine has a GPU") == 1


def test_an_unregistered_vendor_driver_is_adopted(machine):
    library = machine.write("lib/libnvidia-opencl.so.1")
    library.unlink()
    library.symlink_to(system_library(POCL))
    machine.allow_adoption()
    machine.variables["LD_LIBRARY_PATH"] = library.parent
    assert machine.diagnose()["working_devices"] == ["pocl:cpu:0"]
    assert "tee /etc/OpenCL/vendors/nvidia.icd" in machine.finding("not-registered")
    assert "is 0" in machine.finding("driver-left-out", GPULA_ADOPT_DRIVERS="0")
    assert machine.evaluate("gpula.detect_cpus()", OCL_ICD_VENDORS=f"{machine.vendors}/") == 0
    assert machine.evaluate("gpula.detect_cpus()", GPULA_ADOPT_DRIVERS=0, GPULA_DRIVERS=POCL) == 1


@pytest.mark.parametrize(
    ("entry", "place", "remedy"),
    [
        ("libamdocl64.so", "opt/rocm-4.3.0/opencl/lib", "ldconfig"),
        ("/opt/rocm-0.1/lib/libamdocl64.so", "elsewhere/lib", "sudo tee"),
        ("libigdrcl.so", "usr/local/lib/intel-opencl", "ldconfig"),
        ("libnvidia-opencl.so.1", "usr/local/nvidia/lib64", "ldconfig"),
    ],
)
def test_a_driver_that_is_off_the_library_path(machine, entry, place, remedy):
    library = machine.root / place / Path(entry).name
    library.parent.mkdir(parents=True)
    library.symlink_to(system_library(POCL))
    machine.register(entry)
    machine.variables["ROCM_PATH"] = machine.root / "elsewhere"
    for adopted in (False, True):
        if adopted:
            machine.allow_adoption()
        report = machine.diagnose()
        (found,) = (f for f in report["findings"] if f["cause"] == "library-off-path")
        assert f"{library.name}.icd names" in found["message"] and str(library) in found["message"]
        assert remedy in found["remedy"]
        expected = ("note", ["pocl:cpu:0"]) if adopted else ("problem", [])
        assert (found["status"], report["working_devices"]) == expected


def test_a_driver_of_icd_version_2_is_adopted(machine):
    driver = machine.compile("libnew.so", source="icd2_driver.cpp")
    code = "[gpula.doctor().working_devices, gpula.asarray([1, 2]).tolist()]"
    assert machine.evaluate(code, GPULA_DRIVERS=driver) == [["pocl:cpu:0"], [1, 2]]
    driver = machine.compile("libhalf.so", "-DINCOMPLETE", source="icd2_driver.cpp")
    assert "lacks its functions" in machine.finding("not-a-driver", GPULA_DRIVERS=driver)


def test_condas_loader(machine):
    loader = machine.write("conda/lib/libOpenCL.so.1")
    shutil.copy(system_library("libOpenCL.so.1"), loader)
    machine.write("conda/conda-meta/history")
    machine.register(POCL)
    machine.allow_adoption()
    machine.variables.update(
        LD_LIBRARY_PATH=loader.parent, OPENCL_VENDOR_PATH=machine.root / "conda/conda-meta"
    )
    assert "ocl-icd-system" in machine.finding("conda-loader")


@pytest.mark.parametrize(
    ("cause", "name", "contents", "says"),
    [
        ("malformed-icd", "a.icd", "", "empty"),
        ("malformed-icd", "a.icd", f"{POCL}\r\n", r"\x0d"),
        ("malformed-icd", "a.icd", f"\ufeff{POCL}\n", r"\xef\xbb\xbf"),
        ("malformed-icd", "a.ICD", f"{POCL}\n", "sudo mv"),
        ("icd-names-loader", "a.icd", "libOpenCL.so.1\n", "not a driver"),
        ("library-missing", "a.icd", "libgone.so\n", "libgone.so"),
        ("registered-twice", "z.icd", f"{POCL}\n", "second time"),
    ],
)
def test_faults_in_icd_files(machine, cause, name, contents, says):
    machine.register(POCL)
    machine.write(f"etc/OpenCL/vendors/{name}", contents)
    assert says in machine.finding(cause)
    assert machine.evaluate("gpula.detect_cpus()") == 1


def test_faults_in_variables(machine):
    machine.register(POCL)
    assert "is a list" in machine.finding("bad-variable", OCL_ICD_VENDORS="/a:/b")
    assert "nothing that exists" in machine.finding("bad-variable", OCL_ICD_VENDORS="/none/")
    assert "unset CUDA_VISIBLE" in machine.finding("devices-hidden", CUDA_VISIBLE_DEVICES="")
    assert "POCL_CACHE_DIR" in machine.finding("cache-not-writable", POCL_CACHE_DIR="/proc/none/x")


def assert_pocl_survives(machine, cause, says):
    machine.register(POCL)
    finding = machine.finding(cause)
    assert says in finding and f"(named by {machine.vendors}/lib" in finding
    assert machine.evaluate("gpula.asarray([1, 2]).tolist()") == [1, 2]


@pytest.mark.parametrize(
    ("cause", "fault", "says"),
    [
        ("driver-crashes", "CRASHES", "crashes"),
        ("driver-hangs", "HANGS", "in 3 s"),
        ("not-a-driver", "NOT_A_DRIVER", "not an OpenCL driver"),
        ("no-platform", "NOTHING", "offers no platform"),
    ],
)
def test_broken_drivers(machine, cause, fault, says):
    machine.variables["GPULA_PROBE_SECONDS"] = 3
    machine.register(machine.compile("libbroken.so", f"-D{fault}"))
    assert_pocl_survives(machine, cause, says)


def test_a_verdict_lasts_until_the_driver_changes(machine):
    machine.register(machine.compile("libbroken.so", "-DCRASHES"))
    assert "opened the sound drivers itself" in machine.finding("loader-bypassed")
    machine.compile("libbroken.so")
    assert "offers no platform" in machine.finding("no-platform")


def test_a_bad_verdict_holds_for_one_host_and_one_hour(machine):
    machine.register(machine.compile("libbroken.so", "-DFAILS_ON_REQUEST"))
    shim = machine.compile("elsewhere.so", source="elsewhere.cpp")
    machine.variables.update(LD_PRELOAD=shim, FAULT_HOST="node1", FAULT_SECONDS_LATER=0)
    assert "crashes" in machine.finding("driver-crashes", FAULT_CRASH=1)
    assert "no platform" in machine.finding("no-platform", FAULT_HOST="node2")
    assert "crashes" in machine.finding("driver-crashes", FAULT_SECONDS_LATER=1800)
    assert "no platform" in machine.finding("no-platform", FAULT_SECONDS_LATER=3601)


def test_one_slow_start_is_not_held_against_a_driver(machine):
    machine.register(machine.compile("libbroken.so", "-DFAILS_ON_REQUEST"))
    machine.variables["GPULA_PROBE_SECONDS"] = 2
    assert "in 2 s" in machine.finding("driver-hangs", FAULT_HANG=1)
    assert "no platform" in machine.finding("no-platform")


def test_drivers_that_fail_together(machine):
    machine.register(*(machine.compile(f"lib{name}.so", "-DFAILS_IN_COMPANY") for name in "ab"))
    assert_pocl_survives(machine, "drivers-conflict", "works alone")


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda data: data[:3000], "truncated"),
        (lambda data: data[:4] + b"\1" + data[5:], "32-bit"),
        (lambda data: data[:18] + b"\x15" + data[19:], "processor"),
    ],
)
def test_damaged_drivers(machine, damage, says):
    library = machine.compile("libbroken.so")
    library.write_bytes(damage(library.read_bytes()))
    machine.register(library)
    assert_pocl_survives(machine, "library-damaged", says)


def test_a_missing_dependency(machine):
    dependency = machine.compile("libneeded.so", "-DDEPENDENCY")
    machine.register(machine.compile("libbroken.so", "-DDEPENDS", dependency))
    dependency.unlink()
    assert_pocl_survives(machine, "dependency-missing", "libneeded.so")


def test_a_driver_that_needs_a_newer_cxx_runtime(machine):
    versions = machine.write("versions", "GLIBCXX_9.9 { global: *; };")
    flags = f"-Wl,--version-script={versions},-soname=libstdc++.so.6"
    newer = machine.compile("libnewer.so", "-DDEPENDENCY", flags)
    machine.register(machine.compile("libbroken.so", "-DDEPENDS", newer))
    assert_pocl_survives(machine, "old-cxx-runtime", "LD_PRELOAD")


@pytest.mark.parametrize(
    ("cause", "faults", "says"),
    [
        ("device-unusable", {"FAULT_VERSION": "OpenCL 1.0 CUDA"}, "needs OpenCL 1.1"),
        ("cannot-build", {"FAULT_BUILD": "kernel"}, "injected fault"),
        ("wrong-result", {"FAULT_MISCOMPILE": "+ matrix["}, "wrong product"),
    ],
)
def test_devices_that_do_not_compute(machine, cause, faults, says):
    machine.register(POCL)
    machine.add_layer(**faults)
    assert says in machine.finding(cause)


def test_a_compute_card_in_exclusive_mode_beside_a_display_card(machine):
    machine.register(POCL)
    machine.add_layer(FAULT_CARDS=1, FAULT_EXCLUSIVE=1, POCL_DEVICES="pthread pthread")
    assert machine.evaluate("gpula.current_device().name") == "Compute <card>"
    assert "exclusive mode" in machine.finding("context-refused")
    assert "exclusive mode" in machine.run("gpula.zeros(1)", status=1).stderr
    for html in machine.evaluate("[x._repr_html_() for x in (gpula.devices(), gpula.doctor())]"):
        assert "Compute &lt;card&gt;" in html and "<card>" not in html


def test_a_watchdog_is_noted(machine):
    machine.add_cards(*(card("GeForce", NVIDIA, nv_major=8, nv_watchdog=on) for on in (0, 1)))
    (note,) = (f["message"] for f in machine.diagnose()["findings"] if f["cause"] == "watchdog")
    assert note.startswith("pocl:gpu:1 has a watchdog") and "100 ms" in note


@needs_mesa
def test_rusticls_limits_are_noted(machine):
    machine.register(RUSTICL)
    machine.allow_posing()
    report = machine.diagnose(**RUSTICL_AS_GPU, **posing_as({"memory": 2**34, "buffer": 2**31}))
    assert "has 16 GiB but takes no array over 2 GiB" in report["checklist"]
    assert "RUSTICL_FEATURES=fp64" in report["checklist"]
