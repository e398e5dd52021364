// The gamma, chi-squared and Poisson distribution functions. Section numbers are the DLMF's.

#include "special/real_type.cl"

// For a < 1 the lower tail can be close to 1, so its logarithm needs a small relative error
// (8.7.1).
NAMED(Tail) NAMED(small_shape_gamma_tail)(T a, T x) {
  T term = 1, sum = 0;
  for (int n = 1; n < MOST_TERMS && fabs(term) > REAL_EPSILON * fabs(sum); ++n) {
    term *= -x / n;
    sum += term / (a + n);
  }
  const NAMED(Tail) tail = {a * log(x) - NAMED(log_factorial)(a) + log1p(a * sum), true,
                            a * exp(-x) / (1 + a * sum)};
  return tail;
}

// The density over the lower tail (8.7.1).
T NAMED(gamma_series)(T a, T x) {
  T term = 1, sum = 1;
  for (int n = 1; n < MOST_TERMS && term > REAL_EPSILON / 4 * sum; ++n) {
    term *= x / (a + n);
    sum += term;
  }
  return a / sum;
}

// The density over the upper tail: the even part of Legendre's fraction (8.9.2), by Steed's method.
T NAMED(gamma_fraction)(T a, T x) {
  T sum = x - a + 1, d = 1 / (x - a + 3), term = (a - 1) * d;
  for (int n = 2; n < MOST_TERMS && fabs(term) > REAL_EPSILON / 8 * sum; ++n) {
    sum += term;
    const T part = n * ((a - n) * d);
    d = 1 / (x - a + (2 * n + 1) + part);
    term *= -part * d;
  }
  return sum;
}

// For positive finite a and x.
OUT_OF_LINE NAMED(Tail) NAMED(gamma_tail)(T a, T x) {
  if (a == HALF) {
    // One degree of freedom, as in most tests of association.
    const T root = sqrt(x), scaled = x < REAL(0.25) ? erf(root) * exp(x) : NAMED(erfcx)(root);
    const NAMED(Tail) tail = {log(scaled) - x, x < REAL(0.25), root * rsqrt(PI(T)) / scaled};
    return tail;
  }
  if (a < 1 && x < REAL(1.5)) return NAMED(small_shape_gamma_tail)(a, x);
  const NAMED(Saddle) saddle = NAMED(gamma_saddle)(a, x);
  if (NAMED(is_near_large_mean)(saddle)) return NAMED(expanded_tail)(saddle, 1, 0);
  const bool lower = a >= 1 && x - a < 1;
  const T slope = lower ? NAMED(gamma_series)(a, x) : NAMED(gamma_fraction)(a, x);
  const NAMED(Tail) tail = {NAMED(log_density)(saddle) - log(slope), lower, slope};
  return tail;
}

T NAMED(pgamma)(T x, T shape, T scale, bool lower, bool logged) {
  const T z = x / scale;
  if (shape < 0 || scale <= 0 || isnan(z)) return NAN;
  if (z <= 0) return NAMED(certainty)(!lower, logged);
  if (shape == 0 || isinf(z)) return NAMED(certainty)(lower, logged);
  if (isinf(shape)) return NAMED(certainty)(!lower, logged);
  return NAMED(probability)(NAMED(gamma_tail)(shape, z), lower, logged);
}

T NAMED(pchisq)(T x, T df, bool lower, bool logged) {
  return NAMED(pgamma)(x, df / 2, 2, lower, logged);
}

T NAMED(ppois)(T x, T mean, bool lower, bool logged) {
  if (mean < 0) return NAN;
  if (x < 0 || isinf(x)) return NAMED(certainty)((x > 0) == lower, logged);
  return NAMED(pgamma)(mean, floor(x + REAL(1e-7)) + 1, 1, !lower, logged);
}
