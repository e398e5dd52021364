// Merges the sorted parts of a vector, before and from `middle`, whose positions count from the
// start of each part. It serves lines too long for positions of 32 bits.

#define LOADS 1
#include "ops/sort_entries.cl"

kernel void merge_parts(uint first_group, SortJob job, long middle, global const Bits* values,
                        global const long* positions, global Bits* out_values,
                        global long* out_positions, int with_positions) {
  const long from = ITEM_ID;
  if (from >= job.length) return;
  const bool is_first = from < middle;
  const Bits key = key_of(job, values[from], 0);
  long low = is_first ? middle : 0;
  for (long high = is_first ? job.length : middle; low < high;) {
    const long probe = low + (high - low) / 2;
    const Bits other = key_of(job, values[probe], 0);
    if (other < key || (other == key && !is_first)) {
      low = probe + 1;
    } else {
      high = probe;
    }
  }
  out_values[job.offset + from + low - middle] = values[from];
  if (with_positions)
    out_positions[job.offset + from + low - middle] = positions[from] + (is_first ? 0 : middle);
}
