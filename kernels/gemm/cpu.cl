// Products on a CPU, with one work-item to a tile. It packs slices of A and B, DEPTH deep, into
// panels that stay in the cache, and multiplies them with PIECE_M x PIECE_N sums in vector
// registers.

#include "gemm/common.cl"

#define VECTOR PASTE(T, WIDTH)
#define VECTORS (PIECE_M / WIDTH)

#define WEIGH(is_weighted, value) ((is_weighted) ? (value)*weights[k] : (value))

// Panel p holds the outer positions from p * PIECE on, depth by depth. Past the edge it is zero.
#define DEFINE_PACK(name, k_major, is_weighted, PIECE)                                     \
  INLINE void name(global T* restrict panels, global const T* from, long lead, int outers, \
                   int depth, global const T* weights) {                                   \
    const int whole = outers / PIECE * PIECE;                                              \
    if (k_major) {                                                                         \
      for (int outer = 0; outer < whole; outer += PIECE) {                                 \
        for (int k = 0; k < depth; ++k) {                                                  \
          UNROLL for (int i = 0; i < PIECE; ++i) {                                         \
            panels[outer * DEPTH + k * PIECE + i] =                                        \
                WEIGH(is_weighted, from[(outer + i) * lead + k]);                          \
          }                                                                                \
        }                                                                                  \
      }                                                                                    \
    } else {                                                                               \
      for (int k = 0; k < depth; ++k) {                                                    \
        for (int outer = 0; outer < whole; outer += PIECE) {                               \
          UNROLL for (int i = 0; i < PIECE; ++i) {                                         \
            panels[outer * DEPTH + k * PIECE + i] =                                        \
                WEIGH(is_weighted, from[k * lead + outer + i]);                            \
          }                                                                                \
        }                                                                                  \
      }                                                                                    \
    }                                                                                      \
    for (int k = 0; k < depth && whole < outers; ++k) {                                    \
      for (int outer = whole; outer < whole + PIECE; ++outer) {                            \
        panels[whole * DEPTH + k * PIECE + outer - whole] =                                \
            outer < outers                                                                 \
                ? WEIGH(is_weighted, from[k_major ? outer * lead + k : k * lead + outer])  \
                : 0;                                                                       \
      }                                                                                    \
    }                                                                                      \
  }

DEFINE_PACK(pack_a, A_K_MAJOR, A_WEIGHTED, PIECE_M)
DEFINE_PACK(pack_b, B_K_MAJOR, B_WEIGHTED, PIECE_N)

#define FOR_EACH_SUM \
  UNROLL for (int j = 0; j < PIECE_N; ++j) UNROLL for (int i = 0; i < VECTORS; ++i)

INLINE void multiply_panels(global VECTOR* totals, global const VECTOR* a_panel,
                            global const T* b_panel, int depth, bool is_first) {
  VECTOR sums[PIECE_N][VECTORS];
  FOR_EACH_SUM sums[j][i] = 0;
  for (int k = 0; k < depth; ++k) {
    FOR_EACH_SUM sums[j][i] += a_panel[k * VECTORS + i] * b_panel[k * PIECE_N + j];
  }
  FOR_EACH_SUM {
    global VECTOR* total = totals + j * (TILE_M / WIDTH) + i;
    *total = is_first ? sums[j][i] : *total + sums[j][i];
  }
}

// Up to a megabyte, which is too much for some drivers' stacks.
typedef struct {
  VECTOR a_panels[TILE_M * DEPTH / WIDTH];
  VECTOR totals[TILE_N * TILE_M / WIDTH];
  T b_panels[TILE_N * DEPTH];
} Workspace;
CHECK_FITS(Workspace, WORKSPACE_BYTES);

// There is a workspace for each core. A CPU runs a group to its end, so a taken one comes free.
INLINE int take_workspace(global int* is_taken, int count) {
  int number = 0;
  while (atomic_cmpxchg(&is_taken[number], 0, 1) != 0) number = (number + 1) % count;
  return number;
}

GROUP_KERNEL(1)
void gemm(uint first_group, PRODUCT_PARAMETERS, global char* workspaces, global int* is_taken,
          int cores) {
  Tile tile;
  if (!find_tile(GROUP_ID, product, gate, &tile)) return;
  const int number = take_workspace(is_taken, cores);
  global Workspace* workspace = (global Workspace*)(workspaces + (long)number * WORKSPACE_BYTES);
  global VECTOR* a_panels = workspace->a_panels;
  global T* b_panels = workspace->b_panels;
  global VECTOR* totals = workspace->totals;

  for (int done = 0; done < tile.depth; done += DEPTH) {
    const int depth = min(DEPTH, tile.depth - done);
    pack_a((global T*)a_panels, a + tile.a + (A_K_MAJOR ? done : done * product.a.lead),
           product.a.lead, tile.rows, depth, weights + tile.weights + done);
    pack_b(b_panels, b + tile.b + (B_K_MAJOR ? done : done * product.b.lead), product.b.lead,
           tile.columns, depth, weights + tile.weights + done);
    for (int column = 0; column < tile.columns; column += PIECE_N) {
      for (int row = 0; row < tile.rows; row += PIECE_M) {
        if (product.symmetric && tile.row + row + PIECE_M <= tile.column + column) continue;
        multiply_panels(totals + (column * TILE_M + row) / WIDTH, a_panels + row * DEPTH / WIDTH,
                        b_panels + column * DEPTH, depth, done == 0);
      }
    }
  }

  for (int column = 0; column < tile.columns; ++column) {
    global const T* sums = (global const T*)totals + column * TILE_M;
    if (beta == 0 && !product.symmetric) {
      for (int row = 0; row < tile.rows; ++row) store_plainly(row, column, sums[row]);
    } else {
      for (int row = 0; row < tile.rows; ++row) {
        const T value = with_old_value(c, product, tile, row, column, alpha * sums[row], beta);
        store_with_care(c, product, tile, row, column, value);
      }
    }
  }
  atomic_xchg(&is_taken[number], 0);
}
