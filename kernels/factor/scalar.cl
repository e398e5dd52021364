// Arithmetic in T, which is real or COMPLEX, so that one source serves both. REAL is the type of
// its parts. Sums, differences and products with a REAL are written as usual.

#define ZERO ((T)(0))

#if COMPLEX

#define from_real(r) ((T)((REAL)(r), (REAL)0))
#define real_of(a) ((a).x)
#define imaginary_of(a) ((a).y)

INLINE T conjugate(T a) { return (T)(a.x, -a.y); }
INLINE T times(T a, T b) { return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE T less_product(T c, T a, T b) {
  return (T)(c.x - a.x * b.x + a.y * b.y, c.y - a.x * b.y - a.y * b.x);
}
INLINE REAL modulus_squared(T a) { return a.x * a.x + a.y * a.y; }
// What LAPACK pivots by.
INLINE REAL pivot_size(T a) { return fabs(a.x) + fabs(a.y); }

// Smith's method, which does not overflow on the way.
INLINE T quotient(T a, T b) {
  const bool is_wide = fabs(b.x) >= fabs(b.y);
  const REAL ratio = is_wide ? b.y / b.x : b.x / b.y;
  return is_wide ? (T)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio)
                 : (T)(a.x * ratio + a.y, a.y * ratio - a.x) / (b.x * ratio + b.y);
}

#else

#define from_real(r) ((T)(r))
#define real_of(a) (a)
#define imaginary_of(a) ((REAL)0)

INLINE T conjugate(T a) { return a; }
INLINE T times(T a, T b) { return a * b; }
INLINE T less_product(T c, T a, T b) { return c - a * b; }
INLINE REAL modulus_squared(T a) { return a * a; }
INLINE REAL pivot_size(T a) { return fabs(a); }
INLINE T quotient(T a, T b) { return a / b; }

#endif

#define ONE from_real(1)

// a / b, given a finite 1 / b. One correction makes it as exact as a division, with no branch and
// in a fraction of the time.
INLINE T quick_quotient(T a, T b, T reciprocal) {
  const T first = times(a, reciprocal);
  const T corrected = first + times(less_product(a, first, b), reciprocal);
  return isfinite(pivot_size(corrected)) ? corrected : first;
}
