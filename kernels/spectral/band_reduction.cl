// One step of reducing a square matrix to tridiagonal (SYMMETRIC) or bidiagonal form.
//
// Updates are deferred, so the matrix as it now stands is A - own other', of whose factors `used`
// columns are filled. A step reflects one column from the left, and so adds a column to each. A
// step from the right is the same on the transpose, with the factors exchanged.

#include "factor/householder.cl"

// a[i] less the product of row i of `factor` and the weights.
INLINE T less_updates(T value, global const T* factor_row, long lead, local const T* weights,
                      int used) {
  _Pragma("unroll 8") for (int k = 0; k < used; ++k) value -= factor_row[k * lead] * weights[k];
  return value;
}

// Finds the reflector v that clears `column` below `row`. One group to a matrix.
GROUP_KERNEL(GROUP)
void find_reflector(uint first_group, STACK(a), STACK(own), STACK(other), STACK(reflectors),
                    STACK(band), global T* taus, int n, int row, int column, int used) {
  local T weights[DEFERRED];
  local T runs[GROUP];
  local T first;
  const long matrix = GROUP_ID;
  FOR_EACH(k, 0, used) weights[k] = AT(other, column, k);
  wait_for_group();
  T tail_squared = 0;
  FOR_EACH(i, SYMMETRIC ? column : row, n) {
    const T x = less_updates(AT(a, i, column), &AT(own, i, 0), own_layout.column, weights, used);
    if (i < row) AT(band, column, 0) = x;
    if (i == row) first = x;
    if (i > row) tail_squared += x * x;
    AT(own, i, used) = x;
  }
  runs[get_local_id(0)] = tail_squared;
  sum_over_group(runs, 1);

  FOR_EACH(i, row, n) {
    const Reflection h = reflection_for(first, runs[0], false);
    AT(reflectors, i, column) = AT(own, i, used) = i == row ? h.head : h.scale * AT(own, i, used);
    if (i > row) continue;
    AT(band, SYMMETRIC ? column : row + column, 1) = h.image;
    taus[matrix] = h.tau;
  }
}

// Multiplies v by each later column of A, and then by each of `own`. One group to a column.
GROUP_KERNEL(GROUP)
void multiply_columns(uint first_group, STACK(a), STACK(own), STACK(products), int n, int row,
                      int column, int used) {
  local T runs[GROUP];
  const int count = n - column - 1 + used;
  const long matrix = GROUP_ID / count;
  const int j = column + 1 + GROUP_ID % count;
  global const T* x = j < n ? &AT(a, 0, j) : &AT(own, 0, j - n);
  global const T* v = &AT(own, 0, used);
  T sums[4] = {0};
  int i = row + get_local_id(0);
  for (; i + 3 * GROUP < n; i += 4 * GROUP) {
    UNROLL for (int u = 0; u < 4; ++u) sums[u] += x[i + u * GROUP] * v[i + u * GROUP];
  }
  UNROLL for (int u = 0; u < 3; ++u) {
    if (i + u * GROUP < n) sums[u] += x[i + u * GROUP] * v[i + u * GROUP];
  }
  runs[get_local_id(0)] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  sum_over_group(runs, 1);
  if (get_local_id(0) == 0) AT(products, j, 0) = runs[0];
}

// Completes the step's update from those products. One group to a matrix.
GROUP_KERNEL(GROUP)
void record_update(uint first_group, STACK(own), STACK(other), STACK(products),
                   global const T* taus, int n, int column, int used) {
  local T weights[DEFERRED];
  const long matrix = GROUP_ID;
  const T tau = taus[matrix];
  FOR_EACH(k, 0, used) weights[k] = AT(products, n + k, 0);
  wait_for_group();
  FOR_EACH(i, column + 1, n) {
    AT(other, i, used) = tau * less_updates(AT(products, i, 0), &AT(other, i, 0),
                                            other_layout.column, weights, used);
  }
#if SYMMETRIC
  // Reflecting on both sides subtracts v w' + w v'.
  local T runs[GROUP];
  T overlap = 0;
  FOR_EACH(i, column + 1, n) overlap += AT(other, i, used) * AT(own, i, used);
  runs[get_local_id(0)] = overlap;
  sum_over_group(runs, 1);
  FOR_EACH(i, column + 1, n) {
    const T v = AT(own, i, used);
    const T w = AT(other, i, used) - tau / 2 * runs[0] * v;
    AT(own, i, used + 1) = AT(other, i, used) = w;
    AT(other, i, used + 1) = v;
  }
#endif
}
