// Terms of the convolution of `a` with `v`, summed directly in T. An item makes BATCH of them.

#if COMPLEX
#include "fourier/roots.cl"
#elif BOOLEAN
#define times(x, y) ((x) & (y))
#else
#define times(x, y) ((x) * (y))
#endif

#if BOOLEAN
#define plus(x, y) ((x) | (y))
#else
#define plus(x, y) ((x) + (y))
#endif

// Floats are summed in runs of this many, so that errors grow slowly.
#define RUN 128

// Row p of `out` has the terms from `first` on, over `taps` elements of `v` from
// `first_tap + p * taps`. Later launches add to it. Terms that are `settled` are left alone.
kernel void convolve(uint first_group, global const T* a, long a_offset, long a_length,
                     global const T* v, long v_offset, long v_length, global T* out, long first,
                     long count, long first_tap, long taps, global const uchar* settled,
                     int has_settled) {
  const uint tiles = (count + GROUP * BATCH - 1) / (GROUP * BATCH);
  const long part = GROUP_ID / tiles;
  const long at = (long)(GROUP_ID % tiles) * GROUP * BATCH + get_local_id(0);
  bool is_wanted = false;
  UNROLL for (int i = 0; i < BATCH; ++i) {
    is_wanted |= at + i * GROUP < count && !(has_settled && settled[at + i * GROUP]);
  }
  if (!is_wanted) return;
  a += a_offset;
  v += v_offset;
  const long low = first + at;
  const long high = low + (BATCH - 1) * GROUP;
  const long begin = max(first_tap + part * taps, low - a_length + 1);
  const long end = min(min(first_tap + (part + 1) * taps, v_length), high + 1);

  T totals[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) totals[i] = 0;
  for (long start = begin; start < end; start += RUN) {
    const int run = min((long)RUN, end - start);
    const long top = low - start;
    T sums[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) sums[i] = 0;
    if (top - run + 1 >= 0 && high - start < a_length) {
      for (int j = 0; j < run; ++j) {
        const T weight = v[start + j];
        UNROLL for (int i = 0; i < BATCH; ++i) sums[i] =
            plus(sums[i], times(a[top - j + i * GROUP], weight));
      }
    } else {
      for (int j = 0; j < run; ++j) {
        const T weight = v[start + j];
        UNROLL for (int i = 0; i < BATCH; ++i) {
          const long place = top - j + i * GROUP;
          if (place >= 0 && place < a_length) sums[i] = plus(sums[i], times(a[place], weight));
        }
      }
    }
    UNROLL for (int i = 0; i < BATCH; ++i) totals[i] = plus(totals[i], sums[i]);
  }
  UNROLL for (int i = 0; i < BATCH; ++i) {
    const long term = at + i * GROUP;
    if (term >= count || (has_settled && settled[term])) continue;
    global T* sum = out + part * count + term;
    *sum = first_tap == 0 ? totals[i] : plus(*sum, totals[i]);
  }
}
