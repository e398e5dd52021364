// Helpers of the operation table for the complex type T, whose parts are of type T_PART. Branch
// cuts follow C99, and the inverse functions Kahan's "Branch cuts for complex elementary
// functions".

#define NAMED(name) PASTE(name##_, T)

T NAMED(multiply)(T a, T b) { return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// Smith's method, which does not overflow on the way.
T NAMED(divide)(T a, T b) {
  if (b.x == 0 && b.y == 0) return a / fabs(b.x);
  if (fabs(b.x) >= fabs(b.y)) {
    const T_PART ratio = b.y / b.x;
    return (T)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
  }
  const T_PART ratio = b.x / b.y;
  return (T)(a.x * ratio + a.y, a.y * ratio - a.x) / (b.x * ratio + b.y);
}

T NAMED(times_i)(T z) { return (T)(-z.y, z.x); }
T NAMED(over_i)(T z) { return (T)(z.y, -z.x); }

T NAMED(sign)(T z) {
  if (z.x == 0 && z.y == 0) return (T)(0, 0);
  z /= fmax(fabs(z.x), fabs(z.y));
  return z / hypot(z.x, z.y);
}

T NAMED(exp)(T z) {
  if (z.y == 0) return (T)(exp(z.x), z.y);
  if (isinf(z.x) && !isfinite(z.y)) return z.x < 0 ? (T)(0, 0) : (T)(z.x, NAN);
  // In two halves, because exp(x) may overflow where exp(x) cos(y) does not.
  const T_PART root = exp(z.x / 2);
  return (T)(cos(z.y), sin(z.y)) * root * root;
}

T NAMED(expm1)(T z) {
  if (!(fabs(z.x) < 1)) return NAMED(exp)(z) - (T)(1, 0);
  const T_PART half_sine = sin(z.y / 2);
  return (T)(expm1(z.x) * cos(z.y) - 2 * half_sine * half_sine, exp(z.x) * sin(z.y));
}

T NAMED(log)(T z) {
  const T_PART large = fmax(fabs(z.x), fabs(z.y));
  const T_PART small = fmin(fabs(z.x), fabs(z.y));
  T_PART magnitude = log(hypot(z.x, z.y));
  if (isfinite(z.x) && isfinite(z.y) && large > (T_PART)0.5f) {
    magnitude = large < 2 ? log1p((large - 1) * (large + 1) + small * small) / 2
                          : log(large) + log1p((small / large) * (small / large)) / 2;
  }
  return (T)(magnitude, atan2(z.y, z.x));
}

T NAMED(log1p)(T z) {
  if (!(hypot(z.x, z.y) < (T_PART)0.5f)) return NAMED(log)((T)(1 + z.x, z.y));
  return (T)(log1p(z.x * (2 + z.x) + z.y * z.y) / 2, atan2(z.y, 1 + z.x));
}

T NAMED(sqrt)(T z) {
  if (z.x == 0 && z.y == 0) return (T)(0, z.y);
  if (isinf(z.y)) return (T)(INFINITY, z.y);
  if (isinf(z.x)) return z.x > 0 ? (T)(z.x, z.y * 0) : (T)(fabs(z.y * 0), copysign(z.x, z.y));
  const T_PART scale = fmax(fabs(z.x), fabs(z.y)) > 1 ? (T_PART)0.5f : 0x1p30f;
  const T scaled = z * scale * scale;
  const T_PART root = sqrt((fabs(scaled.x) + hypot(scaled.x, scaled.y)) / 2) / scale;
  if (z.x >= 0) return (T)(root, z.y / (2 * root));
  return (T)(fabs(z.y) / (2 * root), copysign(root, z.y));
}

T NAMED(pow)(T base, T exponent) {
  if (exponent.y == 0 && exponent.x == rint(exponent.x) && fabs(exponent.x) < 100) {
    T power = (T)(1, 0);
    for (int n = (int)fabs(exponent.x); n > 0; n >>= 1, base = NAMED(multiply)(base, base)) {
      if (n & 1) power = NAMED(multiply)(power, base);
    }
    return exponent.x < 0 ? NAMED(divide)((T)(1, 0), power) : power;
  }
  if (base.x == 0 && base.y == 0) return exponent.x > 0 ? (T)(0, 0) : (T)(NAN, NAN);
  return NAMED(exp)(NAMED(multiply)(exponent, NAMED(log)(base)));
}

T NAMED(sinh)(T z) {
  if (z.y == 0) return (T)(sinh(z.x), z.y);
  if (!isfinite(z.y) && (z.x == 0 || isinf(z.x))) return (T)(z.x, NAN);
  return (T)(sinh(z.x) * cos(z.y), cosh(z.x) * sin(z.y));
}

T NAMED(cosh)(T z) {
  if (z.y == 0) return (T)(cosh(z.x), copysign((T_PART)1, z.x) * z.y);
  if (!isfinite(z.y) && (z.x == 0 || isinf(z.x)))
    return z.x == 0 ? (T)(NAN, 0) : (T)(INFINITY, NAN);
  return (T)(cosh(z.x) * cos(z.y), sinh(z.x) * sin(z.y));
}

T NAMED(tanh)(T z) {
  if (z.y == 0) return (T)(tanh(z.x), z.y);
  if (z.x == 0) return (T)(z.x, tan(z.y));
  if (isinf(z.x) && !isfinite(z.y)) return (T)(sign(z.x), 0);
  if (fabs(z.x) > 20) {
    return (T)(sign(z.x) + z.y * 0, 4 * sin(z.y) * cos(z.y) * exp(-2 * fabs(z.x)));
  }
  const T_PART tangent = tan(z.y);
  const T_PART secant_squared = 1 + tangent * tangent;
  const T_PART sine = sinh(z.x);
  return (T)(secant_squared * cosh(z.x) * sine, tangent) / (1 + secant_squared * sine * sine);
}

// Beyond this, the inverse functions equal their limits at infinity.
#define IS_HUGE(z) (fmax(fabs((z).x), fabs((z).y)) > 0x1p40f)

T NAMED(acos)(T z) {
  if (IS_HUGE(z)) {
    const T logarithm = NAMED(log)(z);
    return (T)(fabs(logarithm.y), -copysign(logarithm.x + log((T_PART)2), z.y));
  }
  if (z.x == 0 && isnan(z.y)) return (T)(PI(T_PART) / 2, z.y);
  const T minus = NAMED(sqrt)((T)(1 - z.x, -z.y));
  const T plus = NAMED(sqrt)((T)(1 + z.x, z.y));
  return (T)(2 * atan2(minus.x, plus.x), asinh(plus.x * minus.y - plus.y * minus.x));
}

T NAMED(acosh)(T z) {
  const T angle = NAMED(acos)(z);
  return (T)(fabs(angle.y), copysign(angle.x, z.y));
}

T NAMED(asin)(T z) {
  if (IS_HUGE(z)) return (T)(atan2(z.x, fabs(z.y)), -NAMED(acos)(z).y);
  if (z.x == 0) return (T)(z.x, asinh(z.y));
  const T minus = NAMED(sqrt)((T)(1 - z.x, -z.y));
  const T plus = NAMED(sqrt)((T)(1 + z.x, z.y));
  return (T)(atan2(z.x, minus.x * plus.x - minus.y * plus.y),
             asinh(minus.x * plus.y - minus.y * plus.x));
}

T NAMED(atanh)(T z) {
  if (isnan(z.x) && !isinf(z.y)) return (T)(NAN, NAN);
  if (IS_HUGE(z)) {
    const T_PART real = isinf(z.x) || isinf(z.y) ? 0 : NAMED(divide)((T)(1, 0), z).x;
    return (T)(copysign(real, z.x), isnan(z.y) ? z.y : copysign(PI(T_PART) / 2, z.y));
  }
  if (z.x == 0) return (T)(z.x, atan(z.y));
  const T_PART x = fabs(z.x);
  const T_PART distance = hypot(1 - x, z.y);
  const T_PART real = distance < (T_PART)0.5f ? (log(hypot(1 + x, z.y)) - log(distance)) / 2
                                              : log1p(4 * x / distance / distance) / 4;
  return (T)(copysign(real, z.x), atan2(2 * z.y, (1 - x) * (1 + x) - z.y * z.y) / 2);
}

#undef IS_HUGE
#undef NAMED
