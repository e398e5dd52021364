// Turns a block of an operand into planes, padded with zeros. An item takes 8 depths of one line.

#include "ozaki/numbers.cl"

// Rounded down, and at most 127.
INLINE uint magnitude(Number x, int unit) {
  const int shift = x.exponent - unit;
  const ulong whole = shift < -63 ? 0 : x.digits >> max(-shift, 0);
  return min((uint)min(whole, 127ul) << clamp(shift, 0, 7), 127u);
}

// Of x 2^scale, rounded to the nearest whole number. Each limb has the sign.
INLINE uint4 limbs_of(Number x, int scale) {
  const int left = max(x.exponent + scale, 0);
  const int right = min(left - x.exponent - scale, 63);
  ulong digits = x.digits;
  if (right > 0) digits = (digits + (1ul << (right - 1)) - 1 + (digits >> right & 1)) >> right;
  const ulong low = left < 64 ? digits << left : 0;
  const uint high = left < 64 ? (uint)(digits >> (63 - left)) : (uint)digits << (left - 63);
  const uint4 limbs = (uint4)((uint)low, (uint)(low >> kElementLimbBits),
                              (uint)(low >> 2 * kElementLimbBits), high) &
                      ((1u << kElementLimbBits) - 1);
  return x.is_negative ? -limbs : limbs;
}

INLINE uint2 bytes_of(const uint* on_top) {
  return (uint2)(top_bytes((uint4)(on_top[0], on_top[1], on_top[2], on_top[3])),
                 top_bytes((uint4)(on_top[4], on_top[5], on_top[6], on_top[7])));
}

// Writes the residues for `count` moduli, or with a count of 0 the magnitudes, which for
// booleans are 0 and 1.
kernel void pack(uint first_group, global const T* restrict values, Operand operand,
                 global const Line* restrict lines, global const int* restrict shifts,
                 int first_line, int first_depth, int panels, int slices,
                 global const Modulus* restrict moduli, int count, global uint2* planes) {
  const long plane_size = (long)panels * slices * 2 * kSliceChunks;
  if (ITEM_ID >= plane_size) return;
  // Neighbouring items, and neighbouring groups, read neighbouring elements.
  const bool by_depth = abs(operand.depth_stride) < abs(operand.line_stride);
  const uint item = (uint)ITEM_ID % (2 * kSliceChunks);
  const uint block = ITEM_ID / (2 * kSliceChunks);
  const uint panel = by_depth ? block / slices : block % panels;
  const uint slice = by_depth ? block % slices : block / panels;
  const uint in_panel = by_depth ? item / 8 : item / 2 % kPanelLines;
  const uint eighth = by_depth ? item % 8 : item / 128 * 2 + item % 2;
  const int line = first_line + panel * kPanelLines + in_panel;
  const int own_line = min(line, operand.lines - 1);
  const int start = first_depth + slice * kSliceDepth + eighth;
  planes += ((long)panel * slices + slice) * 2 * kSliceChunks +
            2 * chunk_in_slice(in_panel, eighth / 2) + eighth % 2;

  T loaded[8];
  UNROLL for (int e = 0; e < 8; ++e) {
    const int depth = start + 8 * e;
    const T x = element(values, operand, own_line, min(depth, operand.depth - 1));
    loaded[e] = line < operand.lines && depth < operand.depth ? x : 0;
  }
#define NUMBER(e) \
  number_of(loaded[e], shift_at(shifts, operand, min(start + 8 * (e), operand.depth - 1)))

  uint on_top[8];
#if FRACTION_BITS
  if (count == 0) {
    const int unit = lines[own_line].unit;
    UNROLL for (int e = 0; e < 8; ++e) on_top[e] = magnitude(NUMBER(e), unit) << 24;
#else
  if (count <= 1) {
    UNROLL for (int e = 0; e < 8; ++e) on_top[e] = (uint)(count ? loaded[e] : loaded[e] != 0) << 24;
#endif
    *planes = bytes_of(on_top);
    return;
  }

  const int scale = scale_of(lines + own_line, operand.width);
  uint4 limbs[8];
  UNROLL for (int e = 0; e < 8; ++e) limbs[e] = limbs_of(NUMBER(e), scale);
  for (int plane = 0; plane < count; ++plane) {
    const uint4 weights = *(global const uint4*)moduli[plane].weight_of_limb;
    const uint modulus = moduli[plane].value;
#define FRACTION(e) \
  limbs[e].x* weights.x + limbs[e].y* weights.y + limbs[e].z* weights.z + limbs[e].w* weights.w
    const uint4 early = (uint4)(FRACTION(0), FRACTION(1), FRACTION(2), FRACTION(3));
    const uint4 late = (uint4)(FRACTION(4), FRACTION(5), FRACTION(6), FRACTION(7));
    planes[plane * plane_size] = (uint2)(top_bytes(residues_on_top(early, modulus)),
                                         top_bytes(residues_on_top(late, modulus)));
  }
}
