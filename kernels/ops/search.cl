// For each value, how many of the ascending `sorted` come before it. NaN is the largest value.

#define COMES_BEFORE(a, b) ((a) < (b) || ((b) != (b) && (a) == (a)))

kernel void search(uint first_group, global const T* sorted, long sorted_offset, long length,
                   global const T* values, long values_offset, long count, int after_equals,
                   global long* places) {
  const long item = ITEM_ID;
  if (item >= count) return;
  const T value = values[values_offset + item];
  long low = 0;
  for (long high = length; low < high;) {
    const long middle = low + (high - low) / 2;
    const T other = sorted[sorted_offset + middle];
    if (after_equals ? !COMES_BEFORE(value, other) : COMES_BEFORE(other, value)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[item] = low;
}
