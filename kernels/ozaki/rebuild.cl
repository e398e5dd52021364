// Rebuilds each sum from its residues by the Chinese remainder theorem, in integers, and stores
// C = alpha sum + beta C. An item takes a run. The only floating operations are those that alpha
// and beta need: none for alpha = 1 or -1 and beta = 0, and one for each that is otherwise.

#include "ozaki/numbers.cl"

#define T4 PASTE(T, 4)
#define LIMB_MASK ((1 << kSumLimbBits) - 1)
#define WORD_BITS (3 * kSumLimbBits)
#define WORD_MASK ((1ul << WORD_BITS) - 1)

// The residues of each plane's parts are added up in its first.
kernel void fold_parts(uint first_group, global uint* sums, Target target,
                       global const Modulus* restrict moduli, int count) {
  const long size = runs_in_a_plane(target);
  if (ITEM_ID >= size * count) return;
  const int plane = ITEM_ID / size;
  sums += ITEM_ID + plane * (target.parts - 1) * size;
  int4 total = 0;
  for (int part = 0; part < target.parts; ++part) total += signed_bytes(sums[part * size]);
  const uint4 fractions = as_uint4(total) * moduli[plane].weight_of_one;
  *sums = top_bytes(residues_on_top(fractions, moduli[plane].value));
}

INLINE void add_multiple(int4* limbs, int4 factor, global const Modulus* modulus, int used) {
  const int8 cofactor = *(global const int8*)modulus->cofactor;
  limbs[0] += factor * cofactor.s0;
  limbs[1] += factor * cofactor.s1;
  limbs[2] += factor * cofactor.s2;
  limbs[3] += factor * cofactor.s3;
  limbs[4] += factor * cofactor.s4;
  limbs[5] += factor * cofactor.s5;
  if (used <= 6) return;
  limbs[6] += factor * cofactor.s6;
  limbs[7] += factor * cofactor.s7;
}

// With y the residues, already divided by their cofactors Q, the sum is that of y Q less a multiple
// of the moduli's product. The multiple is the sum of y / p, rounded.
INLINE void combine(int4* limbs, global const uint* sums, long run, Target target,
                    global const Modulus* moduli, int count) {
  const int used = count <= 15 ? 6 : kSumLimbs;
  int4 multiple = 1 << 23;
  UNROLL for (int l = 0; l < kSumLimbs; ++l) limbs[l] = 0;
  const long stride = target.parts * runs_in_a_plane(target);
  _Pragma("unroll 1") for (int first = 0; first < count; first += 8) {
    // All eight are on their way before the first is used.
    uint words[8];
    UNROLL for (int i = 0; i < 8; ++i) {
      words[i] = first + i < count ? sums[run + (first + i) * stride] : 0;
    }
    UNROLL for (int i = 0; i < 8; ++i) {
      if (first + i >= count) break;
      const int4 residues = signed_bytes(words[i]);
      multiple += residues * (int)(moduli[first + i].weight_of_one >> 8);
      add_multiple(limbs, residues, moduli + first + i, used);
    }
  }
  add_multiple(limbs, -(multiple >> 24), moduli + count, used);
  UNROLL for (int l = 0; l < kSumLimbs - 1; ++l) {
    limbs[l + 1] += limbs[l] >> kSumLimbBits;
    limbs[l] &= LIMB_MASK;
  }
}

INLINE ulong4 words_of(int4 low, int4 middle, int4 high) {
  return as_ulong4(convert_long4(low) | convert_long4(middle) << kSumLimbBits |
                   convert_long4(high) << 2 * kSumLimbBits);
}

#if FRACTION_BITS
// Of a signed number in three words, times 2^exponent.
INLINE T value_of(ulong low, ulong middle, ulong high, int exponent, bool negates) {
  const bool is_negative = (long)high < 0;
  if (is_negative) {
    low = (low ^ WORD_MASK) + 1;
    middle = (middle ^ WORD_MASK) + (low >> WORD_BITS);
    high = ~high + (middle >> WORD_BITS);
    low &= WORD_MASK;
    middle &= WORD_MASK;
  }
  const ulong upper = high != 0 ? high : middle;
  const ulong lower = high != 0 ? middle : low;
  const int zeros = min((int)clz(upper), WORD_BITS);
  const bool has_more = (lower << 4 << zeros) != 0 || (high != 0 && low != 0);
  return nearest(upper << zeros | lower >> (WORD_BITS - zeros) | has_more,
                 exponent + (high != 0 ? 2 : 1) * WORD_BITS - zeros, is_negative != negates);
}

