// As many uniform numbers as one draw needs. Parameters outside a distribution's domain, and NaN,
// give NaN, and the limits are R's.

#include "random/philox.cl"
#include "special/real_type.cl"

// The rejection methods accept six proposals in ten, or more.
#define MOST_PROPOSALS 100

// A GPU's lanes all pay for the dearest test that any of them makes. So a proposal is first judged
// in floats, by the logarithm of its odds, and in T only if that is within their errors of 0.
#define IS_ACCEPTED(rough, error, exact) \
  (sizeof(T) == 4 || fabs(rough) > (error) ? (rough) >= 0 : (exact) >= 0)

typedef struct {
  ulong block, seed;
  uint turn;
} NAMED(Source);

// Both strictly between 0 and 1.
typedef struct {
  T u, v;
} NAMED(Pair);

INLINE NAMED(Source) NAMED(source)(ulong block, ulong seed) {
  const NAMED(Source) source = {block, seed, 0};
  return source;
}

INLINE uint4 NAMED(next_words)(NAMED(Source) * source) {
  return philox(source->block, ++source->turn, source->seed);
}

INLINE T NAMED(open_uniform)(ulong bits) {
  return fmin((T)(bits | 1) * 0x1p-64f, 1 - REAL_EPSILON / 2);
}

INLINE NAMED(Pair) NAMED(next_pair)(NAMED(Source) * source) {
  const uint4 words = NAMED(next_words)(source);
  const NAMED(Pair)
      pair = {NAMED(open_uniform)(wide_word(words, 0)), NAMED(open_uniform)(wide_word(words, 1))};
  return pair;
}

INLINE T NAMED(only_uniform)(NAMED(Source) source) { return NAMED(next_pair)(&source).u; }

T NAMED(runif)(NAMED(Source) source, T low, T high) {
  if (!isfinite(low) || !isfinite(high) || high < low) return NAN;
  const T u = NAMED(only_uniform)(source);
  return low == high ? low : u * high + (1 - u) * low;
}

T NAMED(rexp)(NAMED(Source) source, T rate) {
  return rate > 0 ? -log(NAMED(only_uniform)(source)) / rate : isinf(rate) ? 0 : NAN;
}

T NAMED(rlogis)(NAMED(Source) source, T location, T scale) {
  const T u = NAMED(only_uniform)(source);
  return isfinite(scale) ? location + scale * log(u / (1 - u)) : NAN;
}

// Best and Fisher, "Efficient simulation of the von Mises distribution", 1979: a wrapped Cauchy
// proposal, here in half angles, which lose nothing when the concentration is large.
T NAMED(rvonmises)(NAMED(Source) source, T kappa) {
  if (isinf(kappa) || isnan(kappa)) return 1 / kappa;
  const T root = hypot(HALF, kappa), excess = HALF + REAL(0.25) / (root + kappa);
  const T spread = sqrt(excess / (excess + 2 * kappa));
  for (int proposal = 0; proposal < MOST_PROPOSALS; ++proposal) {
    const NAMED(Pair) pair = NAMED(next_pair)(&source);
    const T slope = spread * cospi(pair.u) / sinpi(pair.u);
    const T c = excess + 2 * kappa * (slope * slope / (1 + slope * slope));
    if (log(c / pair.v) + 1 - c >= 0) return 2 * atan(slope);
  }
  return 0;
}

// Devroye, "Non-uniform random variate generation", 1986, X.6.1, cut off where int64 ends.
T NAMED(rzipf)(NAMED(Source) source, T exponent) {
  const T s = exponent - 1;
  const T within = -expm1(-62 * LOG_2 * s), first = -expm1(-LOG_2 * s);
  for (int proposal = 0; proposal < MOST_PROPOSALS; ++proposal) {
    const NAMED(Pair) pair = NAMED(next_pair)(&source);
    const T k = floor(exp(-log1p(-within * pair.u) / s));
    if (pair.v * k * -expm1(-s * log1p(1 / k)) <= first) return k;
  }
  return 1;
}
