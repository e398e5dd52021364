// The normal quantile, by the rational functions of Wichura, "Algorithm AS 241", 1988.

#include "special/real_type.cl"

#define CUBIC(x, a, b, c, d) (REAL(a) + x * (REAL(b) + x * (REAL(c) + x * REAL(d))))
#define SEPTIC(x, a, b, c, d, e, f, g, h) \
  (CUBIC(x, a, b, c, d) + x * x * (x * x) * CUBIC(x, e, f, g, h))
#define NORMAL_CENTRE REAL(0.425)

// For the probability 1/2 + q, where |q| <= NORMAL_CENTRE.
T NAMED(central_normal_quantile)(T q) {
  const T r = REAL(0.180625) - q * q;
  return q *
         SEPTIC(r, 3.3871328727963665, 133.14166789178438, 1971.5909503065513, 13731.69376550946,
                45921.95393154987, 67265.7709270087, 33430.57558358813, 2509.0809287301227) /
         SEPTIC(r, 1.0, 42.31333070160091, 687.1870074920579, 5394.196021424751, 21213.794301586597,
                39307.89580009271, 28729.085735721943, 5226.495278852854);
}

// For the upper tail exp(log_p) beyond that.
T NAMED(far_normal_quantile)(T log_p) {
  const T root = sqrt(-log_p);
  if (root <= 5) {
    const T r = root - REAL(1.6);
    return SEPTIC(r, 1.4234371107496835, 4.630337846156546, 5.769497221460691, 3.6478483247632045,
                  1.2704582524523684, 0.2417807251774506, 0.022723844989269184,
                  0.0007745450142783414) /
           SEPTIC(r, 1.0, 2.053191626637759, 1.6763848301838038, 0.6897673349851,
                  0.14810397642748008, 0.015198666563616457, 0.0005475938084995345,
                  1.0507500716444169e-09);
  }
  if (root <= 27) {
    const T r = root - 5;
    return SEPTIC(r, 6.657904643501103, 5.463784911164114, 1.7848265399172913, 0.29656057182850487,
                  0.026532189526576124, 0.0012426609473880784, 2.7115555687434876e-05,
                  2.0103343992922881e-07) /
           SEPTIC(r, 1.0, 0.599832206555888, 0.1369298809227358, 0.014875361290850615,
                  0.0007868691311456133, 1.8463183175100548e-05, 1.421511758316446e-07,
                  2.0442631033899397e-15);
  }
  // The fixed point of the tail's asymptotic series. Each turn gains three digits or more.
  T z = root / ROOT_HALF;
  for (int turn = 0; turn < 5 && isfinite(z); ++turn) {
    const T r = 1 / z / z;
    const T series = r * (1 - r * (REAL(2.5) - r * (T)37 / 3));
    z = sqrt(-log_p - LOG_ROOT_2_PI - log(z) - series) / ROOT_HALF;
  }
  return z;
}

T NAMED(normal_quantile)(T p, bool logged) {
  const T q = (logged ? exp(p) : p) - HALF;
  if (fabs(q) <= NORMAL_CENTRE) return NAMED(central_normal_quantile)(q);
  const T log_p = logged && q < 0 ? p : log(q < 0 ? p : logged ? -expm1(p) : 1 - p);
  return copysign(NAMED(far_normal_quantile)(log_p), q);
}

T NAMED(qnorm)(T p, T mean, T sd, bool lower, bool logged) {
  const T z = (lower ? 1 : -1) * NAMED(normal_quantile)(p, logged);
  if (!isfinite(z)) return z;
  return sd < 0 ? NAN : mean + sd * z;
}

T NAMED(erfinv)(T y) {
  if (fabs(y) <= 2 * NORMAL_CENTRE) return ROOT_HALF * NAMED(central_normal_quantile)(y / 2);
  return copysign(ROOT_HALF * NAMED(far_normal_quantile)(log((1 - fabs(y)) / 2)), y);
}

T NAMED(erfcinv)(T y) {
  return y < REAL(0.15) ? ROOT_HALF * NAMED(far_normal_quantile)(log(y) - LOG_2)
                        : NAMED(erfinv)(1 - y);
}
