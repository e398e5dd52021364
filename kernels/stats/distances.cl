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

INLINE T finished(T total, int present, int features, T power) {
  if (SKIP_MISSING && present == 0) return NA(T);
  if (SKIP_MISSING && METRIC != MAXIMUM) total /= (T)present / features;
  return METRIC == EUCLIDEAN ? sqrt(total) : METRIC == MINKOWSKI ? pow(total, 1 / power) : total;
}

// With SKIP_MISSING, as in R, a sum leaves out missing differences and is scaled up to make good.
// A launch sums the features from `first` to `end`, going on from what the one before left in
// `out`.
GROUP_KERNEL(GROUP)
void distances(uint first_group, STACK(x), STACK(y), STACK(out), global int* skipped_so_far,
               long rows, long columns, int first, int end, int features, T power) {
  const long matrix = 0;
  const long down = (rows + GROUP * PIECE - 1) / (GROUP * PIECE);
  const long top = GROUP_ID % down * GROUP * PIECE + get_local_id(0);
  const long left = GROUP_ID / down * PIECE;
  T totals[PIECE][PIECE] = {{0}};
  int skipped[PIECE][PIECE] = {{0}};
  UNROLL for (int j = 0; j < PIECE; ++j) {
    UNROLL for (int i = 0; i < PIECE; ++i) {
      const long row = top + i * GROUP, column = left + j;
      if (first == 0 || row >= rows || column >= columns) continue;
      totals[j][i] = AT(out, row, column);
      if (SKIP_MISSING) skipped[j][i] = skipped_so_far[row + column * rows];
    }
  }
  for (int k = first; k < end; ++k) {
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
      const long row = top + i * GROUP, column = left + j;
      if (row >= rows || column >= columns) continue;
      if (SKIP_MISSING && end < features) skipped_so_far[row + column * rows] = skipped[j][i];
      const T total = totals[j][i];
      AT(out, row, column) =
          end < features ? total : finished(total, features - skipped[j][i], features, power);
    }
  }
}
