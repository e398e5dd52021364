// The int8 product for every other unit. A wave of LANES items keeps the sums of a PIECE_M x
// PIECE_N piece, in blocks of BLOCK_M x BLOCK_N, and reads its fragments straight from the planes.
//
// Each unit's file says which lines and depths a lane loads in each of a slice's STEPS, and which
// RUNS of a block it ends up with. The order of depths is free, as long as A and B agree on it.

#include "ozaki/int8_tiles.cl"

#if defined(UNIT_TURING)
#include "ozaki/unit_turing.cl"
#elif defined(UNIT_WMMA) || defined(UNIT_MFMA)
#include "ozaki/unit_amd.cl"
#elif defined(UNIT_XMX)
#include "ozaki/unit_intel.cl"
#else
#include "ozaki/unit_portable.cl"
#endif

#ifndef WAVE
#define WAVE ((uint)get_local_id(0) / LANES)
#define LANE ((uint)get_local_id(0) % LANES)
#define WAVE_ATTRIBUTE
#endif

#define BLOCKS_M (PIECE_M / BLOCK_M)
#define BLOCKS_N (PIECE_N / BLOCK_N)
#define FOR_EACH_BLOCK \
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) UNROLL for (int i = 0; i < BLOCKS_M; ++i)

GROUP_KERNEL(GROUP) WAVE_ATTRIBUTE void multiply_planes(uint first_group, INT8_PARAMETERS) {
  Task task;
  if (!find_task(GROUP_ID, product, &task)) return;
  const uint lane = LANE;
  for (uint piece = WAVE; piece < TILE_M / PIECE_M * (TILE_N / PIECE_N); piece += GROUP / LANES) {
    const uint down = piece % (TILE_M / PIECE_M) * PIECE_M;
    const uint across = piece / (TILE_M / PIECE_M) * PIECE_N;
    const int panel_m = task.panel_m + down / kPanelLines;
    const int panel_n = task.panel_n + across / kPanelLines;
    if (panel_m >= product.panels_m || panel_n >= product.panels_n) continue;
    const uint row = down % kPanelLines;
    const uint column = across % kPanelLines;
    global const uint4* of_a = first_slice(a, panel_m, product.panels_m, product, task);
    global const uint4* of_b = first_slice(b, panel_n, product.panels_n, product, task);

    Block blocks[BLOCKS_N][BLOCKS_M];
    FOR_EACH_BLOCK blocks[j][i] = zero_block();
    _Pragma("unroll 1") for (int step = 0; step < task.slices * STEPS; ++step) {
      const uint slice = step / STEPS * kSliceChunks;
      FragmentA left[BLOCKS_M];
      FragmentB right[BLOCKS_N];
      UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
        left[i] = load_a(of_a + slice, row + i * BLOCK_M, lane, step % STEPS);
      }
      UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
        right[j] = load_b(of_b + slice, column + j * BLOCK_N, lane, step % STEPS);
      }
      FOR_EACH_BLOCK blocks[j][i] = multiply(left[i], right[j], blocks[j][i]);
    }

    const Outlet outlet = outlet_of(panel_m, panel_n, product, task, moduli);
    FOR_EACH_BLOCK UNROLL for (int r = 0; r < RUNS; ++r) {
      store_run(sums, outlet, product, row + i * BLOCK_M + FIRST_ROW(lane) + 4 * r,
                column + j * BLOCK_N + COLUMN(lane), run_of(blocks[j][i], r));
    }
  }
}
