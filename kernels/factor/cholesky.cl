#include "factor/panel_rows.cl"
#include "factor/stacks.cl"

// The columns that are factored between two barriers.
#define STRIP 4

// A STRIP x STRIP block on the diagonal. Every item factors it for itself, which is quicker than
// passing it round.
typedef struct {
  T l[STRIP][STRIP];
  REAL reciprocals[STRIP];
  // The first column, from 1, whose pivot is not positive, or 0.
  int fault;
} Corner;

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
        corner.l[i][j] = quick_quotient(value, corner.l[j][j], from_real(corner.reciprocals[j]));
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

// Factors `width` columns of A, from `first`, into L (LAPACK's potf2, and trsm for the rows below),
// after subtracting the share of L's columns from `start`, of which there are at most EARLIER.
//
// Each group holds the diagonal block's rows, which saves a launch, and its share of those below.
// `faults` gets the order of the first minor that is not positive, or 0.
GROUP_KERNEL(GROUP)
void potf2(uint first_group, STACK(a), STACK(l), global int* faults, int n, int start, int first,
           int width, int parts) {
  // The conjugates of the diagonal block's rows of L, by columns: earlier ones, and later a
  // strip's.
  local T weights[EARLIER][PANEL] __attribute__((aligned(16)));
  local T corner_rows[STRIP * STRIP];
  const long matrix = GROUP_ID / parts;
  const int part = GROUP_ID % parts;
  global T* factor = &AT(l, 0, 0);
  const long lead = l_layout.column;
#define PLACE(r) ((r)*GROUP + (int)get_local_id(0))
#define MY_ROW(r) (first + PLACE(r) + (PLACE(r) < PANEL ? 0 : part * (GROUP * ROWS - PANEL)))

  // A narrow panel is the last, and is padded with the identity.
  T x[ROWS][PANEL];
  FOR_MY_ROWS(r) {
    global const T* row = &AT(a, min(MY_ROW(r), n - 1), first);
    const int count = MY_ROW(r) < n ? min(width, PLACE(r) + 1) : 0;
    UNROLL for (int k = 0; k < PANEL; ++k) {
      x[r][k] = k < count ? row[k * a_layout.column] : from_real(k == PLACE(r));
    }
  }
  _Pragma("unroll 8") FOR_EACH(at, 0, (first - start) * PANEL) {
    const T value = factor[min(first + at % PANEL, n - 1) + (start + at / PANEL) * lead];
    weights[at / PANEL][at % PANEL] = at % PANEL < width ? conjugate(value) : ZERO;
  }
  wait_for_locals();
  FOR_MY_ROWS(r) {
    if (MY_ROW(r) >= n) continue;
    global const T* row = factor + MY_ROW(r) + start * lead;
    T next[8];
    UNROLL for (int j = 0; j < 8; ++j) next[j] = first > start ? row[j * lead] : ZERO;
    for (int done = 0; done < first - start; done += 8) {
      T own[8];
      const int ahead = min(done + 8, first - start - 8);
      UNROLL for (int j = 0; j < 8; ++j) {
        own[j] = next[j];
        next[j] = row[(ahead + j) * lead];
      }
      UNROLL for (int j = 0; j < 8; ++j) {
        UNROLL for (int k = 0; k < PANEL; ++k) x[r][k] =
            less_product(x[r][k], own[j], weights[done + j][k]);
      }
    }
  }

  int fault = 0;
  for (int done = 0; done < width; done += STRIP) {
    FOR_MY_ROWS(r) {
      if (PLACE(r) < done || PLACE(r) >= done + STRIP) continue;
      UNROLL for (int k = 0; k < STRIP; ++k) corner_rows[(PLACE(r) - done) * STRIP + k] = x[r][k];
    }
    wait_for_locals();
    const Corner corner = factored_corner(corner_rows);
    if (fault == 0 && corner.fault > 0) fault = first + done + corner.fault;
    FOR_MY_ROWS(r) {
      const int below = PLACE(r) - done;
      UNROLL for (int j = 0; j < STRIP; ++j) {
        T value = x[r][j];
        UNROLL for (int k = 0; k < j; ++k) value =
            less_product(value, x[r][k], conjugate(corner.l[j][k]));
        value = quick_quotient(value, corner.l[j][j], from_real(corner.reciprocals[j]));
        x[r][j] = below == j ? corner.l[j][j] : value;
      }
      UNROLL for (int j = 0; j < STRIP; ++j) {
        const bool is_stored = below >= j && MY_ROW(r) < n && (PLACE(r) >= PANEL || part == 0);
        if (is_stored) factor[MY_ROW(r) + (first + done + j) * lead] = x[r][j];
        if (below >= 0 && PLACE(r) < PANEL) weights[j][below] = conjugate(x[r][j]);
      }
    }
    wait_for_locals();
    FOR_MY_ROWS(r) {
      T own[STRIP];
      UNROLL for (int j = 0; j < STRIP; ++j) own[j] = x[r][j];
      UNROLL for (int k = STRIP; k < PANEL; ++k) {
        T value = x[r][k];
        UNROLL for (int j = 0; j < STRIP; ++j) value = less_product(value, own[j], weights[j][k]);
        x[r][k - STRIP] = value;
      }
    }
  }
  if (part == 0 && get_local_id(0) == 0 && (first == 0 || faults[matrix] == 0))
    faults[matrix] = fault;
}
