// Batcher's bitonic network on up to CAPACITY entries in local memory, in the form whose
// comparators all point one way. An item holds RUN entries for RUN_BITS steps at a time.

#define RUN (1 << RUN_BITS)
// Where a place is kept, so that no step has conflicts between banks. It distributes over ^.
#define SLOT(place) ((place) ^ ((place) >> RUN_BITS & 31))

INLINE void order_pair(Entry* low, Entry* high) {
#if KEY_BITS == 64 || INDEXED
  const Entry a = *low, b = *high;
  const bool swaps = precedes(b, a);
  *low = entry_from(swaps ? b.word : a.word, swaps ? b.position : a.position);
  *high = entry_from(swaps ? a.word : b.word, swaps ? a.position : b.position);
#else
  const Word least = min(low->word, high->word);
  high->word = max(low->word, high->word);
  low->word = least;
#endif
}

// Orders each pair of the run whose numbers differ by the bits of `mask`.
INLINE void order_pairs(Entry* run, const int mask) {
  UNROLL for (int i = 0; i < RUN; ++i) {
    if (i < (i ^ mask)) order_pair(run + i, run + (i ^ mask));
  }
}

// Sorts each block of 2^bits places, up to `used`. The rest of the last block, and of the last run,
// must hold LAST_ENTRY. Barriers come first and last.
INLINE void sort_blocks(ENTRIES(local, staged), int used, int bits) {
  Entry run[RUN];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int first = get_local_id(0) * RUN; first < used; first += GROUP * RUN) {
    UNROLL for (int i = 0; i < RUN; ++i) run[i] = GET(staged, SLOT(first) ^ i);
    UNROLL for (int merged = 1; merged <= RUN_BITS; ++merged) {
      if (merged <= bits) {
        order_pairs(run, (1 << merged) - 1);
        UNROLL for (int bit = RUN_BITS - 2; bit >= 0; --bit) {
          if (bit < merged - 1) order_pairs(run, 1 << bit);
        }
      }
    }
    UNROLL for (int i = 0; i < RUN; ++i) PUT(staged, SLOT(first) ^ i, run[i]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A merge into blocks of 2^merged has a step for each bit below `top` still to do.
  for (int merged = RUN_BITS + 1, top = merged; merged <= bits;) {
    const int shift = max(top - RUN_BITS, 0);
    const int below = (1 << shift) - 1;
    // A merge's first step pairs each place with its mirror image.
    const bool mirrors = top == merged;
    for (int set = get_local_id(0);; set += GROUP) {
      const int first = (set & ~below) << RUN_BITS | (set & below);
      if (first >= used) break;
      int slots[RUN];
      slots[0] = SLOT(first);
      UNROLL for (int i = 1; i < RUN; ++i) {
        const int bit = i & -i;
        slots[i] = slots[i - bit] ^ SLOT(bit << shift | (bit == RUN / 2 && mirrors ? below : 0));
      }
      UNROLL for (int i = 0; i < RUN; ++i) run[i] = GET(staged, slots[i]);
      if (mirrors) order_pairs(run, RUN - 1);
      if (!mirrors && top >= RUN_BITS) order_pairs(run, RUN / 2);
      UNROLL for (int bit = RUN_BITS - 2; bit >= 0; --bit) {
        if (bit < top) order_pairs(run, 1 << bit);
      }
      UNROLL for (int i = 0; i < RUN; ++i) PUT(staged, slots[i], run[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    top = shift > 0 ? shift : ++merged;
  }
}
