// Ratios of gamma functions, arranged so that no large terms cancel. The error of Stirling's
// formula and the deviance are those of Loader, "Fast and accurate computation of binomial
// probabilities", 2000.

#include "special/real_type.cl"

// From here on, the terms below give the error of Stirling's formula to rounding.
#define STIRLING_FROM BY_TYPE(4, 10)
#define STIRLING_TERMS                                                                            \
  {                                                                                               \
    (T)1 / 12, (T)-1 / 360, (T)1 / 1260, (T)-1 / 1680, (T)1 / 1188, (T)-691 / 360360, (T)1 / 156, \
        (T)-3617 / 122400                                                                         \
  }

// log(a!) - log(sqrt(2 pi a) (a / e)^a)
OUT_OF_LINE T NAMED(stirling_error)(T a) {
  T z = a, product = 1, power = 1, sum = 0;
  if (a < STIRLING_FROM) {
    const int steps = STIRLING_FROM - (int)a;
    z = a + steps;
    for (int k = 1; k <= steps; ++k) product *= a + k, power *= z;
    sum = (a + HALF) * (a < 1 ? log(z) - log(a) : log(z / a)) + log(power / product) - steps;
  }
  const T terms[8] = STIRLING_TERMS;
  const T r = 1 / z;
  T series = 0;
  UNROLL for (int k = 7; k >= 0; --k) series = series * (r * r) + terms[k];
  return sum + r * series;
}

// k log(k / mean) - gap, where gap is k - mean. The mean may have underflowed.
OUT_OF_LINE T NAMED(deviance)(T k, T mean, T log_mean, T gap) {
  const T v = HALF * gap / (HALF * k + HALF * mean);
  if (fabs(v) < (T)1 / 3) {
    T series = 0;
    UNROLL for (int j = BY_TYPE(7, 16); j > 0; --j) series =
        (series + (T)1 / (2 * j + 1)) * (v * v);
    return v * (gap + 2 * series * k);
  }
  const T ratio = k / mean;
  return k * (mean >= REAL_MIN && isnormal(ratio) ? log(ratio) : log(k) - log_mean) - gap;
}

// log(Gamma(b + a) / Gamma(b)), with a small relative error however small a is.
OUT_OF_LINE T NAMED(log_rising)(T b, T a) {
  T growth = 0;
  for (int k = 0; k < STIRLING_FROM && b < STIRLING_FROM; ++k, b += 1) {
    growth += a / b * (1 + growth);
  }
  // Stirling's errors differ by sums of 1 - ratio^j, which have the factor 1 - ratio.
  const T terms[8] = STIRLING_TERMS;
  const T ratio = b / (a + b);
  T power = 1 / b, geometric = 1, errors = 0;
  UNROLL for (int k = 0; k < 8; ++k) {
    errors += terms[k] * power * geometric;
    power /= b * b;
    geometric = 1 + ratio * (1 + ratio * geometric);
  }
  const T excess = a < b * REAL_EPSILON ? -HALF * a / b : (b - HALF) * log1p(a / b) - a;
  return a * log(a + b) + excess - errors * a / (a + b) - log1p(growth);
}

T NAMED(log_factorial)(T a) {
  if (a < 1) return NAMED(log_rising)(1, a);
  return a == 1 ? 0 : NAMED(stirling_error)(a) + a * (log(a) - 1) + HALF * log(a) + LOG_ROOT_2_PI;
}

// log(a B(a, b)) for positive finite arguments. It is small with a.
T NAMED(log_scaled_beta)(T a, T b) {
  const T p = fmin(a, b), q = fmax(a, b);
  if (p < STIRLING_FROM) {
    return NAMED(log_factorial)(p) - NAMED(log_rising)(q, p) + (a == p ? 0 : log(a) - log(p));
  }
  const T errors =
      NAMED(stirling_error)(p) + NAMED(stirling_error)(q) - NAMED(stirling_error)(p + q);
  return errors + LOG_ROOT_2_PI - HALF * log(q) - (p - HALF) * log1p(q / p) - q * log1p(p / q) +
         log(a);
}

T NAMED(lbeta)(T a, T b) {
  const T p = fmin(a, b), q = fmax(a, b);
  if (p <= 0) return p < 0 ? NAN : INFINITY;
  return isinf(q) ? -INFINITY : NAMED(log_scaled_beta)(p, q) - log(p);
}

// x and y = 1 - x, each to full precision, and logarithms that outlast their underflow.
typedef struct {
  T x, y, log_x, log_y;
} NAMED(Split);

NAMED(Split) NAMED(split_at)(T x) {
  const NAMED(Split) split = {x, 1 - x, log(x), log1p(-x)};
  return split;
}

NAMED(Split) NAMED(mirrored)(NAMED(Split) at) {
  const NAMED(Split) split = {at.y, at.x, at.log_y, at.log_x};
  return split;
}

// The odds x / y may have overflowed or underflowed.
NAMED(Split) NAMED(split_by_odds)(T odds, T log_odds) {
  const T small = !isnormal(odds) ? exp(-fabs(log_odds)) : odds > 1 ? 1 / odds : odds;
  const T log_small = small < REAL_MIN ? -fabs(log_odds) : log(small);
  const T log_large = -log1p(small);
  const NAMED(Split)
      split = {small / (1 + small), 1 / (1 + small), log_small + log_large, log_large};
  return (isnormal(odds) ? odds > 1 : log_odds > 0) ? NAMED(mirrored)(split) : split;
}

// A density by the logarithm of the variable, or of its odds, as
// exp(correction - deviance) sqrt(size / (2 pi)).
typedef struct {
  T correction, deviance, size;
  // Positive below the mean.
  T gap;
} NAMED(Saddle);

T NAMED(log_density)(NAMED(Saddle) saddle) {
  return saddle.correction + HALF * log(saddle.size) - LOG_ROOT_2_PI - saddle.deviance;
}

// x^a exp(-x) / Gamma(a)
NAMED(Saddle) NAMED(gamma_saddle)(T a, T x) {
  const NAMED(Saddle)
      saddle = {-NAMED(stirling_error)(a), NAMED(deviance)(a, x, log(x), a - x), a, a - x};
  return saddle;
}

// a y - b x
T NAMED(beta_gap)(T a, T b, NAMED(Split) at) {
  const T n = a + b;
  const T lost = fmin(a, b) - (n - fmax(a, b));
  return at.x <= at.y ? fma(-n, at.x, a) - lost * at.x : fma(n, at.y, -b) + lost * at.y;
}

// x^a y^b / B(a, b)
NAMED(Saddle) NAMED(beta_saddle)(T a, T b, NAMED(Split) at) {
  const T n = a + b, gap = NAMED(beta_gap)(a, b, at);
  const NAMED(Saddle)
      saddle = {NAMED(stirling_error)(n) - NAMED(stirling_error)(a) - NAMED(stirling_error)(b),
                NAMED(deviance)(a, n * at.x, log(n) + at.log_x, gap) +
                    NAMED(deviance)(b, n * at.y, log(n) + at.log_y, -gap),
                fmin(a, b) * (fmax(a, b) / n), gap};
  return saddle;
}
