// Decides, entry by entry, how many moduli keep a product of doubles as accurate as a native one,
// and computes natively the tiles for which there are too few.
//
// Rounding row a at the scale 2^s and column b at 2^t moves their product by at most
// 2^-s |b|_1 / 2 + 2^-t |a|_1 / 2. Each half may be half of e 2^-53 L, where L is a lower bound on
// the sum of the terms' magnitudes, and e is at least 1, at most the root of the depth, and less
// than the number of terms that are not zero. A line that is held exactly moves nothing.

#include "ozaki/numbers.cl"

#define NO_BOUND (-(1 << 24))
#define TOO_WIDE (1 << 24)
// Ordinary data needs no more, and is spared the search for a better bound.
#define USUAL_WIDTH (58 * kBit)

// A float's bits are a lower bound on its logarithm. The 1 covers rounding.
INLINE int logarithm_below(float x) { return ((as_int(x) - (127 << 23)) >> 15) - 1; }

// The width that `line` needs beside `other`, for a bound that is the logarithm of e L.
INLINE int width_for(Line line, Line other, int bound) {
  const int scale = (other.norm1 - bound + 53 * kBit + kBit - 1) >> 8;
  return line.norm2 + kBit * min(scale, -line.lowest);
}

INLINE int2 widths_for(Line row, Line column, int bound) {
  return (int2)(width_for(row, column, bound), width_for(column, row, bound));
}

INLINE int bound_from_magnitudes(int sum, Line row, Line column, float root_of_depth) {
  const float terms = (float)sum * (0.999f / (127 * 127));
  const float slack = clamp(terms - 1, 1.0f, root_of_depth);
  return sum == 0 ? NO_BOUND : logarithm_below(slack * sum) + kBit * (row.unit + column.unit);
}

INLINE int bound_from_term(T a, T b) {
  const Number x = number_of(a, 0);
  const Number y = number_of(b, 0);
  if (x.digits < HIDDEN_BIT || y.digits < HIDDEN_BIT) return NO_BOUND;
  return logarithm_below(x.fraction * y.fraction) + kBit * (x.top + y.top);
}

// 32 items share a tile. `widths` has those that 1, 2, ... moduli allow. Without `has_sums`, every
// usable line is to be held exactly.
kernel void guard(uint first_group, global const uint* restrict sums, int has_sums, Target target,
                  global const T* restrict a, Operand of_a, global const Line* restrict rows,
                  global const T* restrict b, Operand of_b, global const Line* restrict columns,
                  float root_of_depth, global const int2* restrict widths, global int* needs) {
  if (ITEM_ID >= runs_in_a_plane(target) / 8) return;
  const uint in_block = ITEM_ID / 32;
  const int2 tile = tile_of(in_block, target);
  if (!is_wanted(tile, target)) return;

  int2 most = 0;
  _Pragma("unroll 1") for (uint run = (uint)ITEM_ID % 32; run < kTileRuns; run += 32) {
    const int4 of_run = has_sums ? whole_run(sums, (long)in_block * kTileRuns + run, target) : 0;
    const int magnitudes[4] = {of_run.x, of_run.y, of_run.z, of_run.w};
    const int j = tile.y * kTileSide + column_of_run(run);
    const Line column = columns[min(j, target.n - 1)];
    UNROLL for (int r = 0; r < 4; ++r) {
      const int i = tile.x * kTileSide + row_of_run(run) + r;
      if (i >= target.m || j >= target.n) continue;
      const Line row = rows[i];
      if (!row.is_usable || !column.is_usable) most = TOO_WIDE;
      const bool has_terms = max(row.first, column.first) <= min(row.last, column.last);
      if (!has_sums || !has_terms) continue;
      int bound = bound_from_magnitudes(magnitudes[r], row, column, root_of_depth);
      int2 needed = widths_for(row, column, bound);
      if (needed.x > max(most.x, USUAL_WIDTH) || needed.y > max(most.y, USUAL_WIDTH)) {
#define TERM(depth) bound_from_term(element(a, of_a, i, depth), element(b, of_b, j, depth))
        needed = widths_for(row, column, max(bound, max(TERM(row.peak), TERM(column.peak))));
      }
      most = max(most, needed);
    }
  }
  int count = 1;
  UNROLL for (int i = 0; i < kMostModuli; ++i) {
    if (most.x > widths[i].x || most.y > widths[i].y) count = i + 2;
  }
  atomic_max(needs + tile.x + tile.y * tiles_in(target.m), count);
}

// Counts the tiles with each need. An item takes 16.
kernel void tally(uint first_group, global const int* needs, int tiles, global int* counts) {
  const long end = min(16 * ITEM_ID + 16, (long)tiles);
  int alike = 0;
  for (long tile = 16 * ITEM_ID; tile < end; ++tile) {
    ++alike;
    if (tile + 1 < end && needs[tile + 1] == needs[tile]) continue;
    atomic_add(counts + needs[tile], alike);
    alike = 0;
  }
}

// 256 items share a tile, each with 2 x 2 sums. Cards with slow doubles need no more to be busy.
kernel void repair(uint first_group, global const int* repairs, int count,
                   global const T* restrict a, Operand of_a, global const T* restrict b,
                   Operand of_b, Target target, T alpha, T beta, global T* c) {
  if (ITEM_ID >= 256l * count) return;
  const int tile = repairs[1 + ITEM_ID / 256];
  const int top = tile % tiles_in(target.m) * kTileSide + (uint)ITEM_ID % 16;
  const int left = tile / tiles_in(target.m) * kTileSide + (uint)ITEM_ID % 256 / 16;
  if (top >= target.m || left >= target.n) return;
  const int rows[2] = {top, min(top + 16, target.m - 1)};
  const int columns[2] = {left, min(left + 16, target.n - 1)};
  T sums[4] = {0, 0, 0, 0};
  _Pragma("unroll 4") for (int depth = 0; depth < of_a.depth; ++depth) {
    UNROLL for (int e = 0; e < 4; ++e) {
      sums[e] = fma(element(a, of_a, rows[e % 2], depth), element(b, of_b, columns[e / 2], depth),
                    sums[e]);
    }
  }
  UNROLL for (int e = 0; e < 4; ++e) {
    const int row = top + e % 2 * 16;
    const int column = left + e / 2 * 16;
    if (row >= target.m || column >= target.n || (target.symmetric && row < column)) continue;
    const long place = target.offset + row + column * target.lead;
    const T value = beta == 0 ? alpha * sums[e] : fma(beta, c[place], alpha * sums[e]);
    c[place] = value;
    if (target.mirrored) c[target.offset + column + row * target.lead] = value;
  }
}
