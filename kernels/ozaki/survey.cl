// Finds each line's norms and range: see Line and Summary. The order of sums is fixed.

#include "ozaki/numbers.cl"

// Of some of a line's elements that are not zero. The sums are in units of 2^top.
typedef struct {
  int top, signed_top, lowest;
  int first, last, peak;
  int count, sum_of_tops;
  float sizes, squares;
} Partial;
CHECK_FITS(Partial, 40);

#define FAR 100000

INLINE Partial nothing(void) {
  const Partial partial = {-FAR, -FAR, FAR, INT_MAX, -1, 0, 0, 0, 0, 0};
  return partial;
}

// At least 2^exponent, for an exponent up to 0.
INLINE float power_of_two(int exponent) { return as_float((127 + max(exponent, -60)) << 23); }

INLINE Partial merged(Partial a, Partial b) {
  const int top = max(a.top, b.top);
  const float of_a = power_of_two(a.top - top);
  const float of_b = power_of_two(b.top - top);
  const Partial both = {top,
                        max(a.signed_top, b.signed_top),
                        min(a.lowest, b.lowest),
                        min(a.first, b.first),
                        max(a.last, b.last),
                        b.top > a.top ? b.peak : a.peak,
                        a.count + b.count,
                        a.sum_of_tops + b.sum_of_tops,
                        a.sizes * of_a + b.sizes * of_b,
                        a.squares * of_a * of_a + b.squares * of_b * of_b};
  return both;
}

INLINE Partial partial_of(Number x, int depth) {
  const uint word = (uint)x.digits != 0 ? (uint)x.digits : (uint)(x.digits >> 32);
  const int lowest = x.exponent + ((uint)x.digits != 0 ? 31 : 63) - (int)clz(word & -word);
  // -128 fits a byte, and 128 does not.
  const int signed_top = x.top - (x.is_negative && lowest == x.top - 1);
  const Partial partial = {x.top, signed_top, FRACTION_BITS ? lowest : 0, depth, depth, depth, 1,
                           x.top, x.fraction, x.fraction * x.fraction};
  return partial;
}

// `lanes` neighbouring items interleave along a line, and each takes `each` elements.
kernel void survey(uint first_group, global const T* restrict values, Operand operand,
                   global const int* restrict shifts, int lanes, int each, int shares,
                   global Partial* partials) {
  if (ITEM_ID >= (long)operand.lines * shares) return;
  const uint lane = (uint)ITEM_ID % lanes;
  const uint line = (uint)ITEM_ID / lanes % operand.lines;
  const uint segment = (uint)ITEM_ID / lanes / operand.lines;
  const int end = min((int)(segment + 1) * lanes * each, operand.depth);
  Partial partial = nothing();
  for (int start = segment * lanes * each + lane; start < end; start += 8 * lanes) {
    T loaded[8];
    UNROLL for (int e = 0; e < 8; ++e) {
      loaded[e] = element(values, operand, line, min(start + e * lanes, end - 1));
    }
    UNROLL for (int e = 0; e < 8; ++e) {
      const int depth = start + e * lanes;
      const Number x = number_of(loaded[e], shift_at(shifts, operand, min(depth, end - 1)));
      if (depth < end && x.digits != 0) partial = merged(partial, partial_of(x, depth));
    }
  }
  partials[(long)(segment * lanes + lane) * operand.lines + line] = partial;
}

INLINE Partial merged_shares(global const Partial* partials, int lines, int line, int first,
                             int step, int shares) {
  Partial all = nothing();
  _Pragma("unroll 4") for (int share = first; share < shares; share += step) {
    all = merged(all, partials[(long)share * lines + line]);
  }
  return all;
}

// Leaves `kept` shares of each line.
kernel void merge(uint first_group, global Partial* partials, int lines, int shares, int kept) {
  if (ITEM_ID >= (long)lines * kept) return;
  partials[ITEM_ID] =
      merged_shares(partials, lines, (uint)ITEM_ID % lines, (uint)ITEM_ID / lines, kept, shares);
}

// The 1 covers the rounding of the floats.
INLINE int logarithm_above(float x, float power) { return (int)ceil(kBit * power * log2(x)) + 1; }

// Magnitudes have 7 bits, which should show the elements that make up most of a sum. If only a few
// are large, the guard finds those through `peak`, and the unit suits the others.
INLINE int unit_of(Partial all) {
  const float large_ones = all.sizes * all.sizes / all.squares;
  if (large_ones < min(24.0f, 0.25f * all.count)) return all.sum_of_tops / all.count - 5;
  return all.top + (int)rint(log2(all.squares / all.sizes)) - 6;
}

kernel void describe_lines(uint first_group, global const Partial* partials, int count, int shares,
                           global Line* lines, global Summary* summaries, int side) {
  if (ITEM_ID >= count) return;
  const Partial all = merged_shares(partials, count, ITEM_ID, 0, 1, shares);
  global Summary* summary = summaries + side;
  Line line = {0, 0, 0, 0, all.first, all.last, all.peak, all.top <= MOST_TOP};
  if (!line.is_usable) {
    atomic_inc(&summary->unusable_lines);
  } else if (all.count > 0) {
    line.norm2 = kBit * all.top + logarithm_above(all.squares, 0.5f);
    line.norm1 = kBit * all.top + logarithm_above(all.sizes, 1);
    line.lowest = all.lowest;
    line.unit = unit_of(all);
    atomic_max(&summary->width, line.norm2 - kBit * all.lowest);
    atomic_max(&summary->element_bits, all.signed_top - all.lowest);
  }
  lines[ITEM_ID] = line;
}

// The powers of two that give each column of A and its row of B about the same norm.
kernel void balance(uint first_group, global const Line* columns_of_a, global const Line* rows_of_b,
                    int depth, global int* shifts) {
  if (ITEM_ID >= depth) return;
  const Line a = columns_of_a[ITEM_ID];
  const Line b = rows_of_b[ITEM_ID];
  const bool have_norms = a.is_usable && b.is_usable && a.last >= 0 && b.last >= 0;
  shifts[ITEM_ID] = have_norms ? (b.norm2 - a.norm2) / (2 * kBit) : 0;
}
