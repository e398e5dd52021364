// Running results along the middle axis of a dense (outer, length, inner) array. One of SUM, PROD,
// MIN and MAX is defined. Each line is cut into pieces: a first pass totals them, `scan_totals`
// turns the totals into running ones, and a last pass starts each piece from that before it.
//
// With TILES, `inner` is 1 and a group takes a piece of GROUP * BATCH values. Else an item does.

#include "ops/totals.cl"

#define BATCH 8
CHECK_FITS(Total, TOTAL_BYTES);

INLINE Total joined(Total before, Total next) {
#if R_RULES || defined(MIN) || defined(MAX)
  if (IS_MISSING(before.value)) return before;
  if (IS_MISSING(next.value)) return next;
#endif
#if defined(MIN)
  return next.value < before.value ? next : before;
#elif defined(MAX)
  return next.value > before.value ? next : before;
#else
  return combined_totals(before, next);
#endif
}

INLINE VALUE value_of(Total total) {
  return IS_MISSING(total.value) ? total.value : SCALED(UNSCALED(total), total.exponent);
}

// The step of the last pass. NumPy's own rounds at each element, and R's has a long double.
INLINE Total advanced(Total running, VALUE next) {
#if FLOATING && !R_RULES && defined(SUM)
  return total_of(value_of(running) + next);
#else
  return joined(running, total_of(next));
#endif
}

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

#define SCAN_PARAMETERS                                                                       \
  global const VALUE *restrict in, long offset, global VALUE *restrict out,                   \
      global Total *restrict totals, long length, long inner, long piece_length, long pieces, \
      long all_pieces, int totals_only

#if TILES

// Skips a place in each item's run, which spreads the runs over the banks of local memory.
#define PADDED(place) ((place) + (place) / BATCH)

GROUP_KERNEL(GROUP) void scan(uint first_group, SCAN_PARAMETERS) {
  local VALUE tile[PADDED(GROUP * BATCH)];
  local Total shares[GROUP];
  const int item = get_local_id(0);
  const uint piece = GROUP_ID % (uint)pieces;
  const long first = GROUP_ID / (uint)pieces * length + piece * piece_length;
  const int count = min(piece_length, length - piece * piece_length);
  VALUE values[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) {
    values[i] = in[offset + first + min(i * GROUP + item, count - 1)];
  }
  UNROLL for (int i = 0; i < BATCH; ++i) tile[PADDED(i * GROUP + item)] = values[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  // Only a line's last piece is short, and nothing reads the totals past its end.
  UNROLL for (int i = 0; i < BATCH; ++i) values[i] = tile[PADDED(item * BATCH + i)];
  Total running = total_of(values[0]);
  UNROLL for (int i = 1; i < BATCH; ++i) running = joined(running, total_of(values[i]));
  if (item == 0 && piece > 0 && !totals_only) running = joined(totals[GROUP_ID - 1], running);
  scan_group(running, shares);

  if (item == 0 && totals_only) totals[GROUP_ID] = shares[GROUP - 1];
  if (!totals_only) {
    if (item > 0 || piece > 0) running = item > 0 ? shares[item - 1] : totals[GROUP_ID - 1];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      const bool continues = i > 0 || item > 0 || piece > 0;
      running = continues ? advanced(running, values[i]) : total_of(values[i]);
      tile[PADDED(item * BATCH + i)] = value_of(running);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < BATCH; ++i) {
    const int place = i * GROUP + item;
    if (place < count && !totals_only) out[first + place] = tile[PADDED(place)];
  }
}

#else

kernel void scan(uint first_group, SCAN_PARAMETERS) {
  if (ITEM_ID >= all_pieces) return;
  const long across = ITEM_ID % inner;
  const long piece = ITEM_ID / inner % pieces;
  const long outer = ITEM_ID / inner / pieces;
  const long count = min(piece_length, length - piece * piece_length);
  const long first = (outer * length + piece * piece_length) * inner + across;
  in += offset + first;
  totals += (outer * inner + across) * pieces;

  const bool continues = !totals_only && piece > 0;
  Total running = continues ? totals[piece - 1] : total_of((VALUE)(0));
  for (long done = 0; done < count; done += BATCH) {
    VALUE values[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) values[i] = in[min(done + i, count - 1) * inner];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      if (done + i >= count) continue;
      if (!continues && done + i == 0) {
        running = total_of(values[i]);
      } else {
        running = totals_only ? joined(running, total_of(values[i])) : advanced(running, values[i]);
      }
      if (!totals_only) out[first + (done + i) * inner] = value_of(running);
    }
  }
  if (totals_only) totals[piece] = running;
}

#endif
