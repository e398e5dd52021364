// Counter-based random numbers: block number n of a seed's stream is Philox4x32-10 of n (Salmon et
// al., "Parallel random numbers: as easy as 1, 2, 3", 2011). A block gives PER_BLOCK values of T.

INLINE uint4 philox(ulong block, ulong seed) {
  uint4 words = (uint4)((uint)block, (uint)(block >> 32), 0, 0);
  uint2 key = (uint2)((uint)seed, (uint)(seed >> 32));
  UNROLL for (int round = 0; round < 10; ++round) {
    const ulong first = (ulong)words.x * 0xD2511F53u;
    const ulong second = (ulong)words.z * 0xCD9E8D57u;
    words = (uint4)((uint)(second >> 32) ^ words.y ^ key.x, (uint)second,
                    (uint)(first >> 32) ^ words.w ^ key.y, (uint)first);
    key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
  }
  return words;
}

#if defined(NORMAL)
// The point on the unit circle after `turns`. Whole quarters come off exactly, which makes this
// faster than sincos, and the Taylor series are exact to rounding on what is left.
INLINE void on_circle(T turns, T* cosine, T* sine) {
  const int quarters = convert_int_rte(4 * turns);
  const T angle = (4 * turns - quarters) * (PI(T) / 2);
  T even = 0, odd = 0;
  // Not every compiler would work out the factorials in a loop.
#define ADD_TERMS(power, factorial)                       \
  even = even * -(angle * angle) + (T)1 / (T)(factorial); \
  odd = odd * -(angle * angle) + (T)1 / (T)((factorial) * (power + 1))
  if (sizeof(T) == 8) {
    ADD_TERMS(16, 20922789888000L);
    ADD_TERMS(14, 87178291200L);
    ADD_TERMS(12, 479001600L);
    ADD_TERMS(10, 3628800L);
  }
  ADD_TERMS(8, 40320);
  ADD_TERMS(6, 720);
  ADD_TERMS(4, 24);
  ADD_TERMS(2, 2);
  ADD_TERMS(0, 1);
  odd *= angle;
  *cosine = quarters & 1 ? odd : even;
  *sine = quarters & 1 ? even : odd;
  if ((quarters + 1) & 2) *cosine = -*cosine;
  if (quarters & 2) *sine = -*sine;
}
#endif

INLINE void draw(T* values, uint4 words, long low, ulong span) {
  const ulong wide[2] = {upsample(words.y, words.x), upsample(words.w, words.z)};
#if defined(INTEGERS)
  // Scaling 128 bits leaves a bias below 2^-64. A span of 0 stands for 2^64.
  const ulong carry =
      add_sat(wide[1] * span, mul_hi(wide[0], span)) != wide[1] * span + mul_hi(wide[0], span);
  values[0] = (T)((ulong)low + (span == 0 ? wide[1] : mul_hi(wide[1], span) + carry));
#else
  const uint narrow[4] = {words.x, words.y, words.z, words.w};
  UNROLL for (int i = 0; i < PER_BLOCK; ++i) {
    values[i] = sizeof(T) == 8 ? (T)(wide[i % 2] >> 11) * 0x1p-53f : (T)(narrow[i] >> 8) * 0x1p-24f;
  }
#endif
#if defined(NORMAL)
  // Box and Muller's transform.
  UNROLL for (int i = 0; i < PER_BLOCK; i += 2) {
    const T radius = sqrt(-2 * log(1 - values[i]));
    T cosine, sine;
    on_circle(values[i + 1] - 0.5f, &cosine, &sine);
    values[i] = radius * cosine;
    values[i + 1] = radius * sine;
  }
#endif
}

GROUP_KERNEL(GROUP)
void fill(uint first_group, global T* out, long count, ulong seed, ulong first_block, long low,
          ulong span) {
  for (int turn = 0; turn < BATCH; ++turn) {
    const long block = ((long)GROUP_ID * BATCH + turn) * GROUP + get_local_id(0);
    if (block * PER_BLOCK >= count) return;
    T values[PER_BLOCK];
    draw(values, philox(first_block + block, seed), low, span);
#if PER_BLOCK > 1
    // One wide store writes whole sectors of memory.
    if ((block + 1) * PER_BLOCK <= count) {
      ((global PASTE(T, PER_BLOCK)*)out)[block] = PASTE(vload, PER_BLOCK)(0, values);
      continue;
    }
#endif
    UNROLL for (int i = 0; i < PER_BLOCK; ++i) {
      if (block * PER_BLOCK + i < count) out[block * PER_BLOCK + i] = values[i];
    }
  }
}
