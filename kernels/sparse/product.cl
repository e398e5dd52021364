// Y = A X for A in compressed rows, and Y with contiguous columns.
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

GROUP_KERNEL(GROUP)
void multiply_tiles(uint first_group, global const int* tile_rows, global VALUE* carries,
                    global VALUE* y, int rows, long tiles, long width, global const int* starts,
                    global const int* columns, global const VALUE* values, global const VALUE* x,
                    long x_offset, long x_row, long x_column) {
  local VALUE terms[TILE];
  local VALUE partials[GROUP];
  const int item = get_local_id(0);
  // Neighbouring groups take one tile for different columns of X, and so share it in the cache.
  const long tile = GROUP_ID / (uint)width;
  const long column = GROUP_ID - tile * width;
  const int first_row = tile_rows[tile];
  const int open_row = tile_rows[tile + 1];
  const int first = tile * TILE - first_row;
  const int count = min((tile + 1) * TILE - open_row, (long)starts[rows]) - first;
  x += x_offset + column * x_column;

#if GROUP > 1
  // With no branch among them, an item's loads are all in flight together.
  if (count > 0) {
    _Pragma("unroll 8") for (int pass = 0; pass < TILE / GROUP; ++pass) {
      const int at = first + min(pass * GROUP + item, count - 1);
      const VALUE a = values[at], b = x[columns[at] * x_row];
      terms[pass * GROUP + item] = keeping_na(TIMES(a, b), a, b);
    }
  }
#else
  for (int at = 0; at < count; ++at) {
    const VALUE a = values[first + at], b = x[columns[first + at] * x_row];
    terms[at] = keeping_na(TIMES(a, b), a, b);
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

#define RESULT(row) \
  (*((row) == open_row ? &carries[column * tiles + tile] : &y[column * rows + (row)]))
  // Few rows get several lanes each.
  const int row_count = open_row - first_row + 1;
  const int lane_bits = max(0, clz(row_count) - clz(GROUP) - 1);
  const int lanes = 1 << lane_bits;
  for (int row = first_row + (item >> lane_bits); row <= open_row; row += GROUP >> lane_bits) {
    const int end = row == open_row ? count : starts[row + 1] - first;
    VALUE sum = (VALUE)(0);
    for (int at = max(starts[row] - first, 0) + (item & (lanes - 1)); at < end; at += lanes) {
      sum = sum_of(sum, terms[at]);
    }
    if (lanes == 1) RESULT(row) = sum;
    partials[item] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lanes == 1 || item >= row_count) return;
  VALUE sum = (VALUE)(0);
  for (int lane = 0; lane < lanes; ++lane) sum = sum_of(sum, partials[item * lanes + lane]);
  RESULT(first_row + item) = sum;
}

// The first of the tiles that leave one row open adds all their carries to it.
kernel void add_carries(uint first_group, global const int* tile_rows, global const VALUE* carries,
                        global VALUE* y, int rows, long tiles, long width) {
  const long column = ITEM_ID / tiles;
  long tile = ITEM_ID % tiles;
  const int row = tile_rows[tile + 1];
  if (column >= width || row == rows || (tile > 0 && tile_rows[tile] == row)) return;
  VALUE sum = y[column * rows + row];
  for (; tile_rows[tile + 1] == row; ++tile) sum = sum_of(sum, carries[column * tiles + tile]);
  y[column * rows + row] = sum;
}
