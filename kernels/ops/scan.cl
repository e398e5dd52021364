// Running results along the middle axis of a dense (outer, length, inner) array. Each line is cut
// into pieces, one to an item: a first pass totals them, and a last pass starts each piece from
// those before it. If they are many, `scan_totals` first turns the totals into running ones.

#define TOTALS_FORM_TREE 0
#include "ops/scan_totals.cl"

#define BATCH 8
CHECK_FITS(Total, TOTAL_BYTES);

// Turns the items' totals into running ones (Hillis and Steele's method).
INLINE void scan_group(Total own, local Total* totals) {
  const int item = get_local_id(0);
  totals[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 1; distance < GROUP; distance *= 2) {
    if (item >= distance) own = joined(totals[item - distance], own);
    barrier(CLK_LOCAL_MEM_FENCE);
    totals[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// One group to a line.
GROUP_KERNEL(GROUP) void scan_totals(uint first_group, global Total* totals, long pieces) {
  local Total shares[GROUP];
  const int item = get_local_id(0);
  const long share = (pieces + GROUP - 1) / GROUP;
  const long first = min(item * share, pieces - 1);
  const long end = min((item + 1) * share, pieces);
  totals += GROUP_ID * pieces;
  Total running = totals[first];
  _Pragma("unroll 4") for (long i = first + 1; i < end; ++i) running = joined(running, totals[i]);
  barrier(CLK_GLOBAL_MEM_FENCE);
  scan_group(running, shares);
  if (item > 0) running = shares[item - 1];
  for (long start = item * share; start < end; start += BATCH) {
    Total own[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) own[i] = totals[min(start + i, end - 1)];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      if (start + i < end)
        totals[start + i] = running = start + i > 0 ? joined(running, own[i]) : own[i];
    }
  }
}

kernel void scan(uint first_group, global const VALUE* restrict in, long offset,
                 global VALUE* restrict out, global Total* restrict totals, long length, long inner,
                 long piece_length, long pieces, long all_pieces, int are_running,
                 int totals_only) {
  if (ITEM_ID >= all_pieces) return;
  const long across = ITEM_ID % inner;
  const long piece = ITEM_ID / inner % pieces;
  const long outer = ITEM_ID / inner / pieces;
  const long count = min(piece_length, length - piece * piece_length);
  const long first = (outer * length + piece * piece_length) * inner + across;
  in += offset + first;
  const long totals_stride = are_running ? 1 : inner;
  totals += outer * inner * pieces + across * (are_running ? pieces : 1);

  const bool continues = !totals_only && piece > 0;
  Total total = continues ? totals[are_running ? piece - 1 : 0] : total_of((VALUE)(0));
  if (continues && !are_running) {
    _Pragma("unroll 4") for (long i = 1; i < piece; ++i) total = joined(total, totals[i * inner]);
  }
  Running running = running_from(total);
  for (long done = 0; done < count; done += BATCH) {
    VALUE values[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) values[i] = in[min(done + i, count - 1) * inner];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      if (done + i >= count) continue;
      const bool starts = !continues && done + i == 0;
      if (totals_only) {
        total = starts ? total_of(values[i]) : joined(total, total_of(values[i]));
      } else {
        running = starts ? started(values[i]) : advanced(running, values[i]);
        out[first + (done + i) * inner] = result_of(running);
      }
    }
  }
  if (totals_only) totals[piece * totals_stride] = total;
}
