// Counts values of type T by bin. With EDGES, the ascending `edges` of type EDGE bound the bins,
// and else a value is its bin's number. Values outside every bin are skipped.

#include "ops/tallies.cl"

typedef struct {
  global const EDGE* edges;
  EDGE lowest, highest;
  float scale;
  int last;
  int closed_right;
  int includes_ends;
} Bins;

#define BIN_PARAMETERS \
  global const T *values, long offset, global const EDGE *edges, int closed_right, int includes_ends

INLINE Bins bins_of(TallyJob job, global const EDGE* edges, int closed_right, int includes_ends) {
  Bins bins = {edges,        EDGES ? edges[0] : 0, EDGES ? edges[job.bins] : 0, 0, job.bins - 1,
               closed_right, includes_ends};
  bins.scale = job.bins / (float)(bins.highest - bins.lowest);
  return bins;
}

#define IS_PAST(x, edge) (bins.closed_right ? (x) > (edge) : (x) >= (edge))

// Negative for none.
INLINE long bin_of(Bins bins, T value) {
#if EDGES
  const EDGE x = value;
  if (!(x >= bins.lowest && x <= bins.highest)) return -1;
  // Even bins are found at once, but only the real edges decide.
  int low = clamp(convert_int_sat((float)(x - bins.lowest) * bins.scale), 0, bins.last);
  if (IS_PAST(x, bins.edges[low]) & !IS_PAST(x, bins.edges[low + 1])) return low;
  if (!bins.includes_ends && x == (bins.closed_right ? bins.lowest : bins.highest)) return -1;
  low = 0;
  for (int high = bins.last; low < high;) {
    const int middle = high - (high - low) / 2;
    const bool is_past = IS_PAST(x, bins.edges[middle]);
    low = is_past ? middle : low;
    high = is_past ? high : middle - 1;
  }
  return low;
#else
  return value;
#endif
}

// The counts have 64 bits, and atomic operations 32.
INLINE void add_to_count(global uint* counts, long bin, uint amount) {
  if (atomic_add(counts + 2 * bin, amount) > ~amount) atomic_inc(counts + 2 * bin + 1);
}

GROUP_KERNEL(GROUP)
void count(uint first_group, TallyJob job, BIN_PARAMETERS, global uint* counts) {
  local uint tally[SLOTS];
  const Bins bins = bins_of(job, edges, closed_right, includes_ends);
  for (int slot = get_local_id(0); slot < LOCAL_SLOTS; slot += GROUP) tally[slot] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  values += offset + FIRST_VALUE;
  const int count = END_VALUE - FIRST_VALUE;
  for (int first = get_local_id(0); first < count; first += LOADS * GROUP) {
    T loaded[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) loaded[i] = values[min(first + i * GROUP, count - 1)];
    UNROLL for (int i = 0; i < LOADS; ++i) {
      const ulong bin = first + i * GROUP < count ? bin_of(bins, loaded[i]) : -1;
      if (bin < job.local_bins) {
        local_add(tally + MY_SLOT(bin), 1u);
      } else if (bin < job.bins && job.count <= UINT_MAX) {
        // An atomic operation whose result is not used is not waited for.
        atomic_inc(counts + 2 * bin);
      } else if (bin < job.bins) {
        add_to_count(counts, bin, 1);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = get_local_id(0); bin < job.local_bins; bin += GROUP) {
    uint sum = 0;
    for (int copy = 0; copy < 1 << job.copy_bits; ++copy) sum += tally[SLOT_OF_COPY(bin, copy)];
    if (sum > 0) add_to_count(counts, bin, sum);
  }
}

kernel void number_bins(uint first_group, TallyJob job, BIN_PARAMETERS, global int* numbers) {
  if (ITEM_ID >= job.count) return;
  numbers[ITEM_ID] =
      bin_of(bins_of(job, edges, closed_right, includes_ends), values[offset + ITEM_ID]);
}
