// A sum or product of VALUEs, as SUM, MEAN or PROD says, that cannot overflow or underflow on the
// way. Work-items combine terms in another order than a loop would, and R's loops have the range of
// a long double, so a plain total could be infinite where theirs is not.

#include "lazy/missing.cl"

typedef struct {
  VALUE value;
  VALUE error;   // What rounding has dropped from a floating sum.
  int exponent;  // Both are to be multiplied by 2 to this power.
  int missing;   // For the kernel's own use.
} Total;

INLINE Total total_of(VALUE value) {
  // Adding minus zero changes no number.
  const Total total = {value, -(VALUE)(0), 0, 0};
  return total;
}

#if COMPLEX
#define IS_FINITE(z) (isfinite((z).x) && isfinite((z).y))
#define MAGNITUDE(z) fmax(fabs((z).x), fabs((z).y))
#else
#define IS_FINITE(x) isfinite(x)
#define MAGNITUDE(x) fabs(x)
#endif

#if FLOATING && (defined(SUM) || defined(MEAN) || defined(DOT))

// Enough for the sum of as many largest numbers as a long can count.
#define HEADROOM 64

// For totals of one exponent. Knuth's two-sum finds the rounding error exactly.
INLINE Total plain_sum(Total a, Total b) {
  const VALUE sum = a.value + b.value;
  const VALUE b_share = sum - a.value;
  a.error += ((a.value - (sum - b_share)) + (b.value - b_share)) + b.error;
  a.value = sum;
  return a;
}

INLINE Total with_headroom(Total total) {
  const PART factor = total.exponent == 0 ? 0x1p-64f : 1;
  total.value *= factor;
  total.error *= factor;
  total.exponent = HEADROOM;
  return total;
}

INLINE Total combined_totals(Total a, Total b) {
  const Total sum = plain_sum(a, b);
  if (a.exponent == b.exponent && IS_FINITE(sum.error)) return sum;
  return plain_sum(with_headroom(a), with_headroom(b));
}

// An infinite sum leaves a NaN error.
#define UNSCALED(total) ((total).value + (isfinite((total).error) ? (total).error : (VALUE)(0)))
#define SCALED(value, exponent) ((value) * (PART)((exponent) == 0 ? 1 : 0x1p64f))

#elif FLOATING && defined(PROD)

INLINE Total normalised(Total total) {
  const PART size = MAGNITUDE(total.value);
  const bool is_moderate = size > 0x1p-40f && size < 0x1p40f;
  if (is_moderate || size == 0 || !IS_FINITE(total.value)) return total;
  const int exponent = ilogb(size);
  total.value = ldexp(total.value, -exponent);
  total.exponent = add_sat(total.exponent, exponent);
  return total;
}

INLINE Total combined_totals(Total a, Total b) {
  a = normalised(a);
  b = normalised(b);
  a.value = TIMES(a.value, b.value);
  a.exponent = add_sat(a.exponent, b.exponent);
  return a;
}

#define UNSCALED(total) (total).value
// In two steps, because some drivers' ldexp takes only the exponents that a number can have.
INLINE VALUE scaled_by_power(VALUE value, int exponent) {
  const int most = sizeof(PART) == 8 ? 1000 : 120;
  const int first = clamp(exponent, -most, most);
  return value * ldexp((PART)1, clamp(sub_sat(exponent, first), -most, most)) *
         ldexp((PART)1, first);
}
#define SCALED(value, exponent) ((exponent) == 0 ? (value) : scaled_by_power(value, exponent))

#else

INLINE Total combined_totals(Total a, Total b) {
#if defined(PROD)
  a.value = TIMES(a.value, b.value);
#else
  a.value = PLUS(a.value, b.value);
#endif
  return a;
}

#define UNSCALED(total) (total).value
#define SCALED(value, exponent) (value)

#endif
