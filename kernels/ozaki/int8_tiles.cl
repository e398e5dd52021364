// What the int8 kernels share. They multiply pairs of planes exactly, with one work-group to each
// TILE_M x TILE_N tile of each part of each pair.

#include "ozaki/planes.cl"

#define PANELS_M (TILE_M / kPanelLines)
#define PANELS_N (TILE_N / kPanelLines)

#define INT8_PARAMETERS                                                              \
  global const uint4 *restrict a, global const uint4 *restrict b, global uint *sums, \
      global const Modulus *restrict moduli, PlaneProduct product

typedef struct {
  int plane, part;
  int panel_m, panel_n;
  int first_slice, slices;
} Task;

// Returns false if this group has nothing to do.
INLINE bool find_task(uint group, PlaneProduct product, Task* task) {
  const uint down = (product.panels_m + PANELS_M - 1) / PANELS_M;
  const uint across = (product.panels_n + PANELS_N - 1) / PANELS_N;
  const uint matrix = group / (down * across);
  const uint tile = group % (down * across);
  const uint band_top = tile / (kBandHeight * across) * kBandHeight;
  const uint in_band = tile % (kBandHeight * across);
  const uint band_height = down - band_top < kBandHeight ? down - band_top : kBandHeight;
  task->plane = matrix / product.parts;
  task->part = matrix % product.parts;
  task->panel_m = (band_top + in_band % band_height) * PANELS_M;
  task->panel_n = in_band / band_height * PANELS_N;
  task->first_slice = task->part * product.part_slices;
  const int left = product.slices - task->first_slice;
  task->slices = left < product.part_slices ? left : product.part_slices;
  return left > 0 && (!product.lower_only || task->panel_m + PANELS_M > task->panel_n);
}

// The task's first slice of a panel. A tile that overhangs reads the last panel again.
INLINE global const uint4* first_slice(global const uint4* planes, int panel, int panels,
                                       PlaneProduct product, Task task) {
  const long row = (long)task.plane * panels + (panel < panels ? panel : panels - 1);
  return planes + (row * product.slices + task.first_slice) * kSliceChunks;
}

// The same for a tile's panels counted together, A's first.
#define FIRST_SLICE(panel)                                                       \
  ((panel) < PANELS_M                                                            \
       ? first_slice(a, task.panel_m + (panel), product.panels_m, product, task) \
       : first_slice(b, task.panel_n + (panel)-PANELS_M, product.panels_n, product, task))

// Where the sums of two panels go, and how.
typedef struct {
  long first_run;
  uint runs_across;
  uint4 weights;
} Outlet;

INLINE Outlet outlet_of(int panel_m, int panel_n, PlaneProduct product, Task task,
                        global const Modulus* moduli) {
  const long matrix = task.plane * product.parts + task.part;
  const long column = matrix * product.panels_n + panel_n;
  const Outlet outlet = {(column * 2 * product.panels_m + panel_m) * 2 * kTileRuns,
                         2 * product.panels_m * kTileRuns,
                         *(global const uint4*)(moduli + task.plane)};
  return outlet;
}

// `row` and `column` count from the outlet's corner.
INLINE void store_run(global uint* sums, Outlet outlet, PlaneProduct product, uint row, uint column,
                      int4 run) {
  const long place = outlet.first_run + column / kTileSide * outlet.runs_across +
                     row / kTileSide * kTileRuns + run_in_tile(row, column);
  if (product.reduces) {
    uint4 fractions = as_uint4(run) * outlet.weights.z + as_uint4(run >> 16) * outlet.weights.w;
    if (product.accumulates) fractions += as_uint4(signed_bytes(sums[place])) * outlet.weights.y;
    sums[place] = top_bytes(residues_on_top(fractions, outlet.weights.x));
  } else {
    global uint4* whole = (global uint4*)sums + place;
    *whole = product.accumulates ? *whole + as_uint4(run) : as_uint4(run);
  }
}
