"""The int8 kernels for cards that no test runs on, as far as a compiler and the vendors' documents
can check them."""

import ctypes
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from machines import card

KERNELS = Path(__file__).parents[2] / "kernels"
CLANG = shutil.which("clang-19")
WAVES = '#include "ozaki/int8_waves.cl"'
needs_clang = pytest.mark.skipif(not CLANG, reason="needs clang-19")


def compiled(code, definitions, *flags):
    source = f'#include "device/prelude.cl"\n{code}'
    defines = [f"-D{name}={value}" for name, value in definitions.items()]
    command = [CLANG, "-x", "cl", "-w", f"-I{KERNELS}", *defines, *flags, "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@needs_clang
@pytest.mark.parametrize(
    ("target", "unit", "group", "instruction"),
    [
        ("gfx1100", {"UNIT_WMMA": 11}, 128, "v_wmma_i32_16x16x16_iu8"),
        ("gfx1201", {"UNIT_WMMA": 12}, 128, "v_wmma_i32_16x16x16_iu8"),
        ("gfx90a", {"UNIT_MFMA": 16}, 256, "v_mfma_i32_16x16x16i8"),
        ("gfx942", {"UNIT_MFMA": 32}, 256, "v_mfma_i32_16x16x32_i8"),
        ("gfx1030", {"DOT_AMD": 1}, 256, "v_dot4"),
    ],
)
def test_amds_kernels_compile_without_spills(target, unit, group, instruction):
    assembly = compiled(
        "#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()\n"
        f"#define get_group_id(axis) __builtin_amdgcn_workgroup_id_x()\n{WAVES}",
        {**unit, "GROUP": group, "TILE_M": 128, "TILE_N": 128},
        *f"--target=amdgcn-amd-amdhsa -mcpu={target} -nogpulib -O3 -S -o -".split(),
    )
    assert instruction in assembly
    assert set(re.findall(r"\.vgpr_spill_count: (\d+)", assembly)) == {"0"}
    assert f".wavefront_size: {64 if 'UNIT_MFMA' in unit else 32}" in assembly


@needs_clang
@pytest.mark.parametrize(("lanes", "rows"), [(8, "int8"), (16, "short8")])
def test_intels_kernel_compiles(lanes, rows):
    code = compiled(
        f"int8 intel_sub_group_i8_i8_matrix_mad_k32({rows} a, int8 b, int8 sums);\n{WAVES}",
        {"UNIT_XMX": lanes, "GROUP": 256, "TILE_M": 128, "TILE_N": 128},
        *["--target=spir64", "-emit-llvm", "-S", "-o", "-"],
    )
    assert "call spir_func <8 x i32> @intel_sub_group_i8_i8_matrix_mad_k32" in code
    assert "!intel_reqd_sub_group_size" in code


@dataclass
class Layout:
    """Which element of A and of B each lane's bytes hold, and which sum each register gets."""

    lanes: int
    depth: int
    operand_bytes: tuple
    sums: int
    row_and_depth: object
    column_and_depth: object
    row_and_column: object


def amd(lanes, size, depth, row):
    def operand(lane, byte):
        return lane % 16, depth(lane // 16, byte)

    def result(lane, register):
        return row(lane // 16, register), lane % 16

    return Layout(
        lanes,
        depth(lanes // 16 - 1, size - 1) + 1,
        (size, size),
        256 // lanes,
        operand,
        operand,
        result,
    )


def intel(lanes):
    share = 32 // lanes
    return Layout(
        lanes, 32, (8 * share, 32), 8,
        lambda lane, byte: (byte // share, lane * share + byte % share),
        lambda lane, byte: (lane, byte),
        lambda lane, register: (register, lane),
    )  # fmt: skip


# From AMD's Matrix Instruction Calculator, and cl_intel_subgroup_matrix_multiply_accumulate 1.1.
LAYOUTS = {
    ("UNIT_WMMA", 11): amd(32, 16, lambda h, byte: byte, lambda h, r: 2 * r + h),
    ("UNIT_WMMA", 12): amd(32, 8, lambda h, byte: 8 * h + byte, lambda h, r: 8 * h + r),
    ("UNIT_MFMA", 16): amd(64, 4, lambda h, byte: 4 * h + byte, lambda h, r: 4 * h + r),
    ("UNIT_MFMA", 32): amd(64, 8, lambda h, byte: 8 * h + byte, lambda h, r: 4 * h + r),
    ("UNIT_XMX", 8): intel(8),
    ("UNIT_XMX", 16): intel(16),
}

# Lanes run in turn on the host. Each instruction notes its operands, and adds the answer that
# stands ready for it, so a second run has the answers to the first.
REPLAY = """
global int own_lane, calls;
global char *global noted_a, *global noted_b;
global int* global answers;
#define NOTE(x, to) \
  ({ __auto_type held = (x); __builtin_memcpy(to + sizeof held * calls, &held, sizeof held); })
#define INSTRUCTION(a, b, sums) ({ NOTE(a, noted_a); NOTE(b, noted_b); __auto_type more = sums; \
  __builtin_memcpy(&more, answers + sizeof more / 4 * calls++, sizeof more); sums + more; })
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(s, a, t, b, sums, clamps) INSTRUCTION(a, b, sums)
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12 __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32
#define __builtin_amdgcn_mfma_i32_16x16x16i8(a, b, sums, x, y, z) INSTRUCTION(a, b, sums)
#define __builtin_amdgcn_mfma_i32_16x16x32_i8 __builtin_amdgcn_mfma_i32_16x16x16i8
#define intel_sub_group_i8_i8_matrix_mad_k32 INSTRUCTION
#define intel_reqd_sub_group_size(size)
#define get_sub_group_id() 0
#define get_sub_group_local_id() own_lane
#define get_local_id(axis) own_lane
#define get_group_id(axis) 0
#undef GROUP_KERNEL
#define GROUP_KERNEL(size)
#include "ozaki/int8_waves.cl"
void run(global uint4* a, global uint4* b, global uint* sums, global char* to_a, global char* to_b,
         global int* ready) {
  const PlaneProduct product = {1, 1, 2, 1, 2, 0, 0, 0};
  calls = 0, noted_a = to_a, noted_b = to_b, answers = ready;
  for (own_lane = 0; own_lane < LANES; ++own_lane) {
    multiply_planes(0, a, b, sums, (global Modulus*)a, product);
  }
}
"""


def as_plane(lines):
    """A panel of two slices: see kernels/ozaki/planes.cl."""
    slots = lines.reshape(4, 4, 2, 2, 128).swapaxes(1, 2)
    return slots.reshape(8, 8, 2, 4, 16).transpose(2, 0, 3, 1, 4).copy()


def gathered(noted, place):
    """Each instruction's matrix, from its lanes' bytes."""
    lanes, calls, size = noted.shape
    line, depth = place(*np.indices((lanes, size)))
    matrices = np.zeros((calls, line.max() + 1, depth.max() + 1), np.int32)
    matrices[:, line, depth] = noted.swapaxes(0, 1)
    assert (matrices[:, line, depth] == noted.swapaxes(0, 1)).all(), "lanes that repeat must agree"
    return matrices


@needs_clang
@pytest.mark.parametrize("unit", LAYOUTS, ids=str)
def test_lanes_hold_what_the_vendor_says(unit, tmp_path):
    layout = LAYOUTS[unit]
    definitions = {unit[0]: unit[1], "GROUP": layout.lanes, "TILE_M": 64, "TILE_N": 64}
    flags = ["-cl-std=CL2.0", "-O0", "-fPIC", "-shared", "-o", tmp_path / "kernel.so"]
    compiled(REPLAY, definitions, *flags)
    a, b = np.random.default_rng(0).integers(-128, 128, (2, 64, 128), np.int8)
    each = layout.lanes, 64 * 64 * 128 // (layout.lanes * layout.sums * layout.depth)
    noted_a, noted_b = (np.zeros((*each, size), np.int8) for size in layout.operand_bytes)
    answers, sums = np.zeros((*each, layout.sums), np.int32), np.ones(64 * 64, np.int32)
    arrays = as_plane(a), as_plane(b), sums, noted_a, noted_b, answers

    def run():
        ctypes.CDLL(tmp_path / "kernel.so").run(*(ctypes.c_void_p(x.ctypes.data) for x in arrays))

    run()
    blocks = gathered(noted_a, layout.row_and_depth) @ gathered(noted_b, layout.column_and_depth).mT
    row, column = layout.row_and_column(*np.indices((layout.lanes, layout.sums)))
    answers[:] = blocks[:, row, column].swapaxes(0, 1)
    run()
    found = sums.reshape(2, 4, 32, 16).transpose(1, 3, 0, 2).reshape(64, 64)
    np.testing.assert_array_equal(found, a.astype(int) @ b.T)


@needs_clang
def test_doubles_are_used_only_for_alpha_beta_and_repairs():
    counts = {}
    for file in ("survey", "pack", "guard", "rebuild"):
        code = compiled(
            f'#include "ozaki/{file}.cl"',
            {"T": "double", "FRACTION_BITS": 52, "GROUP": 256},
            *["--target=spir64", "-O1", "-emit-llvm", "-S", "-o", "-"],
        )
        for name, body in re.findall(r"spir_kernel void @(\w+)(.*?)\n}", code, re.DOTALL):
            operation = r"= (?:f(?!reeze)[a-z]+|[su]itofp|(?:tail )?call) [^\n]*\bdouble\b"
            counts[name] = len(re.findall(operation, body))
    del counts["repair"]
    # An item has four entries, each with one multiplication by alpha and one fma with beta.
    assert counts.pop("rebuild") == 8
    assert len(counts) == 8
    assert set(counts.values()) == {0}


@pytest.mark.skipif(not os.environ.get("GPULA_TEST_ALL"), reason="builds from a cold cache")
def test_a_unit_that_fails_gives_way_to_the_next(machine):
    machine.add_cards(card("gfx1100", 0x1002))
    code = """
        a = np.random.default_rng(0).integers(-128, 128, (40, 40), np.int8)
        for _ in range(2):
            assert (gpula.asarray(a) @ a).tolist() == (a @ a).tolist()
        assert gpula.product_tier("int8") == "ozaki"
    """
    said = machine.run(code, GPULA_GEMM="ozaki", PYTHONWARNINGS="always").stderr
    assert said.count("failed its self-check") == 1
    assert "the int8 product by wmma failed" in said
