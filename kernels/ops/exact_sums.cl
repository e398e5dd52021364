// Sums the columns of a matrix by bin, in fixed point, so that atomic additions in any order give
// the same bits. A first pass finds each sum's largest exponent. Terms keep the 64 bits from there
// down, and their sum has 96. Integers need no such pass. Fewer than 2^31 terms make a sum.
//
// In global memory a sum is two limbs of 64 bits, the second worth 2^32 of the first, so nothing
// carries. Where a term is not finite, the first limb instead gathers flags.

#include "lazy/missing.cl"
#include "ops/tallies.cl"

#if FLOATING
#define FRACTION_BITS (sizeof(VALUE) == 8 ? 52 : 23)
#define NOT_FINITE (sizeof(VALUE) == 8 ? 2047u : 255u)
#define EXPONENT_OF(x) ((uint)(PASTE(as_, BITS)(x) >> FRACTION_BITS) & NOT_FINITE)
enum { HAS_PLUS_INFINITY = 1, HAS_MINUS_INFINITY = 2, HAS_NA = 4 };
#endif

#if defined(cl_khr_int64_base_atomics) && GROUP > 1
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define add_to_limb atom_add
#else
INLINE void add_to_limb(global ulong* limb, ulong amount) {
  const uint low = amount;
  const uint high = (amount >> 32) + (atomic_add((global uint*)limb, low) > ~low);
  if (high) atomic_add((global uint*)limb + 1, high);
}
#endif

typedef struct {
  ulong low;
  uint high;
} Fixed;

INLINE void add_limb_of(Fixed term, int limb, global ulong* limbs) {
  const ulong amount = !FLOATING ? term.low
                       : limb    ? upsample(term.high, (uint)(term.low >> 32))
                                 : (uint)term.low;
  if (amount && (FLOATING || limb == 0)) add_to_limb(limbs + limb, amount);
}

// In local memory a sum is three words, SLOTS apart.
INLINE void add_locally(Fixed term, local uint* words) {
  const uint first = term.low;
  const ulong carried = (term.low >> 32) + (first && local_add(words, first) > ~first);
  const uint second = carried;
  const uint third =
      term.high + (uint)(carried >> 32) + (second && local_add(words + SLOTS, second) > ~second);
  if (FLOATING && third) local_add(words + 2 * SLOTS, third);
}

#if FLOATING
INLINE Fixed fixed_from(VALUE x, uint largest_exponent) {
  const uint exponent = EXPONENT_OF(x), shift = max(largest_exponent, 1u) - max(exponent, 1u);
  const ulong digits =
      (ulong)PASTE(as_, BITS)(x) << (64 - FRACTION_BITS) >> 1 | (ulong)(exponent > 0) << 63;
  const ulong doubled = digits >> (shift - 1);
  const ulong size = shift == 0 ? digits : shift > 64 ? 0 : (doubled >> 1) + (doubled & 1);
  const bool is_negative = signbit(x) && size != 0;
  const Fixed term = {is_negative ? -size : size, is_negative ? ~0u : 0};
  return term;
}
#endif

