// The tails of the gamma and beta distributions near the mean of large parameters, where series and
// continued fractions are slow. After Temme, "Special functions", 1996, chapter 11.
//
// With z^2 / 2 the deviance and w the standardised variable, the density of z is the normal one
// times z / w. Both are taken in units of sqrt(size), where w w' = z (1 + linear w + quadratic
// w^2). That gives z / w as a power series, which is integrated term by term.

#include "special/real_type.cl"

#define EXPANSION_TERMS BY_TYPE(8, 16)

bool NAMED(is_near_large_mean)(NAMED(Saddle) saddle) {
  return saddle.size >= 50 && saddle.deviance < REAL(0.08) * saddle.size;
}

OUT_OF_LINE NAMED(Tail) NAMED(expanded_tail)(NAMED(Saddle) saddle, T linear, T quadratic) {
  if (saddle.gap > 0) linear = -linear;
  const T unit = rsqrt(saddle.size), z = sqrt(2 * saddle.deviance);
  // The coefficients of w / z, of its square, and of z / w.
  T w[EXPANSION_TERMS], square[EXPANSION_TERMS], inverse[EXPANSION_TERMS];
  w[0] = square[0] = inverse[0] = 1;
  // The normal distribution's incomplete moments, over its density.
  T earlier = 0, moment = NAMED(mills_ratio)(z), power = unit;
  T sum = moment;
  UNROLL for (int k = 1; k < EXPANSION_TERMS; ++k) {
    square[k] = (linear * w[k - 1] + (k > 1 ? quadratic * square[k - 2] : 0)) * ((T)2 / (k + 2));
    T cross = 0, convolution = 0;
    UNROLL for (int i = 1; i < k; ++i) {
      cross += w[i] * w[k - i];
      convolution += w[i] * inverse[k - i];
    }
    w[k] = HALF * (square[k] - cross);
    inverse[k] = -w[k] - convolution;
    const T next = power + (k - 1) * unit * unit * earlier;
    earlier = moment;
    moment = next;
    power *= z * unit;
    sum += inverse[k] * moment;
  }
  const NAMED(Tail) tail = {saddle.correction + log(sum) - LOG_ROOT_2_PI - saddle.deviance,
                            saddle.gap > 0, 1 / (unit * sum)};
  return tail;
}
