// The Bessel functions J and Y of real order and argument. Section numbers are the DLMF's.

#include "special/real_type.cl"

// Recurrences take a step for each unit of the order. Past this they are refused, with NaN.
#define MOST_BESSEL_ORDER 20000
#define HANKEL_FROM BY_TYPE(10, 20)

typedef struct {
  T j, y;
} NAMED(Bessel);

// Hankel's expansions (10.17.3), for x above HANKEL_FROM and v^2 / 2.
NAMED(Bessel) NAMED(hankel_expansion)(T v, T x) {
  T p = 1, q = 0, term = 1;
  for (int k = 1; k < 2 * HANKEL_FROM && fabs(term) > REAL_EPSILON / 8; k += 2) {
    term *= (v - (k - HALF)) / x * (v + (k - HALF)) / (2 * k);
    q += term;
    term *= -(v - (k + HALF)) / x * (v + (k + HALF)) / (2 * k + 2);
    p += term;
  }
  const T turn = fmod(v / 2, (T)2) + REAL(0.25), size = sqrt(2 / PI(T)) * rsqrt(x);
  const T cosine = cos(x) * cospi(turn) + sin(x) * sinpi(turn);
  const T sine = sin(x) * cospi(turn) - cos(x) * sinpi(turn);
  const NAMED(Bessel) found = {size * (p * cosine - q * sine), size * (p * sine + q * cosine)};
  return found;
}

// Y(v, x) for |v| <= 3/2 and x below HANKEL_FROM, with J beside it. The Hankel function is an
// integral of exp(i x cosh t - v t) (10.9.10), taken by the trapezoidal rule along the path of
// steepest descent t = s + i atan(sinh s), on which i cosh t = i - sinh s tanh s.
NAMED(Bessel) NAMED(hankel_integral)(T v, T x) {
  const T step = BY_TYPE(0.5f, 0.36) * rsqrt(x + 3);
  T real = 0, imaginary = 0;
  for (int k = 0; k < 8 * MOST_TERMS; ++k) {
    const T s = k * step, slope = 1 / cosh(s), angle = v * atan(sinh(s));
    const T decay = x * sinh(s) * tanh(s);
    const T rising = exp(v * s - decay) * (k == 0 ? HALF : 1),
            falling = exp(-v * s - decay) * (k == 0 ? HALF : 1);
    const T even = (rising + falling) * cos(angle), odd = (rising - falling) * sin(angle);
    real += even - odd * slope;
    imaginary += odd + even * slope;
    if (decay - fabs(v) * s > BY_TYPE(20, 40)) break;
  }
  const T cosine = cos(x) * cospi(v / 2) + sin(x) * sinpi(v / 2);
  const T sine = sin(x) * cospi(v / 2) - cos(x) * sinpi(v / 2);
  const NAMED(Bessel) found = {step / PI(T) * (real * sine + imaginary * cosine),
                               step / PI(T) * (imaginary * sine - real * cosine)};
  return found;
}

// For v >= 0 and x > 0. Y is stable upwards from the order's fraction, and so is J while v < x.
OUT_OF_LINE NAMED(Bessel) NAMED(bessel_pair)(T v, T x) {
  const bool is_far = x >= HANKEL_FROM && x >= v * v / 2;
  NAMED(Bessel) at = {NAN, NAN}, above = at;
  if (!is_far && v > MOST_BESSEL_ORDER) {
    // J is below exp(-v / 3), and Y above its inverse.
    if (x < v / 2) at.j = 0, at.y = -INFINITY;
    return at;
  }
  const T start = is_far ? v : v - rint(v);
  for (int k = is_far ? 0 : 1; k >= 0; --k) {
    above = at;
    at = x >= HANKEL_FROM ? NAMED(hankel_expansion)(start + k, x)
                          : NAMED(hankel_integral)(start + k, x);
  }
  if (is_far) return at;
  for (int k = 1; k <= rint(v); ++k) {
    const T factor = 2 * (start + k) / x;
    const NAMED(Bessel)
        next = {factor * above.j - at.j, isinf(above.y) ? above.y : factor * above.y - at.y};
    at = above, above = next;
  }
  if (x < 1) {
    // The power series 10.2.2.
    T series = 1;
    for (int k = 10; k > 0; --k) series = 1 - x * x / (4 * k * (v + k)) * series;
    at.j = series * (v == 0 ? 1 : exp(v * (log(x) - LOG_2) - NAMED(log_factorial)(v)));
  } else if (v > x) {
    // J(v + 1) / J(v) by its continued fraction 10.10.1, and then the Wronskian 10.5.2.
    T ratio = 0;
    for (int k = 12 + (int)(8 * cbrt(x)); k > 0; --k) ratio = x / (2 * (v + k) - x * ratio);
    at.j = isinf(above.y) ? 0 : 2 / (PI(T) * x) / (ratio * at.y - above.y);
  }
  return at;
}

// J or Y. Negative orders follow from 10.4.7 and 10.4.8.
T NAMED(bessel)(T order, T argument, bool second_kind) {
  const T v = fabs(order), x = fabs(argument);
  if (isinf(v) || isinf(x) || (argument < 0 && (second_kind || v != floor(v)))) return NAN;
  NAMED(Bessel) at = {v == 0, -INFINITY};
  if (x > 0) at = NAMED(bessel_pair)(v, x);
  const T own = second_kind ? at.y : argument < 0 ? cospi(v) * at.j : at.j;
  if (order >= 0) return own;
  const T cosine = cospi(v), sine = sinpi(v), other = second_kind ? at.j : -at.y;
  return (cosine == 0 ? 0 : cosine * own) + (sine == 0 ? 0 : sine * other);
}
