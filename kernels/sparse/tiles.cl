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

// The first of the tiles that leave one row open adds all their carries to it. This is the end of
// those tiles, or `tile` itself if it is not the first.
INLINE long end_of_carries(long tile, long tiles, global const int* tile_rows,
                           global const int* starts, int rows) {
  if (tile >= tiles) return tile;
  const int row = tile_rows[tile + 1];
  if (row == rows || (tile > 0 && tile_rows[tile] == row)) return tile;
  return ((long)starts[row + 1] + row) / TILE;
}
