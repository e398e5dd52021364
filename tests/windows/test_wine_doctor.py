"""The doctor under Wine, with mock drivers in the registry. scripts/test-ports runs this.

Each case rewrites the registry of WINEPREFIX, which must be one made for the purpose.
"""

import os
import shutil
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["GPULA_WINDOWS_PROGRAMS"])
INTEL = Path(os.environ["GPULA_WINDOWS_DRIVER"])

VENDORS = r"HKEY_LOCAL_MACHINE\SOFTWARE\Khronos\OpenCL\Vendors"
USERS_VENDORS = r"HKEY_CURRENT_USER\SOFTWARE\Khronos\OpenCL\Vendors"
CONTROL = r"HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet\Control"
WATCHDOG = rf"{CONTROL}\GraphicsDrivers"
DISPLAY = "{4d36e968-e325-11ce-bfc1-08002be10318}"
ADAPTER = rf"{CONTROL}\Class\{DISPLAY}\0042"
CARD = r"HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_2684"

Finding = namedtuple("Finding", "status cause message remedy")


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def registry_text(value):
    if isinstance(value, int):
        return f"dword:{value:08x}"
    if isinstance(value, list):
        return "hex(7):" + "\0".join([*value, "", ""]).encode("utf-16-le").hex(",")
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Machine:
    def __init__(self, folder):
        # No code page holds all of these letters.
        self.folder = folder / "Zoë 数据 д"
        self.folder.mkdir()
        self.keys = {}
        for program in ("doctor.exe", "gpula-probe.exe"):
            shutil.copy(PROGRAMS / program, self.folder)
        self.loader = Path(shutil.copy(INTEL / "OpenCL.dll", self.folder))
        # Khronos's loader reads paths in the system's code page.
        self.drivers = folder

    def driver(self, name="nvopencl64.dll"):
        path = self.drivers / name
        path.parent.mkdir(exist_ok=True)
        return windows_path(shutil.copy(PROGRAMS / "mock.dll", path))

    def register(self, name, data=0, key=VENDORS):
        self.keys.setdefault(key, {})[name] = data

    def fit_card(self, service="nvlddmkm", flags=0, **adapter):
        self.keys[ADAPTER] = adapter
        self.keys[CARD + r"\1"] = {
            "ClassGUID": DISPLAY,
            "CompatibleIDs": [r"PCI\VEN_10DE", r"PCI\CC_0300"],
            "Driver": DISPLAY + r"\0042",
            "Service": service,
            "ConfigFlags": flags,
        }

    def diagnose(self, **variables):
        lines = ["Windows Registry Editor Version 5.00"]
        lines += [f"[-{key}]" for key in (VENDORS, USERS_VENDORS, WATCHDOG, ADAPTER, CARD)]
        for key, values in self.keys.items():
            lines.append(f"[{key}]")
            lines += [f"{registry_text(name)}={registry_text(v)}" for name, v in values.items()]
        script = self.folder / "machine.reg"
        script.write_text("\r\n".join([*lines, ""]), "utf-16")
        subprocess.run(["wine", "reg", "import", windows_path(script)], check=True)
        variables["GPULA_CACHE_DIR"] = windows_path(self.folder / "cache")
        output = subprocess.run(
            ["wine", self.folder / "doctor.exe"],
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
            timeout=120,
        ).stdout
        print(output)
        findings = [Finding(*line.split("\t")) for line in output.splitlines()]
        assert "sudo" not in output
        self.summary = findings.pop().message
        self.unusable = [finding.cause for finding in findings if finding.status == "unusable"]
        return {finding.cause: finding for finding in reversed(findings)}


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_a_real_driver_computes_and_its_program_is_cached(machine):
    machine.register(windows_path(INTEL / "intelocl64.dll"))
    found = machine.diagnose()
    assert set(found) - {"loader-shadowed"} == {"", "no-gpu-on-bus"}
    assert "intel:cpu:0" in machine.summary
    assert any((machine.folder / "cache" / "devices").iterdir())


def test_nothing_installed(machine):
    machine.loader.unlink()
    assert {"no-loader", "no-driver", "no-gpu-on-bus"} <= set(machine.diagnose())


def test_drivers_serve_without_a_loader(machine):
    machine.loader.unlink()
    machine.drivers = machine.folder
    machine.register(machine.driver())
    assert machine.diagnose()["no-loader"].status == "note"
    assert "nvidia:gpu:0" in machine.summary


