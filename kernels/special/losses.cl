// Entropies, losses and power transforms.

#include "special/real_type.cl"

T NAMED(rel_entr)(T x, T y) {
  if (x <= 0 || y <= 0) return x == 0 && y >= 0 ? 0 : INFINITY;
  const T ratio = x / y;
  if (ratio > HALF && ratio < 2) return x * log1p((x - y) / y);
  return x * (isnormal(ratio) ? log(ratio) : log(x) - log(y));
}

T NAMED(kl_div)(T x, T y) {
  return x > 0 && y > 0 ? NAMED(rel_entr)(x, y) - (x - y) : x == 0 && y >= 0 ? y : INFINITY;
}

T NAMED(huber)(T delta, T r) {
  return delta < 0 ? INFINITY : fabs(r) <= delta ? HALF * r * r : delta * (fabs(r) - HALF * delta);
}

T NAMED(pseudo_huber)(T delta, T r) {
  if (delta <= 0 || r == 0) return delta < 0 ? INFINITY : 0;
  return isinf(r) ? INFINITY : r * (r / (1 + hypot((T)1, r / delta)));
}

T NAMED(box_cox)(T log_x, T power) {
  const T exponent = power * log_x;
  if (power == 0 || fabs(exponent) < REAL_EPSILON) return log_x;
  return exponent > 80 ? copysign(exp(exponent - log(fabs(power))), power)
                       : expm1(exponent) / power;
}

// The logarithm of what gives y.
T NAMED(undone_box_cox)(T y, T power) {
  const T product = power * y;
  if (power == 0 || fabs(product) < REAL_EPSILON) return y;
  return (product > REAL_MAX ? log(fabs(power)) + log(fabs(y)) : log1p(product)) / power;
}