INLINE T value_of_int(int sum, int exponent, bool negates) {
  return nearest(abs(sum), exponent, (sum < 0) != negates);
}
#else
INLINE T value_of(ulong low, ulong middle, ulong high, int exponent, bool negates) {
  return (T)(low | middle << WORD_BITS);
}

INLINE T value_of_int(int sum, int exponent, bool negates) { return (T)sum; }
#endif

// With a count of 0 the sums are whole. Where `needs` is not to be ignored, a tile that needs more
// moduli than there are is only added to `repairs`, whose first element counts them.
kernel void rebuild(uint first_group, global const uint* restrict sums, Target target,
                    global const Modulus* restrict moduli, int count,
                    global const Line* restrict rows, global const Line* restrict columns,
                    int2 widths, int has_needs, global const int* restrict needs,
                    global int* repairs, Finish finish, T alpha, T beta, global T* c) {
  if (ITEM_ID >= runs_in_a_plane(target)) return;
  const uint run = (uint)ITEM_ID % kTileRuns;
  const int2 tile = tile_of(ITEM_ID / kTileRuns, target);
  if (!is_wanted(tile, target)) return;
  const int tile_number = tile.x + tile.y * tiles_in(target.m);
  if (has_needs && needs[tile_number] > max(count, 1)) {
    if (run == 0) repairs[1 + atomic_inc(repairs)] = tile_number;
    return;
  }
  const int row = tile.x * kTileSide + row_of_run(run);
  const int column = tile.y * kTileSide + column_of_run(run);
  if (row >= target.m || column >= target.n) return;

#define ROW_SCALE(r) scale_of(rows + min(row + r, target.m - 1), widths.x)
  const int4 exponents = -(int4)(ROW_SCALE(0), ROW_SCALE(1), ROW_SCALE(2), ROW_SCALE(3)) -
                         scale_of(columns + column, widths.y);
  T values[4];
  if (count == 0) {
    const int4 whole = whole_run(sums, ITEM_ID, target);
#define FROM_WHOLE(r)                                                                        \
  values[r] = value_of_int(finish.is_logical ? whole.s##r != 0 : whole.s##r, exponents.s##r, \
                           finish.negates)
    FROM_WHOLE(0), FROM_WHOLE(1), FROM_WHOLE(2), FROM_WHOLE(3);
  } else if (sizeof(T) == 1) {
    const int4 low = signed_bytes(sums[ITEM_ID]);
    values[0] = low.x, values[1] = low.y, values[2] = low.z, values[3] = low.w;
  } else {
    int4 limbs[kSumLimbs];
    combine(limbs, sums, ITEM_ID, target, moduli, count);
    const ulong4 low = words_of(limbs[0], limbs[1], limbs[2]);
    const ulong4 middle = words_of(limbs[3], limbs[4], limbs[5]);
    const ulong4 high = words_of(limbs[6], limbs[7], 0);
#define FROM_WORDS(r) \
  values[r] = value_of(low.s##r, middle.s##r, high.s##r, exponents.s##r, finish.negates)
    FROM_WORDS(0), FROM_WORDS(1), FROM_WORDS(2), FROM_WORDS(3);
  }

  const long place = target.offset + row + column * target.lead;
#define IS_STORED(r) (row + r < target.m && (!target.symmetric || row + r >= column))
#if FRACTION_BITS
  if (finish.scales) {
    UNROLL for (int r = 0; r < 4; ++r) values[r] *= alpha;
  }
#define WITH_OLD(value, old) fma(beta, old, value)
#else
#define WITH_OLD(value, old) \
  (T)(finish.is_logical ? (value) | (old) : (ulong)(value) + (ulong)(old))
#endif
  if (finish.adds) {
    UNROLL for (int r = 0; r < 4; ++r) {
      if (IS_STORED(r)) values[r] = WITH_OLD(values[r], c[place + r]);
    }
  }
  if (place % 4 == 0 && IS_STORED(0) && IS_STORED(3)) {
    *(global T4*)(c + place) = (T4)(values[0], values[1], values[2], values[3]);
  } else {
    UNROLL for (int r = 0; r < 4; ++r) {
      if (IS_STORED(r)) c[place + r] = values[r];
    }
  }
  if (!target.mirrored) return;
  UNROLL for (int r = 0; r < 4; ++r) {
    if (IS_STORED(r)) c[target.offset + column + (row + r) * target.lead] = values[r];
  }
}