// If `paired` is 1, two neighbouring items take each term, and add a limb each. A GPU then makes
// one request of memory for both.
GROUP_KERNEL(GROUP)
void add_terms(uint first_group, TallyJob job, global const BIN* bins, long bins_offset,
               global const VALUE* matrix, long offset, long row_stride, long column_stride,
               global ulong* limbs, long sum_count, int exponents_only, int paired) {
  local uint local_exponents[SLOTS], sums[3 * SLOTS];
  global uint* exponents = (global uint*)(limbs + 2 * sum_count) + job.bins * COLUMN;
  limbs += 2 * job.bins * COLUMN;
  for (int slot = get_local_id(0); slot < LOCAL_SLOTS; slot += GROUP) {
    local_exponents[slot] = exponents_only ? 0 : exponents[slot >> job.copy_bits];
    sums[slot] = sums[SLOTS + slot] = sums[2 * SLOTS + slot] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  bins += bins_offset + FIRST_VALUE;
  matrix += offset + COLUMN * column_stride + FIRST_VALUE * row_stride;
  const int count = END_VALUE - FIRST_VALUE;
  const int step = GROUP >> paired, own_limb = get_local_id(0) & paired;
#define TERMS ((LOADS + 1) / 2)
  for (int first = get_local_id(0) >> paired; first < count; first += TERMS * step) {
    ulong loaded_bins[TERMS];
    VALUE values[TERMS];
    uint largest[TERMS];
    UNROLL for (int i = 0; i < TERMS; ++i) {
      loaded_bins[i] = (long)bins[min(first + i * step, count - 1)];
      values[i] = matrix[min(first + i * step, count - 1) * row_stride];
    }
    UNROLL for (int i = 0; i < TERMS; ++i) {
      const bool is_far = FLOATING && loaded_bins[i] >= job.local_bins && loaded_bins[i] < job.bins;
      largest[i] = is_far ? exponents[loaded_bins[i]] : 0;
    }
    UNROLL for (int i = 0; i < TERMS; ++i) {
      const ulong bin = loaded_bins[i];
      const bool is_local = bin < job.local_bins;
      if (first + i * step >= count || bin >= job.bins || (is_local && own_limb)) continue;
#if FLOATING
      if (exponents_only) {
        const uint exponent = EXPONENT_OF(values[i]);
        if (is_local) local_max(local_exponents + MY_SLOT(bin), exponent);
        // What was read may be out of date, but is never too large.
        if (!is_local && exponent > largest[i]) atomic_max(exponents + bin, exponent);
        continue;
      }
      if (is_local) largest[i] = local_exponents[MY_SLOT(bin)];
      if (largest[i] == NOT_FINITE) {
        const uint flags = IS_R_NA(values[i]) ? HAS_NA
                                              : !(values[i] < INFINITY) * HAS_PLUS_INFINITY |
                                                    !(values[i] > -INFINITY) * HAS_MINUS_INFINITY;
        if (flags) atomic_or((global uint*)(limbs + 2 * bin), flags);
        continue;
      }
      const Fixed term = fixed_from(values[i], largest[i]);
#else
      const Fixed term = {(long)values[i], 0};
#endif
      if (is_local) {
        add_locally(term, sums + MY_SLOT(bin));
      } else {
        add_limb_of(term, own_limb, limbs + 2 * bin);
        if (!paired) add_limb_of(term, 1, limbs + 2 * bin);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = get_local_id(0); bin < job.local_bins; bin += GROUP) {
    Fixed sum = {0, 0};
    uint largest = 0;
    for (int copy = 0; copy < 1 << job.copy_bits; ++copy) {
      const int slot = SLOT_OF_COPY(bin, copy);
      const ulong part = upsample(sums[SLOTS + slot], sums[slot]);
      sum.low += part;
      sum.high += sums[2 * SLOTS + slot] + (sum.low < part);
      largest = max(largest, local_exponents[slot]);
    }
    if (exponents_only && largest > 0) atomic_max(exponents + bin, largest);
    for (int limb = 0; limb < 2; ++limb) add_limb_of(sum, limb, limbs + 2 * bin);
  }
}

kernel void round_sums(uint first_group, global const ulong* limbs, long count, global VALUE* out) {
  if (ITEM_ID >= count) return;
#if FLOATING
  const uint exponent = ((global const uint*)(limbs + 2 * count))[ITEM_ID];
  const uint first = limbs[2 * ITEM_ID];
  const long rest = limbs[2 * ITEM_ID + 1] + (limbs[2 * ITEM_ID] >> 32);
  ulong low = upsample((uint)rest, first);
  const bool is_negative = rest < 0;
  const uint high = is_negative ? ~(uint)(rest >> 32) + (low == 0) : rest >> 32;
  if (is_negative) low = -low;
  // The bits that are shifted out leave a mark, so that the conversion rounds rightly.
  const int excess = 32 - clz(high);
  if (excess > 0) low = (ulong)high << (64 - excess) | low >> excess | (low << (64 - excess) != 0);
  // In two steps, because some drivers' ldexp takes only the exponents that a number can have.
  const int power = (int)max(exponent, 1u) - (int)NOT_FINITE / 2 - 63 + excess;
  const VALUE size = (VALUE)low * ldexp((VALUE)1, power / 2) * ldexp((VALUE)1, power - power / 2);
  out[ITEM_ID] = exponent < NOT_FINITE         ? (is_negative ? -size : size)
                 : first & HAS_NA              ? NA(VALUE)
                 : first == HAS_PLUS_INFINITY  ? INFINITY
                 : first == HAS_MINUS_INFINITY ? -INFINITY
                                               : NAN;
#else
  out[ITEM_ID] = limbs[2 * ITEM_ID];
#endif
}
