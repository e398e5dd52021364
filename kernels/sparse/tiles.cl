// What the products Y = A X share, for A in compressed rows.
//
// Entries and ends of rows, in their order, are cut into tiles of TILE, so every group has the same
// work however the rows' lengths vary (Merrill and Garland, 2016). What a tile holds of a row that
// ends in a later one is its carry.

#include "lazy/missing.cl"

INLINE VALUE keeping_na(VALUE result, VALUE a, VALUE b) {
#if R_RULES
  if (IS_MISSING(result) && (IS_R_NA(a) || IS_R_NA(b))) return NA(VALUE);
#endif
  return result;
}

INLINE VALUE sum_of(VALUE a, VALUE b) { return keeping_na(PLUS(a, b), a, b); }

#define BATCH 32

// The first of the tiles that leave one row open adds all their carries to it.
kernel void add_carries(uint first_group, global const int* tile_rows, global const VALUE* carries,
                        global VALUE* y, int rows, long tiles, long width, global const int* starts,
                        long y_row, long y_column) {
  long tile = ITEM_ID / width;
  const long column = ITEM_ID - tile * width;
  if (tile >= tiles) return;
  const int row = tile_rows[tile + 1];
  if (row == rows || (tile > 0 && tile_rows[tile] == row)) return;
  const long end = ((long)starts[row + 1] + row) / TILE;
  y += row * y_row + column * y_column;
  VALUE sum = *y;
  // A very long row would otherwise wait for each of its loads in turn.
  for (; tile + BATCH <= end; tile += BATCH) {
    VALUE batch[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) batch[i] = carries[(tile + i) * width + column];
    UNROLL for (int i = 0; i < BATCH; ++i) sum = sum_of(sum, batch[i]);
  }
  for (; tile < end; ++tile) sum = sum_of(sum, carries[tile * width + column]);
  *y = sum;
}
