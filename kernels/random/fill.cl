// Stores draws a block at a time, so that those of a block share its work.

#include "random/standard.cl"

GROUP_KERNEL(GROUP)
void fill(uint first_group, global T* out, long count, ulong seed, ulong first_block, T p, T q) {
  for (int turn = 0; turn < BATCH; ++turn) {
    const long block = ((long)GROUP_ID * BATCH + turn) * GROUP + get_local_id(0);
    if (block * PER_BLOCK >= count) return;
    const uint4 words = philox(first_block + block, 0, seed);
    T values[PER_BLOCK];
    UNROLL for (int i = 0; i < PER_BLOCK; ++i) values[i] = DISTRIBUTION(words, i, p, q);
    // One wide store writes whole sectors of memory.
    if ((block + 1) * PER_BLOCK <= count) {
      ((global PASTE(T, PER_BLOCK)*)out)[block] = PASTE(vload, PER_BLOCK)(0, values);
      continue;
    }
    UNROLL for (int i = 0; i < PER_BLOCK; ++i) {
      if (block * PER_BLOCK + i < count) out[block * PER_BLOCK + i] = values[i];
    }
  }
}
