// Householder QR, LEAF columns at a time. A's contiguous columns become the reflectors v, and R is
// moved to a matrix of its own. `couplings` holds each tau, and below them the products v'v.

#include "factor/householder.cl"

// Leaves in runs[k * GROUP] the product of `x` and column k of the leaf, from row `top` down.
INLINE void multiply_leaf(global const T* leaf, long lead, int count, global const T* x, int top,
                          int rows, local T* runs) {
  T sums[LEAF] = {0};
  FOR_EACH(i, top, rows) {
    UNROLL for (int k = 0; k < LEAF; ++k) sums[k] += x[i] * (k < count ? leaf[i + k * lead] : 0);
  }
  UNROLL for (int k = 0; k < LEAF; ++k) runs[k * GROUP + get_local_id(0)] = sums[k];
  sum_over_group(runs, LEAF);
}

// One group to a matrix.
GROUP_KERNEL(GROUP)
void factor_columns(uint first_group, STACK(a), STACK(r), STACK(couplings), int rows, int first,
                    int count, int always) {
  local T runs[LEAF * GROUP];
  local T top_row[LEAF];
  const long matrix = GROUP_ID;
  const long lead = a_layout.column;
  global T* leaf = &AT(a, 0, first);
  FOR_EACH(at, 0, first * count) {
    AT(r, at % first, first + at / first) = leaf[at % first + at / first * lead];
    leaf[at % first + at / first * lead] = 0;
  }

  for (int j = 0; j < count; ++j) {
    const int row = first + j;
    wait_for_group();
    FOR_EACH(k, 0, LEAF) top_row[k] = k < count ? leaf[row + k * lead] : 0;
    multiply_leaf(leaf, lead, count, leaf + j * lead, row + 1, rows, runs);
    const Reflection h = reflection_for(top_row[j], runs[j * GROUP], always && row + 1 < rows);
#define V_TIMES_COLUMN(k) (h.head * top_row[k] + h.scale * runs[(k)*GROUP])

    T shares[LEAF];
    UNROLL for (int k = 1; k < LEAF; ++k) shares[k] = h.tau * V_TIMES_COLUMN(k);
    FOR_EACH(i, row + 1, rows) {
      T rest[LEAF];
      UNROLL for (int k = 1; k < LEAF; ++k) rest[k] = k > j && k < count ? leaf[i + k * lead] : 0;
      const T v = leaf[i + j * lead] * h.scale;
      leaf[i + j * lead] = v;
      UNROLL for (int k = 1; k < LEAF; ++k) {
        if (k > j && k < count) leaf[i + k * lead] = rest[k] - shares[k] * v;
      }
    }
    FOR_EACH(k, 0, count) {
      if (k <= j) AT(couplings, j, k) = k == j ? h.tau : V_TIMES_COLUMN(k);
      if (k < j) continue;
      AT(r, row, first + k) = k == j ? h.image : top_row[k] - h.tau * V_TIMES_COLUMN(k);
      leaf[row + k * lead] = k == j ? h.head : 0;
    }
  }
}

// Applies the leaf's reflections to the `columns` after it, with one group to each.
GROUP_KERNEL(GROUP)
void apply_columns(uint first_group, STACK(a), STACK(couplings), int rows, int first, int columns) {
  local T runs[LEAF * GROUP];
  const long matrix = GROUP_ID / columns;
  const long lead = a_layout.column;
  global const T* leaf = &AT(a, 0, first);
  global T* column = &AT(a, 0, first + LEAF + GROUP_ID % columns);
  multiply_leaf(leaf, lead, LEAF, column, first, rows, runs);

  T shares[LEAF];
  UNROLL for (int j = 0; j < LEAF; ++j) {
    T product = runs[j * GROUP];
    UNROLL for (int k = 0; k < j; ++k) product -= AT(couplings, j, k) * shares[k];
    shares[j] = AT(couplings, j, j) * product;
  }
  FOR_EACH(i, first, rows) {
    T value = column[i];
    UNROLL for (int k = 0; k < LEAF; ++k) value -= leaf[i + k * lead] * shares[k];
    column[i] = value;
  }
}
