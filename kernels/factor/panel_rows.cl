// A panel of up to PANEL columns in registers, with ROWS of its rows to an item.
//
// Registers cannot be indexed by a variable. So each step shifts a row one place to the left as it
// updates it, and the column in turn is always the first.

#include "factor/stacks.cl"

#define ROWS (GROUP < 2 * TILE ? ROWS_ALONE / GROUP : 1)
#define FOR_MY_ROWS(r) for (int r = 0; r < ROWS; ++r)

// Subtracts `factor` times `other` from the `count` elements after the first, and drops the first.
INLINE void update_and_shift(T* row, T factor, local const T* other, int count) {
  UNROLL for (int start = 0; start < PANEL; start += 8) {
    if (start >= count) continue;
    UNROLL for (int k = start; k < start + 8; ++k) {
      if (k + 1 < PANEL) row[k] = less_product(row[k + 1], factor, other[k + 1]);
    }
  }
}
