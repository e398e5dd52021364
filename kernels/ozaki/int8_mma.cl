// The int8 product by NVIDIA's mma.sync, from sm_80 on. Each warp keeps the sums of one panel of A
// and one of B, while STAGES slices stream through local memory by asynchronous copies.

#include "ozaki/int8_tiles.cl"

#define PANELS (PANELS_M + PANELS_N)
#define SLICE_BYTES (kSliceChunks * 16)
#define STAGE_BYTES (PANELS * SLICE_BYTES)

// Half of a slice of both panels, in blocks of 16 slots. B is the instruction's first operand.
typedef struct {
  uint a[4][4], b[4][4];
} Step;

INLINE void load_block(uint* block, uint address) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(block[0]), "=r"(block[1]), "=r"(block[2]), "=r"(block[3])
               : "r"(address));
}

INLINE Step load_step(uint in_a, uint in_b) {
  Step step;
  UNROLL for (int i = 0; i < 4; ++i) {
    load_block(step.a[i], in_a + 1024 * i);
    load_block(step.b[i], in_b + 1024 * i);
  }
  return step;
}

INLINE void multiply_step(int d[4][8][4], Step step) {
  UNROLL for (int j = 0; j < 4; ++j) {
    UNROLL for (int i = 0; i < 8; ++i) {
      asm volatile(
          "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
          "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+r"(d[j][i][0]), "+r"(d[j][i][1]), "+r"(d[j][i][2]), "+r"(d[j][i][3])
          : "r"(step.b[j][0]), "r"(step.b[j][1]), "r"(step.b[j][2]), "r"(step.b[j][3]),
            "r"(step.a[i / 2][i % 2 * 2]), "r"(step.a[i / 2][i % 2 * 2 + 1]));
    }
  }
}

// A warp copies this many rows of 32 chunks, all from one panel.
#define COPIES (PANELS * kSliceChunks / GROUP)
typedef char copies_stay_in_a_panel[8 % COPIES == 0 ? 1 : -1];

INLINE void start_copies(uint to, global const uint4* from, bool is_inside) {
  if (is_inside) {
    UNROLL for (int i = 0; i < COPIES; ++i) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + 512 * i),
                   "l"((ulong)(from + 32 * i)));
    }
  }
  asm volatile("cp.async.commit_group;");
}

#define AWAIT_NEXT_STAGE                                                \
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory"); \
  barrier(CLK_LOCAL_MEM_FENCE)

GROUP_KERNEL(GROUP) void multiply_planes(uint first_group, INT8_PARAMETERS) {
  local char stages[STAGES * STAGE_BYTES] __attribute__((aligned(128)));
  Task task;
  if (!find_task(GROUP_ID, product, &task)) return;

  const uint lane = (uint)get_local_id(0) % 32;
  const uint warp = (uint)get_local_id(0) / 32;
  const uint first_stage = (uint)(ulong)stages;
  const uint in_a = first_stage + warp % PANELS_M * SLICE_BYTES + lane / 16 * 512 + lane % 16 * 16;
  const uint in_b = first_stage + (PANELS_M + warp / PANELS_M) * SLICE_BYTES + lane / 8 % 2 * 512 +
                    lane / 16 * 128 + lane % 8 * 16;
  const uint first_copied = warp * 32 * COPIES + lane;
  const uint to = first_stage + 16 * first_copied;
  global const uint4* from = FIRST_SLICE(first_copied / kSliceChunks) + first_copied % kSliceChunks;
  UNROLL for (int stage = 0; stage < STAGES - 1; ++stage) {
    start_copies(to + stage * STAGE_BYTES, from, stage < task.slices);
    from += kSliceChunks;
  }

  int d[4][8][4];
  UNROLL for (int e = 0; e < 128; ++e) d[e / 32][e / 4 % 8][e % 4] = 0;
  AWAIT_NEXT_STAGE;
  uint reading = 0;
  uint writing = (STAGES - 1) * STAGE_BYTES;
  Step first = load_step(in_a, in_b);
  _Pragma("unroll 1") for (int left = task.slices; left > 0; --left) {
    const Step second = load_step(in_a + reading + 256, in_b + reading + 256);
    start_copies(to + writing, from, left >= STAGES);
    from += kSliceChunks;
    multiply_step(d, first);
    AWAIT_NEXT_STAGE;
    writing = reading;
    reading = reading == (STAGES - 1) * STAGE_BYTES ? 0 : reading + STAGE_BYTES;
    first = load_step(in_a + reading, in_b + reading);
    multiply_step(d, second);
  }

  const int panel_m = task.panel_m + warp % PANELS_M;
  const int panel_n = task.panel_n + warp / PANELS_M;
  if (panel_m >= product.panels_m || panel_n >= product.panels_n) return;
  const Outlet outlet = outlet_of(panel_m, panel_n, product, task, moduli);
  UNROLL for (int e = 0; e < 32; ++e) {
    const int j = e / 8, i = e / 2 % 4 * 2, h = e % 2 * 2;
    store_run(sums, outlet, product, 8 * i + lane % 4 * 4, line_of_slot(16 * j + 4 * h + lane / 4),
              (int4)(d[j][i][h], d[j][i][h + 1], d[j][i + 1][h], d[j][i + 1][h + 1]));
  }
}
