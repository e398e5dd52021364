// Moves, in each row, the `rank` marked values to the front and the row's pivot after them. All
// others follow, and each side keeps its order. `bits` and `ends` are as for `compact`.

#include "ops/compact.cl"

// Writes positions within the rows, or with VALUES the values.
kernel void partition(uint first_group, global const uint* bits, global const long* ends,
                      long count, long length, long rank, global const long* pivots,
                      global const T* values, long offset, global T* out) {
  const long at = ITEM_ID;
  if (at >= count) return;
  const long row = count == length ? 0 : at / length;
  const long position = at - row * length, pivot = pivots[row];
  const uint from_here = bits[at / 32] >> (at % 32);
  const long marked = ends[at / 32] - bits_set(from_here) - row * rank;
  const long to = from_here & 1       ? marked
                  : position == pivot ? rank
                                      : rank + position - marked + (position < pivot);
  out[row * length + to] = VALUES ? values[offset + at] : position;
}
