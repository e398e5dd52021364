// Draws from the gamma distribution and those made of it.

#include "special/real_type.cl"

// A gamma variate as factor exp(exponent), since those of tiny shapes underflow.
typedef struct {
  T factor, exponent;
} NAMED(Gamma);

INLINE T NAMED(gamma_value)(NAMED(Gamma) draw) {
  if (draw.exponent == 0) return draw.factor;
  return draw.factor * exp(draw.exponent);
}

// The first half of Box and Muller's transform, from three of the words.
INLINE T NAMED(one_normal)(uint4 words) {
  T cosine, sine;
  NAMED(on_circle)((T)(int)words.z * 0x1p-32f + 0x1p-33f, &cosine, &sine);
  return sqrt(-2 * NAMED(log_of_uniform)(NAMED(open_uniform)(wide_word(words, 0)))) * cosine;
}

// Three times what is left of log1p(t) after three terms, for floats or for T.
#define LOG1P_REST(type, t, small)               \
  (fabs(t) > (small)                             \
       ? 3 * log1p(t) - t * (3 - t * (1.5f - t)) \
       : t * t * (t * t) * (210 - t * (168 - t * (140 - t * (120 - t * 105)))) * ((type)-1 / 280))

// Marsaglia and Tsang, "A simple method for generating gamma variables", 2000.
INLINE NAMED(Gamma) NAMED(gamma_draw)(NAMED(Source) * source, T shape) {
#pragma OPENCL FP_CONTRACT ON
  NAMED(Gamma) draw = {shape, 0};
  if (shape < 1) draw.exponent = log(NAMED(next_pair)(source).u) / shape;
  const T d = shape + (shape < 1 ? (T)2 / 3 : (T)-1 / 3), c = rsqrt(d) * ((T)1 / 3);
  for (int proposal = 0; proposal < MOST_PROPOSALS; ++proposal) {
    const uint4 words = NAMED(next_words)(source);
    const T t = c * NAMED(one_normal)(words);
    if (t <= -1) continue;
    draw.factor = d * ((1 + t) * (1 + t) * (1 + t));
    const float rough_t = t;
    const float rough =
        (float)d * LOG1P_REST(float, rough_t, 0.1f) - log((words.w + 0.5f) * 0x1p-32f);
    if (IS_ACCEPTED(rough, 1e-3f, d * LOG1P_REST(T, t, 0.005f) - log((words.w + HALF) * 0x1p-32f)))
      break;
  }
  return draw;
}

T NAMED(rgamma)(NAMED(Source) source, T shape, T scale) {
  if (isnan(shape) || isnan(scale)) return NAN;
  if (shape <= 0 || scale <= 0) return shape == 0 || scale == 0 ? 0 : NAN;
  if (isinf(shape) || isinf(scale)) return INFINITY;
  return scale * NAMED(gamma_value)(NAMED(gamma_draw)(&source, shape));
}

T NAMED(rlog_gamma)(NAMED(Source) source, T shape) {
  if (!(shape > 0)) return log(shape);
  const NAMED(Gamma) draw = NAMED(gamma_draw)(&source, shape);
  return log(draw.factor) + draw.exponent;
}

T NAMED(rchisq)(NAMED(Source) source, T df) {
  return isinf(df) ? NAN : NAMED(rgamma)(source, df / 2, 2);
}

T NAMED(rt)(NAMED(Source) source, T df) {
  if (!(df > 0)) return NAN;
  const T z = NAMED(one_normal)(NAMED(next_words)(&source));
  if (isinf(df)) return z;
  const NAMED(Gamma) draw = NAMED(gamma_draw)(&source, df / 2);
  return z * sqrt(df / 2 / draw.factor) * (df < 2 ? exp(-draw.exponent / 2) : 1);
}

// One gamma variate over another. An infinite shape stands for the constant 1.
NAMED(Gamma) NAMED(gamma_ratio)(NAMED(Source) source, T above, T below) {
  NAMED(Gamma) ratio = {1, 0};
  for (int side = 0; side < 2; ++side) {
    const T shape = side ? above : below;
    const NAMED(Gamma) one = {1, 0};
    const NAMED(Gamma) draw = isinf(shape) ? one : NAMED(gamma_draw)(&source, shape);
    ratio.factor = side ? draw.factor / ratio.factor : draw.factor;
    ratio.exponent = draw.exponent - ratio.exponent;
  }
  return ratio;
}

T NAMED(rf)(NAMED(Source) source, T df1, T df2) {
  if (!(df1 > 0 && df2 > 0)) return NAN;
  const NAMED(Gamma) ratio = NAMED(gamma_ratio)(source, df1 / 2, df2 / 2);
  return NAMED(gamma_value)(ratio) * (isinf(df2) ? 2 : df2) / (isinf(df1) ? 2 : df1);
}

T NAMED(rbeta)(NAMED(Source) source, T a, T b) {
  if (!(a >= 0 && b >= 0)) return NAN;
  if (a == 0 || b == 0 || isinf(a) || isinf(b))
    return a != b ? a > b : a == 0 ? NAMED(only_uniform)(source) < HALF : HALF;
  const NAMED(Gamma) odds_against = NAMED(gamma_ratio)(source, b, a);
  // Both exponents overflowed: the shapes are so small that the draw is 0 or 1.
  if (isnan(odds_against.exponent)) return NAMED(next_pair)(&source).v * (a + b) < a;
  return 1 / (1 + NAMED(gamma_value)(odds_against));
}