@pytest.mark.parametrize("as_written", [str, lambda path: [path]])
def test_the_adapters_key_names_the_driver(machine, as_written):
    machine.fit_card(OpenCLDriverName=as_written(machine.driver()))
    assert "old-loader" not in machine.diagnose()
    assert "nvidia:gpu:0" in machine.summary


def test_an_old_loader_misses_the_adapters_key(machine):
    shutil.copy(PROGRAMS / "mock.dll", machine.loader)
    machine.fit_card(OpenCLDriverName=machine.driver())
    assert "delete that OpenCL.dll" in machine.diagnose()["old-loader"].remedy
    assert "nvidia:gpu:0" in machine.summary


@pytest.mark.parametrize("mistake", ["string", "quotes", "folder", "path as data"])
def test_a_mistyped_value(machine, mistake):
    path = machine.driver()
    name, data = {
        "string": (path, "0"),
        "quotes": (f'"{path}"', 0),
        "folder": (windows_path(machine.drivers), 0),
        "path as data": ("nvidia", path),
    }[mistake]
    machine.register(name, data)
    assert f'/v "{path}" /t REG_DWORD /d 0' in machine.diagnose()["registry-mistyped"].remedy
    assert "nvidia:gpu:0" in machine.summary


@pytest.mark.parametrize("where", ["beside Direct3D's", "the user's key"])
def test_a_missing_value(machine, where):
    path = machine.driver()
    if where == "the user's key":
        machine.register(path, key=USERS_VENDORS)
    else:
        machine.fit_card(UserModeDriverName=[machine.driver("nvldumdx.dll")])
    assert path in machine.diagnose()["not-registered"].remedy
    assert "nvidia:gpu:0" in machine.summary
    assert "driver-left-out" in machine.diagnose(GPULA_ADOPT_DRIVERS="0")


def test_a_value_that_turns_the_driver_off_is_obeyed(machine):
    machine.fit_card()
    machine.register(machine.driver(), 1)
    machine.diagnose()
    assert machine.unusable == ["registry-disabled"]


def test_values_left_by_an_update(machine):
    machine.fit_card(OpenCLDriverName=machine.driver())
    machine.register(machine.driver("old/nvopencl64.dll"))
    machine.register(r"C:\gone\amdocl64.dll")
    found = machine.diagnose()
    assert r"old\nvopencl64.dll" in found["registry-stale"].remedy
    assert "reg delete" in found["library-missing"].remedy


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ({"service": "BasicDisplay"}, "basic-display-driver"),
        ({"flags": 1}, "adapter-disabled"),
        ({}, "vendor-driver-missing"),
    ],
)
def test_a_card_without_opencl(machine, card, cause):
    machine.fit_card(**card)
    machine.diagnose()
    assert machine.unusable == [cause]


def test_the_direct3d_layer_comes_last(machine):
    machine.fit_card()
    machine.register(machine.driver("openclon12.dll"))
    machine.diagnose()
    assert machine.unusable[0] == "vendor-driver-missing"
    machine.register(machine.driver())
    assert "beside the vendor's" in machine.diagnose()["direct3d-layer"].message
    assert "nvidia:gpu:0" in machine.summary


@pytest.mark.parametrize(
    ("name", "cause"),
    [("crashes", "driver-crashes"), ("breaks", "driver-crashes"), ("hangs", "driver-hangs")],
)
def test_a_dangerous_driver_is_left_out(machine, name, cause):
    machine.register(machine.driver(f"{name}.dll"))
    machine.register(machine.driver())
    assert f"{name}.dll" in machine.diagnose(GPULA_PROBE_SECONDS="4")[cause].message
    assert "nvidia:gpu:0" in machine.summary


@pytest.mark.parametrize("fault", ["is truncated", "32-bit", "is not a library"])
def test_a_damaged_library(machine, fault):
    machine.register(machine.driver())
    file = machine.drivers / "nvopencl64.dll"
    whole = file.read_bytes()
    damaged = {
        "is truncated": whole[:2000],
        "32-bit": whole.replace(b"PE\0\0\x64\x86", b"PE\0\0\x4c\x01", 1),
        "is not a library": b"text",
    }
    file.write_bytes(damaged[fault])
    assert fault in machine.diagnose()["library-damaged"].message


def test_the_watchdog(machine):
    machine.register(windows_path(INTEL / "intelocl64.dll"))
    machine.register("TdrDelay", 7, key=WATCHDOG)
    assert "Windows allows 7 s" in machine.diagnose(GPULA_PROFILE="geforce")["watchdog"].remedy
    machine.register("TdrLevel", 0, key=WATCHDOG)
    assert "watchdog" not in machine.diagnose(GPULA_PROFILE="geforce")
