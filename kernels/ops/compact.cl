// Lists the positions of a mask's true bytes. Each item counts 32 of them; then, from the running
// sum of those counts, each position's rank follows from the bits before it.

#include "ops/bits.cl"

// The mask's buffer is padded to whole words.
kernel void pack_mask(uint first_group, global const ulong* mask, long count, global uint* bits,
                      global long* counts) {
  const long item = ITEM_ID;
  if (item * 32 >= count) return;
  uint packed = 0;
  UNROLL for (int i = 0; i < 4; ++i) {
    // The sum carries into the top bit of each byte that is not zero.
    const ulong bytes = mask[item * 4 + i];
    const ulong tops = ((bytes & 0x7F7F7F7F7F7F7F7Ful) + 0x7F7F7F7F7F7F7F7Ful) | bytes;
    // The product gathers the low bit of each byte in the top byte.
    packed |= (uint)(((tops >> 7 & 0x0101010101010101ul) * 0x0102040810204080ul) >> 56) << (8 * i);
  }
  if (count - item * 32 < 32) packed &= (1u << (count - item * 32)) - 1;
  bits[item] = packed;
  counts[item] = bits_set(packed);
}

// Writes positions, or with VALUES the elements at them, whose type T stands for any of its size.
GROUP_KERNEL(GROUP)
void compact(uint first_group, global const uint* bits, global const long* ends, long count,
             global const T* values, long offset, global T* out) {
  UNROLL for (int i = 0; i < 8; ++i) {
    const long position = ((long)GROUP_ID * 8 + i) * GROUP + get_local_id(0);
    const uint from_here = position < count ? bits[position / 32] >> (position % 32) : 0;
    if (from_here & 1) {
#if VALUES
      out[ends[position / 32] - bits_set(from_here)] = values[offset + position];
#else
      out[ends[position / 32] - bits_set(from_here)] = position;
#endif
    }
  }
}
