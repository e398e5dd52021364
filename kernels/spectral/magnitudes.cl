// The sizes of real or complex numbers, with no square that could leave the range.

#include "factor/stacks.cl"
#include "spectral/exponents.shared.cl"

#if COMPLEX
INLINE REAL modulus_of(T a) { return hypot(a.x, a.y); }
// Of the larger part. It is infinite for NaN too.
INLINE REAL magnitude(T a) {
  return isfinite(a.x) && isfinite(a.y) ? fmax(fabs(a.x), fabs(a.y)) : INFINITY;
}
#else
INLINE REAL modulus_of(T a) { return fabs(a); }
INLINE REAL magnitude(T a) { return isfinite(a) ? fabs(a) : INFINITY; }
#endif

INLINE int exponent_of(REAL size) {
  return size == 0 ? kAllZero : isinf(size) ? kNotFinite : ilogb(size);
}
