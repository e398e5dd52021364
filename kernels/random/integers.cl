// Random integers, as ulong.

#include "random/philox.cl"

// Below `span`, where 0 stands for 2^64. Scaling 128 bits leaves a bias below 2^-64.
INLINE ulong integer_below(ulong span, ulong block, ulong seed) {
  const uint4 words = philox(block, 0, seed);
  if (span - 1 < UINT_MAX) {
    // The same product, a word at a time.
    ulong carried = 0;
    UNROLL for (int i = 0; i < 4; ++i) carried =
        ((ulong)word(words, i) * (uint)span + carried) >> 32;
    return carried;
  }
  const ulong low = wide_word(words, 0), high = wide_word(words, 1);
  const ulong carry = add_sat(high * span, mul_hi(low, span)) != high * span + mul_hi(low, span);
  return span == 0 ? high : mul_hi(high, span) + carry;
}

// The output function of Steele, Lea and Flood's SplitMix64.
INLINE ulong scrambled(ulong x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ul;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBul;
  return x ^ (x >> 31);
}

// Where a random permutation of `count` numbers takes x: the swap-or-not shuffle of Hoang, Morris
// and Rogaway, 2012. The rounds suffice for the images of a quarter of the numbers.
ulong shuffled(ulong x, ulong count, ulong block, ulong seed) {
  const uint4 words = philox(block, 0, seed);
  const ulong pivots = wide_word(words, 0), coins = wide_word(words, 1);
  for (ulong round = 0; round < 96; ++round) {
    const ulong key = scrambled(pivots + round * 0x9E3779B97F4A7C15ul);
    const ulong pivot = mul_hi(key, count);
    const ulong partner = pivot >= x ? pivot - x : pivot + (count - x);
    if (scrambled((key ^ coins) + max(x, partner) * 0x9E3779B97F4A7C15ul) >> 63) x = partner;
  }
  return x;
}
