// The tensor cores multiply floats as pairs of tf32 numbers (Ootomo and Yokota, arXiv:2203.03341).

// Rounds to tf32's ten bits; the exact remainder is `low`.
INLINE void split(float whole, float* high, float* low) {
  *high = as_float((as_uint(whole) + 0x1000u) & 0xFFFFE000u);
  *low = whole - *high;
}

// Whether splitting would lose accuracy or overflow. Infinities and NaNs count, so that they always
// meet plain arithmetic.
INLINE bool is_unsplittable(float value) {
  const float size = fabs(value);
  return !(size <= 0x1p50f) | ((size < 0x1p-100f) & (size != 0));
}
