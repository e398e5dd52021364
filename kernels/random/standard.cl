// Uniform, normal and exponential numbers of type T. A block gives four floats or two doubles.

#include "random/philox.cl"
#include "special/real_type.cl"

INLINE T NAMED(uniform_in_block)(uint4 words, int place) {
  if (sizeof(T) == 8) return (T)(wide_word(words, place) >> 11) * 0x1p-53f;
  return (T)(word(words, place) >> 8) * 0x1p-24f;
}

// log(u) for u in (0, 1] and not subnormal. For doubles that spares the library's tests and its
// exact division: with u = 2^e m and m near 1, log(m) is 2 atanh((m - 1) / (m + 1)).
INLINE T NAMED(log_of_uniform)(T u) {
#pragma OPENCL FP_CONTRACT ON
#ifdef cl_khr_fp64
  if (sizeof(T) == 8) {
    const long bits = as_long((double)u);
    const int e = ((int)(bits >> 32) - 0x3FE6A09E) >> 20;
    const T m = as_double(bits - ((long)e << 52));
    T r = 1 / (float)(m + 1);
    const T miss = 1 - (m + 1) * r;
    r += r * miss * (1 + miss);
    const T s = (m - 1) * r;
    T series = 0;
    UNROLL for (int k = 9; k > 0; --k) series = series * (s * s) + (T)2 / (2 * k + 1);
    return e * LOG_2 + (2 * s + s * (s * s) * series);
  }
#endif
  return log(u);
}

// The point on the unit circle after `turns`. Whole quarters come off exactly, which makes this
// faster than sincos, and the Taylor series are exact to rounding on what is left.
INLINE void NAMED(on_circle)(T turns, T* cosine, T* sine) {
#pragma OPENCL FP_CONTRACT ON
  const int quarters = convert_int_rte(4 * turns);
  const T angle = (4 * turns - quarters) * (PI(T) / 2);
  T even = 0, odd = 0;
  // Not every compiler would work out the factorials in a loop.
#define ADD_TERMS(power, factorial)                       \
  even = even * -(angle * angle) + (T)1 / (T)(factorial); \
  odd = odd * -(angle * angle) + (T)1 / (T)((factorial) * (power + 1))
  if (sizeof(T) == 8) {
    ADD_TERMS(16, 20922789888000L);
    ADD_TERMS(14, 87178291200L);
    ADD_TERMS(12, 479001600L);
    ADD_TERMS(10, 3628800L);
  }
  ADD_TERMS(8, 40320);
  ADD_TERMS(6, 720);
  ADD_TERMS(4, 24);
  ADD_TERMS(2, 2);
  ADD_TERMS(0, 1);
  odd *= angle;
  *cosine = quarters & 1 ? odd : even;
  *sine = quarters & 1 ? even : odd;
  if ((quarters + 1) & 2) *cosine = -*cosine;
  if (quarters & 2) *sine = -*sine;
}

// Box and Muller's transform of the uniform numbers at an even place and the next.
INLINE T NAMED(normal_in_block)(uint4 words, int place) {
  const T radius = sqrt(-2 * NAMED(log_of_uniform)(1 - NAMED(uniform_in_block)(words, place & 2)));
  T cosine, sine;
  NAMED(on_circle)(NAMED(uniform_in_block)(words, place | 1) - 0.5f, &cosine, &sine);
  return radius * (place & 1 ? sine : cosine);
}

// The three distributions, with their parameters. Stored and fused draws must agree in every bit.

INLINE T NAMED(uniform)(uint4 words, int place, T low, T high) {
#pragma OPENCL FP_CONTRACT OFF
  const T u = NAMED(uniform_in_block)(words, place);
  return u * high + (1 - u) * low;
}

INLINE T NAMED(normal)(uint4 words, int place, T mean, T sd) {
#pragma OPENCL FP_CONTRACT OFF
  return NAMED(normal_in_block)(words, place) * sd + mean;
}

// Every bit is used, so that the tail is long, and no draw is 0.
INLINE T NAMED(exponential)(uint4 words, int place, T start, T scale) {
#pragma OPENCL FP_CONTRACT OFF
  const T u = sizeof(T) == 8 ? (T)(wide_word(words, place) | 1) * 0x1p-64f
                             : (T)(word(words, place) | 1) * 0x1p-32f;
  return start - NAMED(log_of_uniform)(fmin(u, 1 - REAL_EPSILON / 2)) * scale;
}

// The draw at `index` of a call whose numbers start at `first_block`.
#define DRAW_AT(distribution, index, seed, first_block, p, q)                                     \
  distribution(philox(first_block + index / (16 / sizeof(p)), 0, seed), index % (16 / sizeof(p)), \
               p, q)
