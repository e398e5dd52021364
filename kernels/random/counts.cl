// Draws of counts: by inversion for means below 10, and otherwise by the transformed rejection of
// Hoermann, "The transformed rejection method for generating Poisson random variables" and "The
// generation of binomial random variates", both 1993.

#include "special/real_type.cl"

// Inversion stops where what is left of the distribution is lost in rounding.
#define GOES_ON(u, term, k, mean) ((u) > (term) && ((k) < (mean) || (term) > REAL_EPSILON / 16))

// The logarithm of a Poisson probability, in floats. `gap` is k - mean.
INLINE float NAMED(rough_log_dpois)(float k, float mean, float gap) {
  if (k < 2) return k * log(mean) - mean;
  const float v = gap / (k + mean), w = v * v, r = 1 / k;
  const float deviance =
      w < 0.04f ? v * (gap + k * w * (2.0f / 3 + w * (2.0f / 5 + w * (2.0f / 7 + w * (2.0f / 9)))))
                : k * log(k / mean) - gap;
  const float stirling_error =
      r * (1.0f / 12 - r * r * (1.0f / 360 - r * r * (1.0f / 1260 - r * r * (1.0f / 1680))));
  return -deviance - stirling_error - 0.5f * log(k) - 0.9189385f;
}

// That of a binomial one, but for a term in n alone.
INLINE float NAMED(rough_log_dbinom)(T k, T n, T mean) {
  return NAMED(rough_log_dpois)(k, mean, k - mean) +
         NAMED(rough_log_dpois)(n - k, n - mean, mean - k);
}

#define ROUGH_ERROR 2e-4f

OUT_OF_LINE T NAMED(poisson_log_odds)(T k, T mean, T bar) {
  return NAMED(log_dpois)(k, mean) - log(bar);
}

OUT_OF_LINE T NAMED(binomial_log_odds)(T k, T mode, T n, T p, T bar) {
  return NAMED(log_dbinom)(k, n, p) - NAMED(log_dbinom)(mode, n, p) - log(bar);
}

T NAMED(rpois)(NAMED(Source) source, T mean) {
  if (!(mean >= 0) || isinf(mean)) return NAN;
  if (mean < 10) {
    T k = 0, u = NAMED(only_uniform)(source);
    for (T term = exp(-mean); k < MOST_TERMS && GOES_ON(u, term, k, mean); term *= mean / ++k)
      u -= term;
    return k;
  }
  const T b = REAL(0.931) + REAL(2.53) * sqrt(mean), a = REAL(0.02483) * b - REAL(0.059);
  const T whole = floor(mean), height = REAL(1.1239) + REAL(1.1328) / (b - REAL(3.4));
  for (int proposal = 0; proposal < MOST_PROPOSALS; ++proposal) {
    const NAMED(Pair) pair = NAMED(next_pair)(&source);
    const T r = 1 / fmin(pair.u, 1 - pair.u), slope = a * r * r + b;
    const T k = whole + floor((2 * a * r + b) * (pair.u - HALF) + (mean - whole) + REAL(0.43));
    if (k < 0) continue;
    const float rough =
        NAMED(rough_log_dpois)(k, mean, k - mean) - log((float)(pair.v * height) / (float)slope);
    if (IS_ACCEPTED(rough, ROUGH_ERROR, NAMED(poisson_log_odds)(k, mean, pair.v * height / slope)))
      return k;
  }
  return whole;
}

// For p up to 1/2.
T NAMED(binomial_draw)(NAMED(Source) source, T n, T p) {
  const T mean = n * p;
  if (mean < 10) {
    const T odds = p / (1 - p);
    T k = 0, u = NAMED(only_uniform)(source);
    for (T term = exp(n * log1p(-p)); k < fmin(n, (T)MOST_TERMS) && GOES_ON(u, term, k, mean);
         ++k) {
      u -= term;
      term *= (n - k) * odds / (k + 1);
    }
    return k;
  }
  const T sd = sqrt(mean * (1 - p)), whole = floor(mean), mode = floor(mean + p);
  const T b = REAL(1.15) + REAL(2.53) * sd, a = REAL(0.0248) * b + REAL(0.01) * p - REAL(0.0873);
  const T height = (REAL(2.83) + REAL(5.1) / b) * sd;
  const float peak = NAMED(rough_log_dbinom)(mode, n, mean);
  for (int proposal = 0; proposal < MOST_PROPOSALS; ++proposal) {
    const NAMED(Pair) pair = NAMED(next_pair)(&source);
    const T r = 1 / fmin(pair.u, 1 - pair.u), slope = a * r * r + b;
    const T k = whole + floor((2 * a * r + b) * (pair.u - HALF) + (mean - whole) + HALF);
    if (k < 0 || k > n) continue;
    const float rough =
        NAMED(rough_log_dbinom)(k, n, mean) - peak - log((float)(pair.v * height) / (float)slope);
    if (IS_ACCEPTED(rough, ROUGH_ERROR,
                    NAMED(binomial_log_odds)(k, mode, n, p, pair.v * height / slope)))
      return k;
  }
  return whole;
}

T NAMED(rbinom)(NAMED(Source) source, T n, T p) {
  if (!(n >= 0 && p >= 0 && p <= 1) || isinf(n) || n != floor(n)) return NAN;
  if (n == 1) return NAMED(only_uniform)(source) < p;
  const T rarer = NAMED(binomial_draw)(source, n, fmin(p, 1 - p));
  return p > HALF ? n - rarer : rarer;
}

// Stadlober, "The ratio of uniforms approach for generating discrete random variates", 1990.
T NAMED(rhyper)(NAMED(Source) source, T good, T bad, T taken) {
  if (!(good >= 0 && bad >= 0 && taken >= 0 && taken <= good + bad)) return NAN;
  if (fmax((T)0, taken - bad) == fmin(taken, good)) return fmin(taken, good);
  const T all = good + bad, p = taken / all, mode = floor((taken + 1) * (good + 1) / (all + 2));
  const T variance = p * good * (bad / all) * ((all - taken) / (all - 1));
  const T width = REAL(1.7155277699214135) * sqrt(variance + HALF) + REAL(0.8989161620588988);
  const T peak = NAMED(log_dbinom)(mode, good, p) + NAMED(log_dbinom)(taken - mode, bad, p);
  // Near a point mass it accepts one proposal in five.
  for (int proposal = 0; proposal < 3 * MOST_PROPOSALS; ++proposal) {
    const NAMED(Pair) pair = NAMED(next_pair)(&source);
    const T k = floor(p * good + HALF + width * (pair.v - HALF) / pair.u);
    if (2 * log(pair.u) <=
        NAMED(log_dbinom)(k, good, p) + NAMED(log_dbinom)(taken - k, bad, p) - peak)
      return k;
  }
  return mode;
}
