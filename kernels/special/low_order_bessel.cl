// Bessel functions of order 0 and 1. The order is a literal, so the unrolled loops' coefficients
// are constants. Section numbers are the DLMF's.

#include "special/real_type.cl"

// From here on, so many terms of the asymptotic series suffice.
#define FAR_ARGUMENT BY_TYPE(10, 20)
#define FAR_TERMS BY_TYPE(10, 24)
// Each coefficient of those series over the one before (10.17.1).
#define FAR_RATIO(n, k) ((T)(4 * (n) - (2 * (k)-1) * (2 * (k)-1)) / (8 * (k)))

// 10.17.3 and 10.17.4.
INLINE T NAMED(far_bessel)(int n, T x, bool second_kind) {
#pragma OPENCL FP_CONTRACT ON
  const T r = 1 / x;
  T p = 1, q = 1;
  UNROLL for (int k = FAR_TERMS; k > 0; k -= 2) {
    p = 1 - FAR_RATIO(n, k - 1) * FAR_RATIO(n, k) * (r * r) * p;
    q = 1 - FAR_RATIO(n, k) * FAR_RATIO(n, k + 1) * (r * r) * q;
  }
  q *= FAR_RATIO(n, 1) * r;
  T cosine;
  const T sine = sincos(x, &cosine);
  const T c = n ? sine - cosine : sine + cosine, s = n ? -sine - cosine : sine - cosine;
  return (second_kind ? p * s + q * c : p * c - q * s) * rsqrt(x) * REAL(0.56418958354775628695);
}

// Miller's backward recurrence for f(k) = J(k) k! / (x / 2)^k, which cannot overflow. It is scaled
// by 10.12.4, and gives Y by Neumann's expansion 10.23.16 and its derivative.
INLINE T NAMED(near_bessel)(int n, T x, bool second_kind) {
#pragma OPENCL FP_CONTRACT ON
  const T y = x * x / 4;
  T even = 1, odd = 0, total = 0, for_y0 = 0, for_y1 = 0;
  UNROLL for (int m = BY_TYPE(12, 27); m > 0; --m) {
    const T weight = (T)(m % 2 ? -1 : 1) / m;
    const T below = y * ((T)1 / ((2 * m - 1) * 2 * m)), above = y * ((T)1 / (2 * m * (2 * m + 1)));
    total = (total + even) * below;
    for_y0 = (for_y0 + weight * even) * below;
    odd = even - above * odd;
    for_y1 = for_y1 * above + (m == 1 ? -1 : weight * (2 * m - 1) / (m - 1)) * odd;
    even = odd - below * even;
  }
  const T scale = 1 / (even + 2 * total), own = n ? x / 2 * odd : even;
  if (!second_kind) return own * scale;
  const T rest = n ? x / 2 * for_y1 - even / x : -2 * for_y0;
  return 2 / PI(T) * ((log(x) - LOG_2 + EULER_GAMMA) * own + rest) * scale;
}

INLINE T NAMED(low_order_j)(int n, T argument) {
  const T x = fabs(argument);
  const T value =
      x < FAR_ARGUMENT ? NAMED(near_bessel)(n, x, false) : NAMED(far_bessel)(n, x, false);
  return n && argument < 0 ? -value : value;
}

INLINE T NAMED(low_order_y)(int n, T x) {
  if (x <= 0) return x == 0 ? -INFINITY : NAN;
  return x < FAR_ARGUMENT ? NAMED(near_bessel)(n, x, true) : NAMED(far_bessel)(n, x, true);
}

// By 10.25.2 or 10.40.1, and times exp(-|x|) if `scaled`.
INLINE T NAMED(low_order_i)(int n, T argument, bool scaled) {
#pragma OPENCL FP_CONTRACT ON
  const T x = fabs(argument);
  T sum = 1;
  if (x < FAR_ARGUMENT) {
    UNROLL for (int k = BY_TYPE(17, 35); k > 0; --k) sum =
        1 + (T)1 / (4 * k * (k + n)) * (x * x) * sum;
    sum *= (n ? x / 2 : 1) * (scaled ? exp(-x) : 1);
  } else {
    const T r = 1 / x, root = scaled ? 1 : exp(x / 2);
    UNROLL for (int k = FAR_TERMS; k > 0; --k) sum = 1 - FAR_RATIO(n, k) * r * sum;
    sum = isinf(root) ? root : sum * REAL(0.39894228040143267794) * rsqrt(x) * root * root;
  }
  return n ? copysign(sum, argument) : sum;
}

// Times exp(x) if `scaled`. Up to 2 by 10.31.1. Beyond, by the trapezoidal rule for 10.32.9 in
// s^2 = x (cosh t - 1), whose weights are exp(-s^2).
INLINE T NAMED(low_order_k)(int n, T x, bool scaled) {
#pragma OPENCL FP_CONTRACT ON
  if (x <= 0 || isinf(x)) return x == 0 ? INFINITY : x > 0 ? 0 : NAN;
  T sum = 0;
  if (x <= 2) {
    const T logarithm = log(x) - LOG_2 + EULER_GAMMA;
    T term = 1, harmonic = 0;
    UNROLL for (int k = 1; k < BY_TYPE(8, 14); ++k) {
      sum += term * (logarithm - (harmonic + HALF * n / k));
      term *= (T)1 / (4 * k * (k + n)) * (x * x);
      harmonic += (T)1 / k;
    }
    return (n ? 1 / x + x / 2 * sum : -sum) * (scaled ? exp(x) : 1);
  }
  const T step = BY_TYPE(0.5f, 0.3), r = 1 / x;
  // exp(-step^2), and the ratio of one weight to the one before.
  const T decay = BY_TYPE(0.7788007831f, 0.91393118527122818675);
  T weight = 1, ratio = decay;
  UNROLL for (int k = 0; k < BY_TYPE(9, 22); ++k) {
    const T excess = (k * step) * (k * step) * r;
    sum += (k ? 2 : 1) * weight * (n ? 1 + excess : 1) * rsqrt(2 + excess);
    weight *= ratio;
    ratio *= decay * decay;
  }
  return step * sum * rsqrt(x) * (scaled ? 1 : exp(-x));
}
