// Distances between the rows of X and those of Y, summed from the differences themselves: going
// through x'x - 2 x'y + y'y would cancel for data far from the origin. Each item has a PIECE x
// PIECE block, whose rows are interleaved with its neighbours'.

#include "factor/stacks.cl"

// As `Metric` in gpula/statistics.hpp.
enum { EUCLIDEAN, SQUARED, MANHATTAN, MAXIMUM, MINKOWSKI };

INLINE T accumulate(T total, T gap, T power) {
  if (METRIC == MANHATTAN) return total + fabs(gap);
  if (METRIC == MAXIMUM) return fabs(gap) > total || isnan(gap) ? fabs(gap) : total;
  return total + (METRIC == MINKOWSKI ? pow(fabs(gap), power) : gap * gap);
}

// With SKIP_MISSING, as in R, a sum leaves out missing differences and is scaled up to make good.
GROUP_KERNEL(GROUP)
void distances(STACK(x), STACK(y), STACK(out), long rows, long columns, int features, T power) {
  const long matrix = 0;
  const long down = (rows + GROUP * PIECE - 1) / (GROUP * PIECE);
  const long top = get_group_id(0) % down * GROUP * PIECE + get_local_id(0);
  const long left = get_group_id(0) / down * PIECE;
  T totals[PIECE][PIECE] = {{0}};
  int skipped[PIECE][PIECE] = {{0}};
  for (int k = 0; k < features; ++k) {
    T own[PIECE];
    UNROLL for (int i = 0; i < PIECE; ++i) own[i] = AT(x, min(top + i * GROUP, rows - 1), k);
    UNROLL for (int j = 0; j < PIECE; ++j) {
      const T other = AT(y, min(left + j, columns - 1), k);
      UNROLL for (int i = 0; i < PIECE; ++i) {
        const bool skip = SKIP_MISSING && isnan(own[i] - other);
        skipped[j][i] += skip;
        totals[j][i] = accumulate(totals[j][i], skip ? 0 : own[i] - other, power);
      }
    }
  }
  UNROLL for (int j = 0; j < PIECE; ++j) {
    UNROLL for (int i = 0; i < PIECE; ++i) {
      const int present = features - skipped[j][i];
      T total = totals[j][i];
      if (SKIP_MISSING && METRIC != MAXIMUM) total /= (T)present / features;
      if (METRIC == EUCLIDEAN) total = sqrt(total);
      if (METRIC == MINKOWSKI) total = pow(total, 1 / power);
      if (SKIP_MISSING && present == 0) total = NA(T);
      if (top + i * GROUP < rows && left + j < columns) AT(out, top + i * GROUP, left + j) = total;
    }
  }
}
