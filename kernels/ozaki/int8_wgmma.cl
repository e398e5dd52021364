// The int8 product by Hopper's wgmma. Each warpgroup of 128 items keeps the sums of 4 panels of A
// and one of B. Bulk copies bring STAGES stages of two slices through local memory, and each stage
// has one barrier that says when it is full and one that says when it is read.

#include "device/hopper.cl"
#include "ozaki/int8_tiles.cl"

#define PANELS (PANELS_M + PANELS_N)
#define SLICE_BYTES (kSliceChunks * 16)
#define STAGE_SLICES 2
#define STAGE_BYTES (STAGE_SLICES * PANELS * SLICE_BYTES)

// A wait that never ends would be a fault of this kernel, and becomes an error of the launch.
INLINE void await_phase(uint barrier, uint parity) {
  asm volatile(
      "{.reg .pred done, goes_on; .reg .u32 tries; mov.u32 tries, 0;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@done bra.uni finished;\n"
      "add.u32 tries, tries, 1; setp.lt.u32 goes_on, tries, 4194304;\n"
      "@goes_on bra.uni again;\n"
      "trap;\n"
      "finished:}" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

// One lane copies a panel's share of a stage.
INLINE void start_copies(uint to, global const uint4* from, uint full, uint lane) {
  asm volatile(
      "{.reg .pred leads; setp.eq.u32 leads, %3, 0;\n"
      "@leads mbarrier.arrive.expect_tx.shared::cta.b64 _, [%2], 8192;\n"
      "@leads cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1], 4096, [%2];\n"
      "@leads cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0+%4], [%1+4096], 4096, [%2];}" ::"r"(to),
      "l"((ulong)from), "r"(full), "r"(lane), "n"(PANELS * SLICE_BYTES)
      : "memory");
}

INLINE void arrive(uint barrier, uint lane) {
  asm volatile(
      "{.reg .pred leads; setp.eq.u32 leads, %1, 0;\n"
      "@leads mbarrier.arrive.shared::cta.b64 _, [%0];}" ::"r"(barrier),
      "r"(lane)
      : "memory");
}

// Unswizzled: blocks of 8 slots by 16 bytes lie 128 bytes apart in depth, and 512 across.
INLINE ulong descriptor(uint address) {
  return (ulong)(512 / 16) << 32 | (128 / 16) << 16 | (address & 0x3FFFF) / 16;
}

#define SUMS_4(i) "+r"(d[i]), "+r"(d[i + 1]), "+r"(d[i + 2]), "+r"(d[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)
#define ALL_SUMS SUMS_64(0), SUMS_64(64)
#define TEN(t) \
  "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
// clang-format off
#define WGMMA \
  "wgmma.mma_async.sync.aligned.m64n256k32.s32.s8.s8 {" \
  TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) \
  "%120,%121,%122,%123,%124,%125,%126,%127}, %128, %129, 1;"
// clang-format on

GROUP_KERNEL(GROUP) void multiply_planes(uint first_group, INT8_PARAMETERS) {
  local char stages[STAGES * STAGE_BYTES] __attribute__((aligned(128)));
  local ulong barriers[2 * STAGES];
  Task task;
  if (!find_task(GROUP_ID, product, &task)) return;

  const uint lane = (uint)get_local_id(0) % 32;
  // The shuffle tells the compiler that a warp agrees on it.
  uint warp;
  asm("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(warp) : "r"((uint)get_local_id(0) / 32));
  const uint first_stage = (uint)(ulong)stages;
  const uint full = (uint)(ulong)barriers;
  const uint read = full + 8 * STAGES;
  if (get_local_id(0) < 2 * STAGES) {
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], %1; fence.proxy.async;" ::"r"(full + 8 * lane),
        "r"(lane < STAGES ? PANELS : GROUP / 32)
        : "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Each of the first warps fetches a panel. A warp of its own would leave too few registers.
  const int steps = task.slices / STAGE_SLICES;
  const int fetches = warp < PANELS ? steps : 0;
  global const uint4* source = FIRST_SLICE(warp);
  const uint own_panel = first_stage + warp * SLICE_BYTES;
  for (int stage = 0; stage < STAGES && stage < fetches; ++stage) {
    start_copies(own_panel + stage * STAGE_BYTES, source, full + 8 * stage, lane);
    source += STAGE_SLICES * kSliceChunks;
  }

  int d[128];
  UNROLL for (int i = 0; i < 128; ++i) d[i] = 0;
  const ulong of_a = descriptor(first_stage);
  const ulong of_b = descriptor(first_stage + (PANELS_M + warp / 4) * SLICE_BYTES);
  uint stage = 0, parity = 0, earlier_stage = 0, earlier_parity = 0;
  _Pragma("unroll 1") for (int step = 0; step < steps; ++step) {
    await_phase(full + 8 * stage, parity);
    asm volatile(SM_90A("wgmma.fence.sync.aligned;") : ALL_SUMS::"memory");
    UNROLL for (int i = 0; i < 2 * STAGE_SLICES; ++i) {
      const uint offset = (stage * STAGE_BYTES + i / 2 * PANELS * SLICE_BYTES + i % 2 * 256) / 16;
      asm volatile(SM_90A(WGMMA) : ALL_SUMS : "l"(of_b + offset), "l"(of_a + offset));
    }
    asm volatile(SM_90A("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;")::
                     : "memory");
    if (step > 0) {
      arrive(read + 8 * earlier_stage, lane);
      if (step - 1 + STAGES < fetches) {
        await_phase(read + 8 * earlier_stage, earlier_parity);
        start_copies(own_panel + earlier_stage * STAGE_BYTES, source, full + 8 * earlier_stage,
                     lane);
        source += STAGE_SLICES * kSliceChunks;
      }
    }
    earlier_stage = stage;
    earlier_parity = parity;
    stage = stage == STAGES - 1 ? 0 : stage + 1;
    parity ^= stage == 0;
  }
  asm volatile(SM_90A("wgmma.wait_group.sync.aligned 0;") : ALL_SUMS::"memory");

  const int panel_n = task.panel_n + warp / 4;
  if (panel_n >= product.panels_n) return;
  const Outlet outlet = outlet_of(task.panel_m, panel_n, product, task, moduli);
  UNROLL for (int i = 0; i < TILE_M / 16; ++i) {
    if (task.panel_m + i / 4 >= product.panels_m) break;
    UNROLL for (int h = 0; h < 2; ++h) {
      const int at = 8 * i + 2 * h;
      store_run(sums, outlet, product, 16 * i + lane % 4 * 4,
                line_of_slot(warp % 4 * 16 + 8 * h + lane / 4),
                (int4)(d[at], d[at + 1], d[at + 4], d[at + 5]));
    }
  }
}
