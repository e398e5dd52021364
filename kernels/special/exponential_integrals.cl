// E1 and Ei. Section numbers are the DLMF's.

#include "special/real_type.cl"

// Ei(x) by its power series (6.6.1), which for a negative x is -E1(-x).
T NAMED(expi_series)(T x) {
  T term = 1, sum = 0;
  for (int n = 1; n < MOST_TERMS && fabs(term) > REAL_EPSILON * fabs(sum); ++n) {
    term *= x / n;
    sum += term / n;
  }
  return EULER_GAMMA + log(fabs(x)) + sum;
}

T NAMED(expi)(T x) {
  if (x > -1 && x < BY_TYPE(20, 42)) return NAMED(expi_series)(x);
  if (isinf(x)) return x > 0 ? x : (T)-0.0f;
  T rest = 0;
  if (x < 0) {
    // The even part of the continued fraction 6.9.1, from its far end.
    for (int n = 8 + (int)(BY_TYPE(24, 100) / -x); n > 0; --n)
      rest = n * n / (2 * n + 1 - x - rest);
    return -exp(x) / (1 - x - rest);
  }
  // The asymptotic series 6.12.2.
  for (int n = BY_TYPE(20, 42); n > 0; --n) rest = n / x * (1 + rest);
  const T root = exp(x / 2);
  return root / x * (1 + rest) * root;
}
