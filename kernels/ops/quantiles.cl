// Reads quantiles off rows whose wanted places hold what they would after a sort. `places` and
// `weights` are the Neighbours of cpp/ops/quantiles.cpp, with `place_rows` rows.

#include "lazy/missing.cl"

// As on the host, each product is rounded.
#pragma OPENCL FP_CONTRACT OFF

kernel void read_quantiles(uint first_group, global const VALUE* selected, long rows, long length,
                           global const long* places, global const OUT* weights, long place_rows,
                           long asked, int passes_missing_on, global OUT* out) {
  if (ITEM_ID >= rows * asked) return;
  const long row = ITEM_ID % rows, which = ITEM_ID / rows;
  const long place_row = place_rows > 1 ? row : 0;
  selected += row * length;
  places += place_row * (2 * asked + 1) + which;
  weights += place_row * 2 * asked + which;
  if (places[0] < 0) {
    out[ITEM_ID] = NO_QUANTILE;
    return;
  }
  // Missing values come last.
  const bool is_missing = passes_missing_on && IS_MISSING(selected[length - 1]);
  const OUT low = selected[is_missing ? length - 1 : places[0]];
  out[ITEM_ID] = low;
#if INTERPOLATES
  // Unlike low + weight * (high - low), this cannot overflow.
  const OUT high = selected[places[asked]];
  if (low != high && !is_missing) out[ITEM_ID] = low * weights[0] + high * weights[asked];
#endif
}
