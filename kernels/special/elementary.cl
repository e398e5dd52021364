// The uniform and exponential distributions.

#include "special/real_type.cl"

T NAMED(dunif)(T x, T low, T high, bool logged) {
  if (high <= low) return NAN;
  if (x < low || x > high) return NAMED(certainty)(false, logged);
  return logged ? -log(high - low) : 1 / (high - low);
}

T NAMED(punif)(T x, T low, T high, bool lower, bool logged) {
  if (high < low || isinf(low) || isinf(high)) return NAN;
  if (x >= high || x <= low) return NAMED(certainty)((x >= high) == lower, logged);
  const T p = (lower ? x - low : high - x) / (high - low);
  return logged ? log(p) : p;
}

T NAMED(qunif)(T p, T low, T high, bool lower, bool logged) {
  if (high < low || (logged ? p > 0 : p < 0 || p > 1)) return NAN;
  const T below = logged ? (lower ? exp(p) : -expm1(p)) : lower ? p : 1 - p;
  return low == high ? low : low + below * (high - low);
}

T NAMED(dexp)(T x, T rate, bool logged) {
  const T scale = 1 / rate;
  if (scale <= 0) return NAN;
  if (x < 0) return NAMED(certainty)(false, logged);
  return logged ? -x / scale - log(scale) : exp(-x / scale) / scale;
}

T NAMED(pexp)(T x, T rate, bool lower, bool logged) {
  const T scale = 1 / rate;
  if (scale < 0) return NAN;
  const NAMED(Tail) tail = {x > 0 ? -x / scale : 0, false, 0};
  return NAMED(probability)(tail, lower, logged);
}

T NAMED(qexp)(T p, T rate, bool lower, bool logged) {
  if (1 / rate < 0 || (logged ? p > 0 : p < 0 || p > 1)) return NAN;
  const T log_above = !lower   ? (logged ? p : log(p))
                      : logged ? NAMED(log_complement)(p)
                               : log1p(-p);
  return log_above == 0 ? 0 : -log_above / rate;
}
