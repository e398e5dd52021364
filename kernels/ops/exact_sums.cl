// Sums the columns of a matrix by bin, in fixed point, so that atomic additions in any order give
// the same bits. A first pass finds each sum's largest exponent. Terms keep the 64 bits from there
// down, and their sum has 96. Integers need no such pass. Fewer than 2^31 terms make a sum.
//
// A cell is four words: the exponent, and the sum from its low end. Where a term is not finite, the
// sum's first word instead gathers flags.

#include "lazy/missing.cl"
#include "ops/tallies.cl"

#if FLOATING
#define FRACTION_BITS (sizeof(VALUE) == 8 ? 52 : 23)
#define NOT_FINITE (sizeof(VALUE) == 8 ? 2047u : 255u)
#define EXPONENT_OF(x) ((uint)(PASTE(as_, BITS)(x) >> FRACTION_BITS) & NOT_FINITE)
enum { HAS_PLUS_INFINITY = 1, HAS_MINUS_INFINITY = 2, HAS_NA = 4 };
#endif

#define ADD_TO_SUM(add, words, step, low, high)                                         \
  do {                                                                                  \
    const uint word = (uint)(low);                                                      \
    ulong carried = ((low) >> 32) + (word && add(words, word) > ~word);                 \
    const uint next = (uint)carried;                                                    \
    const uint last =                                                                   \
        (high) + (uint)(carried >> 32) + (next && add((words) + (step), next) > ~next); \
    if (FLOATING && last) add((words) + 2 * (step), last);                              \
  } while (0)

GROUP_KERNEL(GROUP)
void add_terms(uint first_group, TallyJob job, global const BIN* bins, long bins_offset,
               global const VALUE* matrix, long offset, long row_stride, long column_stride,
               global uint* cells, int exponents_only) {
  local uint exponents[SLOTS], sums[3 * SLOTS];
  cells += 4 * job.bins * COLUMN;
  for (int slot = get_local_id(0); slot < LOCAL_SLOTS; slot += GROUP) {
    exponents[slot] = exponents_only ? 0 : cells[4 * (slot >> job.copy_bits)];
    sums[slot] = sums[SLOTS + slot] = sums[2 * SLOTS + slot] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  bins += bins_offset + FIRST_VALUE;
  matrix += offset + COLUMN * column_stride + FIRST_VALUE * row_stride;
  const int count = END_VALUE - FIRST_VALUE;
#define TERMS ((LOADS + 1) / 2)
  for (int first = get_local_id(0); first < count; first += TERMS * GROUP) {
    long loaded_bins[TERMS];
    VALUE terms[TERMS];
    UNROLL for (int i = 0; i < TERMS; ++i) {
      loaded_bins[i] = bins[min(first + i * GROUP, count - 1)];
      terms[i] = matrix[min(first + i * GROUP, count - 1) * row_stride];
    }
    UNROLL for (int i = 0; i < TERMS; ++i) {
      const ulong bin = loaded_bins[i];
      if (first + i * GROUP >= count || bin >= job.bins) continue;
      const bool is_local = bin < job.local_bins;
      ulong low = FLOATING ? 0 : (long)terms[i];
      uint high = 0;
#if FLOATING
      const uint exponent = EXPONENT_OF(terms[i]);
      if (exponents_only) {
        is_local ? local_max(exponents + MY_SLOT(bin), exponent)
                 : atomic_max(cells + 4 * bin, exponent);
        continue;
      }
      const uint largest = is_local ? exponents[MY_SLOT(bin)] : cells[4 * bin];
      if (largest == NOT_FINITE) {
        const uint flags = IS_R_NA(terms[i]) ? HAS_NA
                                             : !(terms[i] < INFINITY) * HAS_PLUS_INFINITY |
                                                   !(terms[i] > -INFINITY) * HAS_MINUS_INFINITY;
        if (flags) atomic_or(cells + 4 * bin + 1, flags);
        continue;
      }
      const ulong digits = (ulong)PASTE(as_, BITS)(terms[i]) << (64 - FRACTION_BITS) >> 1 |
                           (ulong)(exponent > 0) << 63;
      const uint shift = max(largest, 1u) - max(exponent, 1u);
      low = shift == 0   ? digits
            : shift > 64 ? 0
                         : ((digits >> (shift - 1)) >> 1) + (digits >> (shift - 1) & 1);
      if (signbit(terms[i]) && low != 0) {
        low = -low;
        high = ~0u;
      }
#endif
      if (is_local) {
        ADD_TO_SUM(local_add, sums + MY_SLOT(bin), SLOTS, low, high);
      } else {
        ADD_TO_SUM(atomic_add, cells + 4 * bin + 1, 1, low, high);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = get_local_id(0); bin < job.local_bins; bin += GROUP) {
    ulong low = 0;
    uint high = 0, largest = 0;
    for (int copy = 0; copy < 1 << job.copy_bits; ++copy) {
      const int slot = SLOT_OF_COPY(bin, copy);
      const ulong part = upsample(sums[SLOTS + slot], sums[slot]);
      low += part;
      high += sums[2 * SLOTS + slot] + (low < part);
      largest = max(largest, exponents[slot]);
    }
    if (exponents_only && largest > 0) atomic_max(cells + 4 * bin, largest);
    ADD_TO_SUM(atomic_add, cells + 4 * bin + 1, 1, low, high);
  }
}

kernel void round_sums(uint first_group, global const uint4* cells, long count, global VALUE* out) {
  if (ITEM_ID >= count) return;
  const uint4 cell = cells[ITEM_ID];
  ulong low = upsample(cell.z, cell.y);
#if FLOATING
  const bool is_negative = cell.w >> 31;
  const uint high = is_negative ? ~cell.w + (low == 0) : cell.w;
  if (is_negative) low = -low;
  // The bits that are shifted out leave a mark, so that the conversion rounds rightly.
  const int excess = 32 - clz(high);
  if (excess > 0) low = (ulong)high << (64 - excess) | low >> excess | (low << (64 - excess) != 0);
  // In two steps, because some drivers' ldexp takes only the exponents that a number can have.
  const int power = (int)max(cell.x, 1u) - (int)NOT_FINITE / 2 - 63 + excess;
  const VALUE size = (VALUE)low * ldexp((VALUE)1, power / 2) * ldexp((VALUE)1, power - power / 2);
  out[ITEM_ID] = cell.x < NOT_FINITE            ? (is_negative ? -size : size)
                 : cell.y & HAS_NA              ? NA(VALUE)
                 : cell.y == HAS_PLUS_INFINITY  ? INFINITY
                 : cell.y == HAS_MINUS_INFINITY ? -INFINITY
                                                : NAN;
#else
  out[ITEM_ID] = low;
#endif
}
