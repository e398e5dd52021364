// Hurwitz's zeta function by the formula of Euler and Maclaurin, and the polygamma functions.

#include "special/real_type.cl"

// The sum of (q / (q + k))^s over k from 0, continued to s > -1, for q > 0.
OUT_OF_LINE T NAMED(scaled_zeta)(T s, T q) {
  // B(2k) / (2k)!
  const T terms[10] = {REAL(8.3333333333333333e-2),  REAL(-1.3888888888888889e-3),
                       REAL(3.3068783068783069e-5),  REAL(-8.2671957671957672e-7),
                       REAL(2.0876756987868099e-8),  REAL(-5.2841901386874932e-10),
                       REAL(1.3382536530684679e-11), REAL(-3.3896802963225829e-13),
                       REAL(8.5860620562778446e-15), REAL(-2.1748686985580619e-16)};
  T sum = 0, term = 1;
  int k = 0;
  // The terms vanish, or their base outgrows s.
  while (k < MOST_TERMS && q + k < 12 + REAL(1.2) * s) {
    sum += term;
    term = exp(-s * log1p(++k / q));
    if (s > 2 && term * (q + k) < REAL_EPSILON / 4 * (s - 1) && term < REAL_EPSILON / 4) return sum;
  }
  const T base = q + k;
  T rest = base / (s - 1) + HALF, factor = s / base;
  UNROLL for (int j = 0; j < 10; ++j) {
    rest += terms[j] * factor;
    factor *= (s + (2 * j + 1)) / base * ((s + (2 * j + 2)) / base);
  }
  return sum + term * rest;
}

// The sum of (unit / (q + k))^s over k from 0. For a negative q, s is whole and the sum is two
// tails less a third.
T NAMED(zeta_in_units)(T s, T q, T unit) {
  const T above = q - floor(q);
  T sum = 0;
  for (int part = 2; part >= (q > 0 ? 2 : 0); --part) {
    const T start = q > 0 ? q : part == 0 ? 1 - q : part == 1 ? ceil(q) - q : above;
    const T sign = part == 2 ? 1 : (fmod(s, (T)2) == 0) == (part == 1) ? 1 : -1;
    // In two factors, since the scaled sum can be as large as `start`.
    const T root = unit == 1 ? pow(start, -s / 2) : pow(unit / start, s / 2);
    sum += sign * (root * NAMED(scaled_zeta)(s, start) * root);
  }
  return sum;
}

T NAMED(hurwitz_zeta)(T s, T q) {
  if (s <= 1) return s == 1 ? INFINITY : NAN;
  if (q <= 0 && q == floor(q)) return INFINITY;
  if (q < 0 && s != floor(s)) return NAN;
  return isinf(q) ? 0 : isinf(s) ? pow(q, -s) : NAMED(zeta_in_units)(s, q, 1);
}

T NAMED(riemann_zeta)(T s) {
  if (s == 1 || isinf(s)) return s == 1 ? INFINITY : s > 0 ? 1 : NAN;
  const bool reflects = s < REAL(-0.25);
  const T sum = NAMED(scaled_zeta)(reflects ? 1 - s : s, 1);
  if (!reflects) return sum;
  const T sine = sinpi(s / 2);
  return sine == 0 ? 0 : 2 * sine * sum * exp(lgamma(1 - s) - 2 * (1 - s) * LOG_ROOT_2_PI);
}

// The derivative of order n > 0 of digamma.
T NAMED(polygamma)(T n, T x) {
  const T sign = fmod(n, (T)2) == 0 ? -1 : 1;
  if (x <= 0 && x == floor(x)) return sign * INFINITY;
  if (isinf(x)) return 0;
  // With a root of n! as the unit, the terms overflow or vanish only if the result does.
  return sign * NAMED(zeta_in_units)(n + 1, x, n == 1 ? 1 : exp(lgamma(n + 1) / (n + 1)));
}
