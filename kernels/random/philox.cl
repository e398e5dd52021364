// Counter-based random numbers: block number n of a seed's stream is Philox4x32-10 of n (Salmon et
// al., "Parallel random numbers: as easy as 1, 2, 3", 2011). A draw that needs more than its block
// counts turns in the counter's third word, so no draw depends on what another took.

#ifndef PHILOX_INCLUDED
#define PHILOX_INCLUDED

INLINE uint4 philox(ulong block, uint turn, ulong seed) {
  uint4 words = (uint4)((uint)block, (uint)(block >> 32), turn, 0);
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

INLINE uint word(uint4 words, int place) {
  return place == 0 ? words.x : place == 1 ? words.y : place == 2 ? words.z : words.w;
}

INLINE ulong wide_word(uint4 words, int place) {
  return place ? upsample(words.w, words.z) : upsample(words.y, words.x);
}

#endif
