// The beta function, binomial coefficients and rising factorials, for arguments of either sign.

#include "special/real_type.cl"

#define IS_POLE(x) ((x) <= 0 && (x) == floor(x))
#define GAMMA_SIGN(x) ((x) > 0 || floor(x) == 2 * floor((x) / 2) ? 1 : -1)
#define PARITY(k) (fmod(k, (T)2) == 0 ? 1 : -1)
// Past this, products lose more than logarithms do.
#define MOST_FACTORS 30

typedef struct {
  T log_size, sign;
} NAMED(Signed);

T NAMED(unlogged)(NAMED(Signed) value) { return value.sign * exp(value.log_size); }

// B(a, b). Reflection turns negative arguments into positive ones.
NAMED(Signed) NAMED(signed_beta)(T a, T b) {
  const T p = fmin(a, b), q = fmax(a, b), n = p + q;
  T first = p, second = q, factor = 1;
  if (IS_POLE(p)) {
    // Against a whole number the poles above and below cancel.
    const bool cancels = q > 0 && q == floor(q) && n <= 0;
    first = cancels ? 1 - n : 0, second = cancels ? q : 1, factor = cancels ? PARITY(q) : 1;
  } else if (IS_POLE(q)) {
    first = 0, second = 1;
  } else if (q < 0) {
    factor = PI(T) * (cospi(p) / sinpi(p) + cospi(q) / sinpi(q)) / (1 - n);
    first = 1 - p, second = 1 - q;
  } else if (p < 0 && n <= 0) {
    factor = sinpi(n) / sinpi(p), first = 1 - n;
  } else if (p < 0) {
    factor = PI(T) / (sinpi(p) * q), first = 1 - p, second = n;
  }
  const bool inverts = p < 0 && !IS_POLE(p) && !IS_POLE(q) && (q < 0 || n > 0);
  const T log_beta = NAMED(lbeta)(first, second);
  const NAMED(Signed)
      value = {log(fabs(factor)) + (inverts ? -log_beta : log_beta), factor < 0 ? -1 : 1};
  return value;
}

T NAMED(beta)(T a, T b) { return NAMED(unlogged)(NAMED(signed_beta)(a, b)); }

// n! / (k! (n - k)!) for real arguments. A negative whole n is taken at a whole k.
NAMED(Signed) NAMED(signed_choose)(T n, T k) {
  NAMED(Signed) value = {k == 0 || k == n ? 0 : -INFINITY, 1};
  const bool is_whole = k == floor(k);
  if (k == 0 || (is_whole && (k < 0 || (n >= 0 && n == floor(n) && k >= n)))) {
    if (k < 0) value.log_size = -INFINITY;
    return value;
  }
  const bool reflects = n < 0 && is_whole;
  const T top = reflects ? k - n - 1 : n;
  value = NAMED(signed_beta)(reflects ? -n : n - k + 1, k + 1);
  value.log_size = isinf(n) ? INFINITY : -value.log_size - log(fabs(top + 1));
  value.sign *= reflects ? PARITY(k) : top < -1 ? -1 : 1;
  return value;
}

T NAMED(binomial_coefficient)(T n, T k) {
  const bool is_count = n == floor(n);
  const T factors = is_count && n >= 0 ? fmin(k, n - k) : k;
  T value = 1;
  if (factors >= 0 && factors < MOST_FACTORS && k == floor(k)) {
    // Multiplying first keeps whole numbers exact.
    for (int j = 1; j <= factors; ++j) {
      const T next = n - (j - 1);
      value = isinf(value * next) ? value / j * next : value * next / j;
    }
  } else {
    value = NAMED(unlogged)(NAMED(signed_choose)(n, k));
  }
  return is_count && k == floor(k) ? rint(value) : value;
}

// A product is exact for as long as the type can hold it, which tgamma need not be.
T NAMED(factorial)(T n) {
  if (n < 0) return 0;
  if (n > 22 || n != floor(n)) return tgamma(n + 1);
  T product = 1;
  for (int k = 2; k <= n; ++k) product *= k;
  return product;
}

T NAMED(signed_gamma)(T x) {
  if (IS_POLE(x)) return x == 0 ? 1 / x : NAN;
  return x > 0 && x == floor(x) ? NAMED(factorial)(x - 1) : tgamma(x);
}

// R rounds k, and takes an n that is nearly whole as whole.
T NAMED(choose)(T n, T k) {
  return NAMED(binomial_coefficient)(IS_WHOLE(n) ? rint(n) : n, rint(k));
}

T NAMED(lchoose)(T n, T k) {
  if (rint(k) == 1) return log(fabs(n));
  return NAMED(signed_choose)(IS_WHOLE(n) ? rint(n) : n, rint(k)).log_size;
}

// Gamma(a + m) / Gamma(a)
T NAMED(poch)(T a, T m) {
  if (m == floor(m) && fabs(m) < MOST_FACTORS) {
    T product = 1;
    for (int j = 0; j < fabs(m); ++j) product *= m > 0 ? a + j : a - (j + 1);
    return m >= 0 ? product : product == 0 ? INFINITY : 1 / product;
  }
  if (a > 0 && m > 0 && isinf(a + m)) return INFINITY;
  T b = a + m, factor = 1;
  if (IS_POLE(a) != IS_POLE(b)) return IS_POLE(a) ? 0 : INFINITY;
  if (a <= 0 && b <= 0) {
    factor = IS_POLE(a) ? PARITY(m) : sinpi(a) / sinpi(b);
    const T reflected = 1 - b;
    b = 1 - a, a = reflected;
  }
  if (a < 0 || b < 0) return GAMMA_SIGN(a) * GAMMA_SIGN(b) * exp(lgamma(b) - lgamma(a));
  const T log_ratio = NAMED(log_rising)(fmin(a, b), fabs(m));
  return factor * exp(m < 0 ? -log_ratio : log_ratio);
}
