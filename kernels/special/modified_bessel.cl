// The modified Bessel functions of real order and argument. Section numbers are the DLMF's.

#include "special/real_type.cl"

typedef struct {
  // K(v, x) exp(x) = exp(exponent) value, and x K(v + 1, x) exp(x) = exp(exponent) next.
  T exponent, value, next;
} NAMED(BesselK);

// The trapezoidal rule for the integral of exp(v t - x cosh t) / 2 (10.32.9), outwards from its
// peak. It converges geometrically, in 25 points for large x and about 400 for the smallest.
OUT_OF_LINE NAMED(BesselK) NAMED(bessel_k_integral)(T v, T x) {
  const T radius = hypot(x, v), wide = radius + v, narrow = x * (x / wide);
  const T step = BY_TYPE(0.9f, 0.62) * rsqrt(radius + BY_TYPE(6, 9));
  T value = 1, next = 1;
  for (int side = -1; side <= 1; side += 2) {
    for (int k = 1; k < MOST_TERMS; ++k) {
      const T s = side * k * step, rise = expm1(s), growth = s < -HALF ? exp(s) : 1 + rise;
      const T term = exp(-HALF * narrow * rise * (rise / growth) - v * (rise - s));
      value += term;
      next += term * growth;
      if (!(term * fmax(growth, (T)1) > REAL_EPSILON / 16)) break;
    }
  }
  const NAMED(BesselK) k = {v * asinh(v / x) - v * (v / (radius + x)), HALF * step * value,
                            HALF * step * next * wide};
  return k;
}

// value exp(exponent), where the second factor alone may overflow or vanish.
T NAMED(times_exp)(T value, T exponent) {
  const T root = exp(exponent / 2);
  return value * root * root;
}

// K(v, x), times exp(x) if `scaled`.
T NAMED(bessel_k)(T order, T x, bool scaled) {
  const T v = fabs(order);
  if (x < 0 || isinf(v)) return NAN;
  if (x == 0 || isinf(x)) return x == 0 ? INFINITY : 0;
  if (x < REAL_EPSILON) {
    // The first terms of 10.27.4.
    const T log_two_over_x = LOG_2 - log(x);
    if (v == 0) return log_two_over_x - EULER_GAMMA;
    const T leading = NAMED(log_factorial)(v) + v * log_two_over_x;
    const T second = v < HALF ? -NAMED(log_rising)(1 - v, v) - v * log_two_over_x : -INFINITY;
    return NAMED(times_exp)(-expm1(second - leading) / (2 * v), leading);
  }
  const NAMED(BesselK) k = NAMED(bessel_k_integral)(v, x);
  return NAMED(times_exp)(k.value, scaled ? k.exponent : k.exponent - x);
}

// I(v + 1, x) / I(v, x), by Perron's continued fraction (Gautschi and Slavik, 1978).
T NAMED(bessel_i_ratio)(T v, T x) {
  T rest = 0;
  for (int k = BY_TYPE(24, 56); k > 0; --k) {
    rest = (v + HALF + k) * (HALF * x / (v + 1 + HALF * k + x - rest));
  }
  return HALF * x / (v + 1 + HALF * x - rest);
}

// I(v, x), times exp(-|x|) if `scaled`.
T NAMED(bessel_i)(T order, T argument, bool scaled) {
  const T v = fabs(order), x = fabs(argument);
  const bool is_whole = v == floor(v);
  if ((argument < 0 && !is_whole) || isinf(v)) return NAN;
  const T sign = argument < 0 && fmod(v, (T)2) != 0 ? -1 : 1;
  if (isinf(x)) return sign * (scaled ? 0 : x);
  T value = v == 0;
  if (x >= REAL_EPSILON) {
    // From the Wronskian 10.28.2.
    const NAMED(BesselK) k = NAMED(bessel_k_integral)(v, x);
    value = NAMED(times_exp)(1 / (k.next + x * k.value * NAMED(bessel_i_ratio)(v, x)),
                             (scaled ? 0 : x) - k.exponent);
  } else if (v > 0) {
    value = exp(v * (log(x) - LOG_2) - NAMED(log_factorial)(v));
  }
  if (order < 0 && !is_whole) {
    value += 2 / PI(T) * sinpi(v) * NAMED(bessel_k)(v, x, false) * (scaled ? exp(-x) : 1);
  }
  return sign * value;
}
