#include "factor/stacks.cl"

// A group holds a panel's diagonal block and TILE of the rows below it. They are cut into cells of
// one row by STRIP columns, in registers.
#define STRIP 4
#define HEIGHT (2 * TILE)
#define CELLS (HEIGHT * TILE / STRIP / GROUP)

#if GROUP >= HEIGHT
#define KEEP_IN_REGISTERS UNROLL
#else
#define KEEP_IN_REGISTERS
#endif
#define FOR_MY_CELLS(c) KEEP_IN_REGISTERS for (int c = 0; c < CELLS; ++c)
#define PLACE(c) (int)(((c)*GROUP + (uint)get_local_id(0)) % HEIGHT)
#define LEFT(c) (int)(((c)*GROUP + (uint)get_local_id(0)) / HEIGHT * STRIP)

// A STRIP x STRIP block on the diagonal. Each item of its strip factors it for itself, which is
// quicker than passing it round.
typedef struct {
  T l[STRIP][STRIP];
  REAL reciprocals[STRIP];
  // The first column, from 1, whose pivot is not positive, or 0.
  int fault;
} Corner;

// As `quick_quotient`. A value that is not finite is a fault in any case.
INLINE T over_root(T value, REAL root, REAL reciprocal) {
  const T first = value * reciprocal;
  return first + (value - first * root) * reciprocal;
}

INLINE Corner factored_corner(local const T* rows) {
  Corner corner;
  corner.fault = 0;
  UNROLL for (int j = 0; j < STRIP; ++j) {
    UNROLL for (int i = j; i < STRIP; ++i) {
      T value = rows[i * STRIP + j];
      UNROLL for (int k = 0; k < j; ++k) {
        value = less_product(value, corner.l[i][k], conjugate(corner.l[j][k]));
      }
      if (i > j) {
        corner.l[i][j] = over_root(value, real_of(corner.l[j][j]), corner.reciprocals[j]);
        continue;
      }
      const REAL pivot = real_of(value);
      if (!(pivot > 0 && isfinite(pivot)) && corner.fault == 0) corner.fault = j + 1;
      // One Newton step makes the root as exact as sqrt's.
      corner.reciprocals[j] = rsqrt(pivot);
      const REAL root = pivot * corner.reciprocals[j];
      corner.l[j][j] = from_real(fma(fma(-root, root, pivot), corner.reciprocals[j] / 2, root));
    }
  }
  return corner;
}

// Subtracts the products of a cell's row of L with the weights, for `count` earlier columns.
INLINE void subtract_earlier(T* x, global const T* row, long lead, local const T* weights,
                             int count) {
  for (int done = 0; done < count; done += 16) {
    T own[16];
    UNROLL for (int j = 0; j < 16; ++j, row += lead) own[j] = *row;
    UNROLL for (int j = 0; j < 16; ++j) {
      UNROLL for (int k = 0; k < STRIP; ++k) x[k] =
          less_product(x[k], own[j], weights[(done + j) * TILE + k]);
    }
  }
}

// Turns a cell into part of L. It lies `below` rows under the corner's first.
INLINE void solve_cell(T* x, Corner corner, int below) {
  UNROLL for (int j = 0; j < STRIP; ++j) {
    T value = x[j];
    UNROLL for (int k = 0; k < j; ++k) value = less_product(value, x[k], conjugate(corner.l[j][k]));
    x[j] = below == j ? corner.l[j][j]
                      : over_root(value, real_of(corner.l[j][j]), corner.reciprocals[j]);
  }
}

// Factors `width` columns of A, from `first`, into L (LAPACK's potf2, and trsm for the rows below),
// after subtracting the share of L's columns from `start`, of which there are at most EARLIER.
// `faults` gets the order of the first minor that is not positive, or 0.
GROUP_KERNEL(GROUP)
void potf2(uint first_group, STACK(a), STACK(l), global int* faults, int n, int start, int first,
           int width, int parts) {
  // The conjugates of the diagonal block's rows of those earlier columns.
  local T weights[EARLIER][TILE] __attribute__((aligned(16)));
  local T strip[STRIP][HEIGHT] __attribute__((aligned(16)));
  local T corner_rows[STRIP * STRIP];
  local int fault;
  const long matrix = GROUP_ID / parts;
  const int part = GROUP_ID % parts;
  global T* factor = &AT(l, 0, 0);
  const long lead = l_layout.column;
#define ROW(c) (first + PLACE(c) + (PLACE(c) < TILE ? 0 : part * TILE))

  // What lies above the diagonal, or beyond the matrix, is carried along and never used.
  T x[CELLS][STRIP];
  FOR_MY_CELLS(c) {
    UNROLL for (int k = 0; k < STRIP; ++k) {
      x[c][k] = AT(a, min(ROW(c), n - 1), min(first + LEFT(c) + k, n - 1));
    }
  }
  _Pragma("unroll 6") FOR_EACH(at, 0, (first - start) * TILE) {
    const uint i = (uint)at % TILE, k = (uint)at / TILE;
    weights[k][i] = conjugate(factor[min(first + (int)i, n - 1) + (start + k) * lead]);
  }
  if (get_local_id(0) == 0) fault = 0;
  wait_for_locals();
  FOR_MY_CELLS(c) {
    const bool is_used = ROW(c) < n && PLACE(c) >= LEFT(c);
    subtract_earlier(x[c], factor + ROW(c) + start * lead, lead, &weights[0][LEFT(c)],
                     is_used ? first - start : 0);
  }

  for (int left = 0; left < width; left += STRIP) {
    bool has_strip = false;
    FOR_MY_CELLS(c) {
      has_strip |= LEFT(c) == left;
      if (LEFT(c) != left || PLACE(c) < left || PLACE(c) >= left + STRIP) continue;
      UNROLL for (int k = 0; k < STRIP; ++k) corner_rows[(PLACE(c) - left) * STRIP + k] = x[c][k];
    }
    wait_for_locals();
    if (has_strip) {
      const Corner corner = factored_corner(corner_rows);
      FOR_MY_CELLS(c) {
        if (LEFT(c) != left) continue;
        const int below = PLACE(c) - left;
        solve_cell(x[c], corner, below);
        UNROLL for (int j = 0; j < STRIP; ++j) strip[j][PLACE(c)] = x[c][j];
        const bool is_fault = corner.fault > 0 && left + corner.fault <= width;
        if (below == 0 && is_fault && fault == 0) fault = first + left + corner.fault;
      }
    }
    wait_for_locals();
    FOR_MY_CELLS(c) {
      if (LEFT(c) <= left) continue;
      UNROLL for (int j = 0; j < STRIP; ++j) {
        UNROLL for (int k = 0; k < STRIP; ++k) {
          x[c][k] = less_product(x[c][k], strip[j][PLACE(c)], conjugate(strip[j][LEFT(c) + k]));
        }
      }
    }
  }

  FOR_MY_CELLS(c) {
    const bool is_mine = ROW(c) < n && (PLACE(c) >= TILE || part == 0);
    UNROLL for (int k = 0; k < STRIP; ++k) {
      if (is_mine && PLACE(c) >= LEFT(c) + k)
        factor[ROW(c) + (first + LEFT(c) + k) * lead] = x[c][k];
    }
  }
  if (part == 0 && get_local_id(0) == 0 && (first == 0 || faults[matrix] == 0))
    faults[matrix] = fault;
}
