// What the product kernels share. They compute C = alpha A B + beta C in the type T, for a
// column-major C, with one work-group to each TILE_M x TILE_N tile.
//
// Seen from a tile, A and B are alike: each has an outer axis (A's rows, B's columns) and the depth
// axis that is summed over. A_K_MAJOR and B_K_MAJOR say whether depth (k) is the contiguous one.
// If A_WEIGHTED or B_WEIGHTED, that operand is first multiplied by `weights` along the depth, and
// rounded just as if it had been stored.

#include "gemm/product.shared.cl"

typedef struct {
  long row, column;
  // How much of the product lies in the tile.
  int rows, columns, depth;
  // Where its operands start.
  long a, b, c, weights;
  // The depth at which its part starts.
  long start;
} Tile;

#define PRODUCT_PARAMETERS                                                                   \
  global const T *restrict a, global const T *restrict b, global T *c,                       \
      global const T *restrict weights, global const int *gate, Product product, REAL alpha, \
      REAL beta

// Returns false if this group has nothing to do.
INLINE bool find_tile(uint group, Product product, global const int* gate, Tile* tile) {
  if (product.run_if >= 0 && *gate != product.run_if) return false;
  const uint down = (product.m + TILE_M - 1) / TILE_M;
  const uint across = (product.n + TILE_N - 1) / TILE_N;
  const uint matrix = group / (uint)product.tiles;
  uint in_band = group % (uint)product.tiles;
  uint band_top = 0;
  if (product.symmetric) {
    for (; band_top + kBandTiles < down; band_top += kBandTiles) {
      const uint width = min(across, ((band_top + kBandTiles) * TILE_M + TILE_N - 1) / TILE_N);
      if (in_band < kBandTiles * width) break;
      in_band -= kBandTiles * width;
    }
  } else {
    band_top = in_band / (kBandTiles * across) * kBandTiles;
    in_band %= kBandTiles * across;
  }
  const uint band_height = min((uint)kBandTiles, down - band_top);
  uint row = band_top + in_band % band_height;
  uint column = in_band / band_height;
  // The last band has no idle groups, or a small product would load the device unevenly.
  const uint whole_columns = band_top * TILE_M / TILE_N;
  if (product.symmetric && band_top + kBandTiles >= down && column >= whole_columns) {
    column = whole_columns;
    row = band_top + in_band - column * band_height;
    while (row >= down) row += ++column * TILE_N / TILE_M - down;
  }
  tile->row = (long)row * TILE_M;
  tile->column = (long)column * TILE_N;
  if (product.symmetric && tile->row + TILE_M <= tile->column) return false;

  const uint batch = matrix / (uint)product.parts;
  const long start = matrix % (uint)product.parts * product.part_depth;
  tile->rows = min(product.m - tile->row, (long)TILE_M);
  tile->columns = min(product.n - tile->column, (long)TILE_N);
  tile->depth = min(product.k - start, product.part_depth);
  tile->a = product.a.offset + batch * product.a.batch_stride +
            (A_K_MAJOR ? tile->row * product.a.lead + start : start * product.a.lead + tile->row);
  tile->b =
      product.b.offset + batch * product.b.batch_stride +
      (B_K_MAJOR ? tile->column * product.b.lead + start : start * product.b.lead + tile->column);
  tile->weights = product.weights.offset + batch * product.weights.batch_stride + start;
  tile->start = start;
  tile->c = product.c.offset + matrix * product.c.batch_stride;
  return true;
}

// Whether `store_plainly` will do for the whole tile.
INLINE bool is_plain(Product product, Tile tile, REAL beta) {
  return tile.rows == TILE_M && tile.columns == TILE_N && beta == 0 && !product.symmetric;
}

#define store_plainly(row_in_tile, column_in_tile, sum)                                      \
  c[tile.c + tile.row + (row_in_tile) + (tile.column + (column_in_tile)) * product.c.lead] = \
      alpha * (sum)

// Where an element of the tile lies in C, or -1 if it is not to be stored.
INLINE long place_in_c(Product product, Tile tile, int row_in_tile, int column_in_tile) {
  const long row = tile.row + row_in_tile;
  const long column = tile.column + column_in_tile;
  const bool is_stored = row_in_tile < tile.rows && column_in_tile < tile.columns &&
                         (!product.symmetric || row >= column);
  return is_stored ? tile.c + row + column * product.c.lead : -1;
}

// A kernel does this for several sums before it stores any, so that the loads overlap.
INLINE T with_old_value(global const T* c, Product product, Tile tile, int row_in_tile,
                        int column_in_tile, T value, REAL beta) {
  const long place = place_in_c(product, tile, row_in_tile, column_in_tile);
  // With beta = 0 the old value may be a NaN.
  return value + beta * (beta != 0 && place >= 0 ? c[place] : (T)(0));
}

INLINE void store_with_care(global T* c, Product product, Tile tile, int row_in_tile,
                            int column_in_tile, T value) {
  const long place = place_in_c(product, tile, row_in_tile, column_in_tile);
  if (place < 0) return;
  c[place] = value;
  if (!product.mirrored) return;
  c[tile.c + tile.column + column_in_tile + (tile.row + row_in_tile) * product.c.lead] = value;
}
