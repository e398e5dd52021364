// Correctly rounded DIVIDE and SQUARE_ROOT. OpenCL promises that for doubles, but for floats only
// under an option that some drivers lack. There, fma finds each result's exact residual.

#ifndef ROUGH_FLOAT_DIVISION

#define DIVIDE(type, a, b) ((a) / (b))
#define SQUARE_ROOT(type, a) sqrt(a)

#else

#define DIVIDE(type, a, b) PASTE(rounded_quotient_, type)(a, b)
#define SQUARE_ROOT(type, a) PASTE(rounded_root_, type)(a)
#define rounded_quotient_double(a, b) ((a) / (b))
#define rounded_root_double(a) sqrt(a)

// The next float from a positive one, upwards or downwards.
#define NEIGHBOUR(x, upwards) as_float(as_int(x) + ((upwards) ? 1 : -1))

// Works on the fractions alone, whose residuals cannot underflow.
float rounded_quotient_float(float a, float b) {
  if (a == 0 || b == 0 || !isfinite(a) || !isfinite(b)) return a / b;
  int a_exponent, b_exponent;
  const float x = frexp(fabs(a), &a_exponent), y = frexp(fabs(b), &b_exponent);
  const float rough_quotient = x / y;
  const float near = rough_quotient + fma(-rough_quotient, y, x) / y;
  const float residual = fma(-near, y, x);
  const float other = NEIGHBOUR(near, residual > 0);
  const float best = fabs(fma(-other, y, x)) < fabs(residual) ? other : near;
  return ldexp((a < 0) != (b < 0) ? -best : best, a_exponent - b_exponent);
}

float rounded_root_float(float a) {
  if (!(a > 0) || isinf(a)) return sqrt(a);
  int exponent;
  const float fraction = frexp(a, &exponent);
  const float x = exponent & 1 ? 2 * fraction : fraction;
  const float rough_root = sqrt(x);
  float root = rough_root + fma(-rough_root, rough_root, x) / (2 * rough_root);
  // Tuckerman's test: x lies between the root's products with its two neighbours.
  if (fma(root, NEIGHBOUR(root, true), -x) < 0) root = NEIGHBOUR(root, true);
  if (fma(root, NEIGHBOUR(root, false), -x) >= 0) root = NEIGHBOUR(root, false);
  return ldexp(root, (exponent - (exponent & 1)) / 2);
}

#endif
