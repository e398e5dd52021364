// The normal distribution.

#include "special/real_type.cl"

// exp(factor x^2) for a power of two, with the rounding error of the square put back.
T NAMED(exp_of_square)(T factor, T x) {
  const T square = x * x;
  const T rough = exp(factor * square);
  return square < 2000 ? rough * (1 + factor * fma(x, x, -square)) : rough;
}

// exp(x^2) erfc(x). Far out, the even part of Laplace's continued fraction.
T NAMED(erfcx)(T x) {
  if (x < 8) return NAMED(exp_of_square)(1, x) * erfc(x);
  const T r = HALF / (x * x);
  T rest = 0;
  UNROLL for (int k = BY_TYPE(3, 7); k > 0; --k) {
    rest = 2 * k * (2 * k - 1) * r * r / (1 + (4 * k + 1) * r - rest);
  }
  return REAL(0.56418958354775628695) / x / (1 + r - rest);
}

// The upper tail over the density.
T NAMED(mills_ratio)(T z) { return REAL(1.2533141373155002512) * NAMED(erfcx)(z * ROOT_HALF); }

T NAMED(ndtr)(T z) {
  const T x = -z * ROOT_HALF;
  // In the tail, erfc magnifies the rounding error of x by 2 x^2.
  const T lost = fma(-z, ROOT_HALF, -x) - z * BY_TYPE(1.2101617e-8f, -4.8336466567264567e-17);
  return HALF * erfc(x) * (x > 1 && x < 30 ? 1 - 2 * x * lost : 1);
}

T NAMED(log_ndtr)(T z) {
  if (z < -12) return log(NAMED(mills_ratio)(-z)) - LOG_ROOT_2_PI - HALF * z * z;
  const T small = NAMED(ndtr)(-fabs(z));
  return z < 0 ? log(small) : log1p(-small);
}

T NAMED(dnorm)(T x, T mean, T sd, bool logged) {
  if (sd < 0) return NAN;
  if (isinf(sd)) return logged ? -INFINITY : 0;
  if (isinf(x) && x == mean) return NAN;
  if (sd == 0) return x == mean ? INFINITY : logged ? -INFINITY : 0;
  const T z = (x - mean) / sd;
  if (logged) return -(LOG_ROOT_2_PI + HALF * z * z + log(sd));
  return REAL(0.39894228040143267794) * NAMED(exp_of_square)(-HALF, z) / sd;
}

T NAMED(dlnorm)(T x, T mean, T sd, bool logged) {
  if (x <= 0 && sd > 0) return logged ? -INFINITY : 0;
  if (sd == 0)
    return isinf(x) && log(x) == mean ? NAN : log(x) == mean ? INFINITY : logged ? -INFINITY : 0;
  const T log_density = NAMED(dnorm)(log(x), mean, sd, true) - log(x);
  return logged ? log_density : exp(log_density);
}

T NAMED(pnorm)(T x, T mean, T sd, bool lower, bool logged) {
  if (sd < 0 || (isinf(x) && x == mean)) return NAN;
  T z = (x - mean) / sd;
  if (!isfinite(z)) z = x < mean ? -INFINITY : INFINITY;
  if (!lower) z = -z;
  return logged ? NAMED(log_ndtr)(z) : NAMED(ndtr)(z);
}
