// The beta, t and binomial distribution functions. The series and the fraction are (7) and (40) of
// DiDonato and Morris, "Significant digit computation of the incomplete beta function ratios",
// 1992.

#include "special/real_type.cl"

// For a < 1 the lower tail can be close to 1, so its logarithm needs a small relative error.
NAMED(Tail) NAMED(small_shape_beta_tail)(T a, T b, NAMED(Split) at) {
  T term = 1, sum = 0;
  for (int n = 1; n < MOST_TERMS && fabs(term) > REAL_EPSILON * fabs(sum); ++n) {
    term *= (n - b) * at.x / n;
    sum += term / (a + n);
  }
  const NAMED(Tail) tail = {a * at.log_x - NAMED(log_scaled_beta)(a, b) + log1p(a * sum), true,
                            a * exp(b * at.log_y) / (1 + a * sum)};
  return tail;
}

// The density over the lower tail, by Steed's method. Written in the gap, it cancels nothing when x
// is close to 1.
T NAMED(beta_fraction)(T a, T b, NAMED(Split) at, T gap) {
  T sum = a / (a + 1) * (gap + 1), d = 1, term = -1;
  for (int n = 1; n < MOST_TERMS; ++n) {
    const T r = 1 / (a + (2 * n - 1));
    const T common = (b - n) * at.x * r * n;
    const T part = (a + (n - 1)) * r * common * ((a + b + (n - 1)) * at.x * d);
    d = 1 / (n + common + (a + n) / (a + (2 * n + 1)) * (gap + 1 + n * (1 + at.y)) +
             (n > 1 ? part : 0));
    term *= -part * d;
    sum += term;
    if (!(fabs(term) > REAL_EPSILON / 8 * sum)) break;
  }
  return sum;
}

// For positive finite a and b, and x strictly between 0 and 1.
OUT_OF_LINE NAMED(Tail) NAMED(beta_tail)(T first, T second, NAMED(Split) point) {
  const bool mirror = NAMED(beta_gap)(first, second, point) < point.x - point.y;
  const T a = mirror ? second : first, b = mirror ? first : second;
  const NAMED(Split) at = mirror ? NAMED(mirrored)(point) : point;
  NAMED(Tail) tail;
  if (a < 1) {
    tail = NAMED(small_shape_beta_tail)(a, b, at);
  } else {
    const NAMED(Saddle) saddle = NAMED(beta_saddle)(a, b, at);
    if (NAMED(is_near_large_mean)(saddle)) {
      tail = NAMED(expanded_tail)(saddle, (b - a) / (a + b), -saddle.size / (a + b));
    } else {
      tail.slope = NAMED(beta_fraction)(a, b, at, saddle.gap);
      tail.log_p = NAMED(log_density)(saddle) - log(tail.slope);
      tail.lower = true;
    }
  }
  tail.log_p = fmin(tail.log_p, (T)0);
  tail.lower = tail.lower != mirror;
  return tail;
}

T NAMED(pbeta)(T x, T a, T b, bool lower, bool logged) {
  if (a < 0 || b < 0) return NAN;
  if (x <= 0 || x >= 1) return NAMED(certainty)((x > 0) == lower, logged);
  if (a == 0 && b == 0) return logged ? -LOG_2 : HALF;
  if (a == 0 || b == 0 || isinf(a) || isinf(b)) {
    return NAMED(certainty)((a == b ? x >= HALF : a < b) == lower, logged);
  }
  return NAMED(probability)(NAMED(beta_tail)(a, b, NAMED(split_at)(x)), lower, logged);
}

T NAMED(pt)(T x, T df, bool lower, bool logged) {
  if (df <= 0) return NAN;
  if (x == 0 || isinf(x) || isinf(df) || df * REAL_EPSILON > 1 + x * x * x * x) {
    return NAMED(pnorm)(x, 0, 1, lower, logged);
  }
  const NAMED(Split) at = NAMED(split_by_odds)(x / df * x, 2 * log(fabs(x)) - log(df));
  const T log_both_sides = NAMED(log_of_tail)(NAMED(beta_tail)(HALF, df / 2, at), false);
  const NAMED(Tail) tail = {log_both_sides - LOG_2, x < 0, 0};
  return NAMED(probability)(tail, lower, logged);
}

T NAMED(pbinom)(T x, T size, T p, bool lower, bool logged) {
  if (p < 0 || p > 1 || size < 0 || isinf(size) || !IS_WHOLE(size)) return NAN;
  const T k = floor(x + REAL(1e-7)), n = rint(size);
  if (x < 0 || k >= n) return NAMED(certainty)((x >= 0) == lower, logged);
  return NAMED(pbeta)(p, k + 1, n - k, !lower, logged);
}
