"""Pretend machines: real drivers and broken ones, under their own /sys, /proc, /dev and /etc."""

import ctypes.util
import json
import os
import struct
import subprocess
from pathlib import Path

import pytest
from support import run_python

FAULTS = Path(__file__).parents[1] / "faults"
POCL, RUSTICL, CLOVER = "libpocl.so.2", "libRusticlOpenCL.so.1", "libMesaOpenCL.so.1"
OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
RUSTICL_AS_GPU = {"RUSTICL_ENABLE": "llvmpipe", "RUSTICL_DEVICE_TYPE": "gpu"}
NVIDIA, AMD, INTEL = 0x10DE, 0x1002, 0x8086

needs_mesa = pytest.mark.skipif(
    not ctypes.util.find_library("RusticlOpenCL"), reason="needs mesa-opencl-icd"
)
needs_no_vendor_driver = pytest.mark.skipif(
    bool(ctypes.util.find_library("nvidia-opencl")), reason="a real driver would be adopted"
)


def loader_has_layers():
    ctypes.CDLL("libOpenCL.so.1")
    mapped = Path("/proc/self/maps").read_text().split()
    loader = next(path for path in mapped if "/libOpenCL." in path)
    return b"OPENCL_LAYERS" in Path(loader).read_bytes()


# A query's number, and its answer's format for `struct`, or None for text.
QUERIES = {
    "type": (0x1000, "Q"),
    "vendor": (0x1001, "I"),
    "units": (0x1002, "I"),
    "group": (0x1004, "N"),
    "clock": (0x100C, "I"),
    "buffer": (0x1010, "Q"),
    "arguments": (0x1017, "N"),
    "memory": (0x101F, "Q"),
    "local_memory": (0x1023, "Q"),
    "name": (0x102B, None),
    "extensions": (0x1030, None),
    "integrated": (0x1035, "I"),
    "uuid": (0x106A, "16s"),
    "pci": (0x410F, "4I"),
    "nv_major": (0x4000, "I"),
    "nv_minor": (0x4001, "I"),
    "nv_watchdog": (0x4005, "I"),
    "nv_bus": (0x4008, "I"),
    "nv_slot": (0x4009, "I"),
    "nv_domain": (0x400A, "I"),
    "amd_topology": (0x4037, "I17x3B"),
    "intel_sub_groups": (0x4108, "2N"),
}
EXTENSIONS = {
    "uuid": "cl_khr_device_uuid",
    "pci": "cl_khr_pci_bus_info",
    "nv_major": "cl_nv_device_attribute_query",
    "amd_topology": "cl_amd_device_attribute_query",
}


def card(name, vendor, *, doubles=True, **answers):
    """A discrete GPU's answers, with the extensions that they need."""
    extensions = [EXTENSIONS[query] for query in answers if query in EXTENSIONS]
    extensions = " ".join(extensions + ["cl_khr_fp64"] * doubles)
    usual = {"type": 4, "integrated": 0, "clock": 2000, "units": 16, "extensions": extensions}
    return {**usual, "name": name, "vendor": vendor, **answers}


def posing_as(*cards):
    """The variables that give these answers to the devices, in the loader's order."""
    variables = {}
    for number, answers in enumerate(cards):
        for query, value in answers.items():
            key, form = QUERIES[query]
            values = value if isinstance(value, tuple) else (value,)
            packed = struct.pack(form, *values) if form else value.encode() + b"\0"
            variables[f"CARD_{number}_{key}"] = packed.hex()
    return variables


class Machine:
    def __init__(self, root):
        self.root = root
        self.vendors = root / "etc/OpenCL/vendors"
        self.vendors.mkdir(parents=True)
        self.variables = {
            "GPULA_SYSTEM_ROOT": root,
            "OCL_ICD_VENDORS": f"{self.vendors}/",
            "OCL_ICD_FILENAMES": None,
            "GPULA_DEVICE": None,
            "GPULA_GEMM": None,
            "GPULA_INT8": None,
            "GPULA_PROFILE": None,
            "ROCM_PATH": None,
        }

    def write(self, path, text=""):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    def register(self, *libraries):
        for library in libraries:
            self.write(f"etc/OpenCL/vendors/{Path(library).name}.icd", f"{library}\n")

    def allow_adoption(self):
        self.variables.update(OCL_ICD_VENDORS=None, OPENCL_VENDOR_PATH=self.vendors)

    def compile(self, name, *flags, source="driver.cpp"):
        library = self.root / name
        command = ["c++", "-shared", "-fPIC", FAULTS / source, "-o", library, *flags]
        subprocess.run(command, check=True)
        return library

    def add_layer(self, **faults):
        if not loader_has_layers():
            pytest.skip("needs an OpenCL loader with layers")
        layer = self.compile("layer.so", source="layer.cpp")
        self.variables.update(OPENCL_LAYERS=layer, GPULA_CACHE_DIR=self.root / "cache", **faults)

    def allow_posing(self):
        if not loader_has_layers():
            pytest.skip("needs an OpenCL loader with layers")
        self.variables["OPENCL_LAYERS"] = self.compile("cards.so", source="cards.cpp")

    def add_cards(self, *cards):
        """PoCL's devices stand in for them."""
        self.register(POCL)
        self.allow_posing()
        self.variables.update(posing_as(*cards), POCL_DEVICES=" ".join(["basic"] * len(cards)))

    def add_gpu(self, vendor=NVIDIA, module="nvidia", model=0x2330, nodes=None):
        folder = "sys/bus/pci/devices/0000:01:00.0"
        for name, value in {"class": 0x030200, "vendor": vendor, "device": model}.items():
            self.write(f"{folder}/{name}", f"{value:#x}\n")
        if module:
            self.write(f"sys/bus/pci/drivers/{module}/bind")
            (self.root / folder / "driver").symlink_to(f"../../drivers/{module}")
        for node in (
            ("nvidiactl", "nvidia-uvm", "kfd", "dri/renderD128") if nodes is None else nodes
        ):
            self.write(f"dev/{node}")

    def run(self, code, **options):
        return run_python(code, **{**self.variables, **options})

    def evaluate(self, expression, **options):
        done = self.run(f"import json; print(json.dumps({expression}))", **options)
        return json.loads(done.stdout)

    def diagnose(self, **options):
        return self.evaluate("__import__('dataclasses').asdict(gpula.doctor())", **options)

    def finding(self, cause, **options):
        """The finding with this cause, as one text."""
        report = self.diagnose(**options)
        found = [f for f in report["unusable_gpus"] + report["findings"] if f["cause"] == cause]
        assert found, report["checklist"]
        return f"{found[0]['message']}; {found[0]['remedy']}"


def system_library(name):
    found = subprocess.run(["c++", f"-print-file-name={name}"], capture_output=True, check=True)
    return Path(os.fsdecode(found.stdout.strip())).resolve()
