// Finding the best of a group's candidates for a pivot.

#include "factor/stacks.cl"

typedef struct {
  // Ordered as the sizes are, with NaN on top so that it spreads. 0 is no candidate.
  ulong key;
  // Where the swaps so far have put the row, which breaks ties as in LAPACK, and where it lies.
  uint position, row;
} Candidate;

INLINE Candidate no_candidate(void) {
  const Candidate none = {0, 0, 0};
  return none;
}

#define bits_of_float(x) ((ulong)as_uint(x) << 32)
#define bits_of_double(x) as_ulong(x)

INLINE Candidate candidate(T value, int position, int row) {
  const Candidate made = {(PASTE(bits_of_, REAL)(pivot_size(value)) & LONG_MAX) + 1, position, row};
  return made;
}

INLINE Candidate better(Candidate a, Candidate b) {
  return b.key > a.key || (b.key == a.key && b.position < a.position) ? b : a;
}

// Every item gets the result. A barrier must come before `all` is used again.
#if CAPABILITY >= 80 && GROUP >= 32

INLINE uint warp_maximum(uint value) {
  asm volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(value));
  return value;
}

INLINE Candidate best_in_warp(Candidate own) {
  const uint high = warp_maximum(own.key >> 32);
  const uint low = warp_maximum(own.key >> 32 == high ? (uint)own.key : 0);
  Candidate best = {upsample(high, low), 0, 0};
  best.position = ~warp_maximum(own.key == best.key ? ~own.position : 0);
  best.row = warp_maximum(own.key == best.key && own.position == best.position ? own.row : 0);
  return best;
}

INLINE Candidate best_in_group(Candidate own, local Candidate* all) {
  const uint item = get_local_id(0);
  own = best_in_warp(own);
  if (item % 32 == 0) all[item / 32] = own;
  wait_for_locals();
  return best_in_warp(all[item % (GROUP / 32)]);
}

#else

INLINE Candidate best_in_group(Candidate own, local Candidate* all) {
  const int item = get_local_id(0);
  all[item] = own;
  wait_for_locals();
  UNROLL for (int size = GROUP; size > 1; size = (size + 7) / 8) {
    const int winners = (size + 7) / 8;
    if (item < winners) {
      UNROLL for (int i = winners; i < size; i += winners) own = better(own, all[item + i]);
      all[item] = own;
    }
    wait_for_locals();
  }
  return all[0];
}

#endif
