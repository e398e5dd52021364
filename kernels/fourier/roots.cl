// Complex arithmetic in T, whose parts are REAL.

INLINE T times(T a, T b) { return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// exp(pi i numerator / denominator). Whole half turns are taken out exactly.
T half_turns(long numerator, long denominator) {
  const long whole = (2 * numerator + denominator) / (2 * denominator);
  const REAL rest = (REAL)(numerator - whole * denominator) / (REAL)denominator;
  const T root = (T)(cospi(rest), sinpi(rest));
  return whole & 1 ? -root : root;
}
