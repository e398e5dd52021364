// The rank, from 1, of each element in its column, with ties given their average. Missing values
// stay as they are, and come last in `sorted`.

#include "factor/stacks.cl"

INLINE int count_before(global const T* sorted, long step, int rows, T value, bool with_equals) {
  int low = 0, high = rows;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (with_equals ? sorted[middle * step] <= value : sorted[middle * step] < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

kernel void average_ranks(uint first_group, STACK(x), STACK(sorted), STACK(ranks), int rows,
                          long items) {
  if (ITEM_ID >= items) return;
  const long matrix = 0, i = ITEM_ID % rows, j = ITEM_ID / rows;
  const T value = AT(x, i, j);
  const long smaller = count_before(&AT(sorted, 0, j), sorted_layout.row, rows, value, false);
  const long not_larger = count_before(&AT(sorted, 0, j), sorted_layout.row, rows, value, true);
  AT(ranks, i, j) = isnan(value) ? value : (T)(smaller + not_larger + 1) / 2;
}
