// Takes elements of the type T apart, and puts sums together, with no floating arithmetic in T.
// FRACTION_BITS is 0 for the integer types, which are signed.

#include "ozaki/planes.cl"

// (-1)^is_negative digits 2^exponent, whose magnitude is about `fraction` 2^top and below 2^top.
typedef struct {
  ulong digits;
  int exponent, top;
  float fraction;
  bool is_negative;
} Number;

// The top of an infinity or a NaN.
#define TOP_NOT_FINITE 10000

#if FRACTION_BITS
#if FRACTION_BITS == 52
#define BITS ulong
#define BIAS 1023
#else
#define BITS uint
#define BIAS 127
#endif
#define SIGN_BIT ((BITS)1 << (8 * sizeof(T) - 1))
#define HIDDEN_BIT ((BITS)1 << FRACTION_BITS)
// No sum of 2^17 products of such numbers overflows.
#define MOST_TOP ((BIAS - 19) / 2)

// `shift` is added to the exponent.
INLINE Number number_of(T x, int shift) {
  const BITS bits = PASTE(as_, BITS)(x);
  const int biased = (int)(bits >> FRACTION_BITS) & (2 * BIAS + 1);
  Number number;
  number.digits = (bits & (HIDDEN_BIT - 1)) | (biased != 0 ? HIDDEN_BIT : 0);
  number.exponent = max(biased, 1) - BIAS - FRACTION_BITS + shift;
  number.top = biased > 2 * BIAS ? TOP_NOT_FINITE : number.exponent + FRACTION_BITS + 1;
  number.fraction = as_float(0x3F000000u | ((uint)(bits >> (FRACTION_BITS - 23)) & 0x7FFFFFu));
  number.is_negative = bits >= SIGN_BIT;
  return number;
}

// The T nearest to digits 2^exponent, which must not overflow. Digits that were cut off must have
// been gathered in the lowest of 64.
INLINE T nearest(ulong digits, int exponent, bool is_negative) {
  const int zeros = clz(digits);
  const int biased = exponent + 63 - zeros + BIAS;
  const int dropped = 63 - FRACTION_BITS + max(1 - biased, 0);
  const ulong filled = digits << zeros;
  const ulong kept = filled >> 1 >> (dropped - 1);
  const ulong rest = filled << (64 - dropped);
  const BITS bits =
      ((BITS)max(biased - 1, 0) << FRACTION_BITS) + (BITS)kept + ((rest | (kept & 1)) > 1ul << 63);
  return PASTE(as_, T)((digits == 0 || dropped > 64 ? 0 : bits) | (is_negative ? SIGN_BIT : 0));
}

// The power of two by which a line is scaled before it is rounded to whole numbers.
INLINE int scale_of(global const Line* line, int width) {
  return min(-line->lowest, (width - line->norm2) >> 8);
}
#else
#define MOST_TOP TOP_NOT_FINITE

INLINE Number number_of(T x, int shift) {
  const uint as_a_float = as_uint(convert_float(abs(x)));
  const Number number = {abs(x), 0, (int)(as_a_float >> 23) - 126,
                         as_float(0x3F000000u | (as_a_float & 0x7FFFFFu)), x < 0};
  return number;
}

INLINE int scale_of(global const Line* line, int width) { return 0; }
#endif

INLINE T element(global const T* values, Operand operand, int line, int depth) {
  return values[operand.offset + line * operand.line_stride + depth * operand.depth_stride];
}

INLINE int shift_at(global const int* shifts, Operand operand, int depth) {
  return operand.balance == 0 ? 0 : operand.balance * shifts[depth];
}

// The tile of the whole C that a block's tile number stands for.
INLINE int2 tile_of(uint tile, Target target) {
  return (int2)(target.first_row / kTileSide + tile % target.tiles_down,
                target.first_column / kTileSide + tile / target.tiles_down);
}

INLINE int tiles_in(int extent) { return (extent + kTileSide - 1) / kTileSide; }

INLINE bool is_wanted(int2 tile, Target target) {
  return tile.x < tiles_in(target.m) && tile.y < tiles_in(target.n) &&
         (!target.symmetric || tile.x >= tile.y);
}

INLINE long runs_in_a_plane(Target target) {
  return (long)target.tiles_down * target.tiles_across * kTileRuns;
}

// Sums that were stored whole.
INLINE int4 whole_run(global const uint* sums, long run, Target target) {
  uint4 total = ((global const uint4*)sums)[run];
  for (int part = 1; part < target.parts; ++part) {
    total += ((global const uint4*)sums)[run + part * runs_in_a_plane(target)];
  }
  return as_int4(total);
}
