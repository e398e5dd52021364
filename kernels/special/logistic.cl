// The logistic distribution.

#include "special/real_type.cl"

T NAMED(expit)(T x) {
  const T small = exp(-fabs(x));
  return (x < 0 ? small : 1) / (1 + small);
}

T NAMED(log_expit)(T x) { return fmin(x, (T)0) - log1p(exp(-fabs(x))); }

T NAMED(logit)(T p) {
  return fabs(p - HALF) < REAL(0.25) ? 2 * atanh(2 * p - 1) : log(p / (1 - p));
}

T NAMED(dlogis)(T x, T location, T scale, bool logged) {
  if (scale <= 0) return NAN;
  const T z = fabs((x - location) / scale);
  const T small = exp(-z);
  return logged ? -z - log(scale) - 2 * log1p(small) : small / (scale * (1 + small) * (1 + small));
}

T NAMED(plogis)(T x, T location, T scale, bool lower, bool logged) {
  const T z = (lower ? x - location : location - x) / scale;
  if (scale <= 0 || isnan(z)) return NAN;
  return logged ? NAMED(log_expit)(z) : NAMED(expit)(z);
}

T NAMED(qlogis)(T p, T location, T scale, bool lower, bool logged) {
  const T z = (lower ? 1 : -1) * (logged ? p - NAMED(log_complement)(p) : NAMED(logit)(p));
  if (!isfinite(z)) return z;
  return scale < 0 ? NAN : location + scale * z;
}
