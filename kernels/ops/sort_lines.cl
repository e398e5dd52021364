// Sorts lines that fit in local memory, 2^line_bits of them to a group, each padded to 2^bits.
// They are rows if `columns` is 0, and else the columns of matrices that have so many.
// A longer row is sorted in runs of 2^bits, one to a group, which `merge_runs` then merges.

#include "ops/sort_entries.cl"
#include "ops/sort_network.cl"

GROUP_KERNEL(GROUP)
void sort_lines(uint first_group, SORT_PARAMETERS, long columns, int bits, int line_bits) {
  LOCAL_ENTRIES(staged, CAPACITY);
  const uint runs = ((job.length - 1) >> bits) + 1, batch = GROUP_ID / runs;
  const int skipped = GROUP_ID % runs << bits;
  const long across = columns > 0 ? columns : job.lines;
  const uint batches_across = (across + (1 << line_bits) - 1) >> line_bits;
  const long first_line = (long)(batch % batches_across) << line_bits;
  const int lines = min(across - first_line, 1l << line_bits);
  const int length = min(job.length - skipped, 1l << bits);
  const long line_stride = columns > 0 ? 1 : job.length;
  const long stride = columns > 0 ? columns : 1;
  const long start =
      batch / batches_across * across * job.length + first_line * line_stride + skipped;
  const int wanted = runs > 1 || job.rank_count > 0 ? length : min(job.leading, job.length);
  const int places = 1 << (bits + line_bits);
  source += job.offset + start;
  // Neighbouring items take neighbours in memory.
#define LINE_OF(i) (columns > 0 ? (i) & ((1 << line_bits) - 1) : (i) >> bits)
#define POSITION_OF(i) (columns > 0 ? (i) >> line_bits : (i) & ((1 << bits) - 1))

  for (int first = get_local_id(0); first < places; first += LOADS * GROUP) {
    Entry entries[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) {
      const long at = min(LINE_OF(first + i * GROUP), lines - 1) * line_stride +
                      min(POSITION_OF(first + i * GROUP), length - 1) * stride;
      entries[i] = job.is_sample ? GET(in, start + at) : entry_from(source[at], 0);
    }
    UNROLL for (int i = 0; i < LOADS; ++i) {
      const int line = LINE_OF(first + i * GROUP), position = POSITION_OF(first + i * GROUP);
      Entry entry = job.is_sample ? entries[i] : entry_of(job, entries[i].word, skipped + position);
      if (position >= length) entry = LAST_ENTRY;
      if (first + i * GROUP < places) PUT(staged, SLOT(line << bits | position), entry);
    }
  }
  sort_blocks(staged_words, staged_positions, ((lines - 1) << bits) + length, bits);
  for (int i = get_local_id(0); i < places; i += GROUP) {
    const int line = LINE_OF(i), position = POSITION_OF(i);
    if (line >= lines || position >= wanted) continue;
    const Entry entry = GET(staged, SLOT(line << bits | position));
    const long at = start + line * line_stride + position * stride;
    const Origin origin = {source + line * line_stride, stride, tables};
    if (job.is_sample || runs > 1) {
      PUT(out, at, entry);
    } else {
      put_result(job, entry, origin, at, out_words, out_positions, out_values);
    }
  }
}

// An entry's place is the sum of its places in each run, which LOADS searches at a time find.
kernel void merge_runs(uint first_group, SORT_PARAMETERS, int bits) {
  if (ITEM_ID >= job.lines * job.length) return;
  const uint length = job.length, place = (uint)ITEM_ID % length;
  const long start = ITEM_ID - place;
  in_words += start;
  in_positions += start;
  const Entry entry = GET(in, place);
  uint rank = 0;
  for (uint first = 0; first < length; first += LOADS << bits) {
    uint found[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) found[i] = first + (i << bits);
    for (int bit = bits - 1; bit >= -1; --bit) {
      const uint step = 1 << max(bit, 0);
      UNROLL for (int i = 0; i < LOADS; ++i) {
        const uint probe = found[i] + step - 1;
        const Entry other = GET(in, min(probe, length - 1));
        const bool is_before = probe < place ? !precedes(entry, other) : precedes(other, entry);
        found[i] += is_before & (probe < length) ? step : 0;
      }
    }
    UNROLL for (int i = 0; i < LOADS; ++i) rank += found[i] - first - (i << bits);
  }
  const Origin origin = {source + job.offset + start, 1, tables};
  if (job.is_sample) {
    PUT(out, start + rank, entry);
  } else {
    put_result(job, entry, origin, start + rank, out_words, out_positions, out_values);
  }
}
