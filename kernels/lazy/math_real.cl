// Helpers of the operation table for the real type T.

#define NAMED(name) PASTE(name##_, T)
#define EPSILON (sizeof(T) == 8 ? (T)0x1p-52f : (T)0x1p-23f)

// The remainder takes the divisor's sign.
T NAMED(remainder)(T a, T b) {
  const T rest = fmod(a, b);
  if (rest == 0) return copysign((T)0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

// Consistent with the remainder, which floor(a / b) is not where the quotient rounds up.
T NAMED(floored_quotient)(T a, T b) {
  if (b == 0) return a / b;
  const T rest = fmod(a, b);
  const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
  return quotient == 0 ? copysign((T)0, a / b) : rint(quotient);
}

// For infinities the Array API standard's results differ from NumPy's.
T NAMED(floor_divide)(T a, T b) {
  return isinf(a) || isinf(b) ? a / b : NAMED(floored_quotient)(a, b);
}

T NAMED(logaddexp)(T a, T b) {
  if (a == b) return a + log((T)2);
  return a > b ? a + log1p(exp(b - a)) : b + log1p(exp(a - b));
}

T NAMED(r_floor_divide)(T a, T b) {
  const T quotient = a / b;
  return fabs(quotient) * EPSILON <= 1 ? NAMED(floored_quotient)(a, b) : quotient;
}

// Small whole powers are several times cheaper as products. These carry their rounding errors
// along, so the result is rounded once, unless those errors could underflow.
T NAMED(pow)(T a, T b) {
  if (b == 2) return a * a;
  if (b == rint(b) && fabs(b) >= 1 && fabs(b) <= 8) {
    T power = a, error = 0;
    for (int left = (int)fabs(b) - 1; left > 0; --left) {
      const T product = power * a;
      error = fma(error, a, fma(power, a, -product));
      power = product;
    }
    const T least = sizeof(T) == 8 ? (T)0x1p-120f * (T)0x1p-120f : (T)0x1p-90f;
    if (fabs(power) > least && fabs(power) * least < 1) {
      if (b > 0) return power + error;
      const T inverse = 1 / power;
      return fma(fma(-inverse, power, (T)1) - inverse * error, inverse, inverse);
    }
  }
  return pow(a, b);
}

T NAMED(r_pow)(T a, T b) {
  if (a == 1 || b == 0) return 1;
  if (IS_NA(T, a) || IS_NA(T, b)) return NA(T);
  if (a < 0 && (isinf(b) || (isinf(a) && b != floor(b)))) return NAN;
  return NAMED(pow)(a == 0 ? 0 : a, b);
}

// Exact while the type can hold it, which pow is not.
T NAMED(power_of_ten)(int exponent) {
  T power = 1;
  for (T factor = 10; exponent > 0; exponent >>= 1, factor *= factor) {
    if (exponent & 1) power *= factor;
  }
  return power;
}

// R takes the nearer of the two representable candidates, and the even one of a tie.
T NAMED(r_round)(T x, T digits_wanted) {
  if (isnan(x) || isnan(digits_wanted)) return x + digits_wanted;
  if (isinf(x) || x == 0) return x;
  const int digits = (int)floor(clamp(digits_wanted, (T)-400, (T)400) + (T)0.5f);
  if (digits == 0) return rint(x);
  if (digits + (logb(x) + (T)0.5f) * log10((T)2) > (sizeof(T) == 8 ? 15 : 7)) return x;
  const int largest = sizeof(T) == 8 ? 308 : 38;
  if (digits < -largest) return 0;
  const T scale =
      digits < 0 ? 1 / NAMED(power_of_ten)(-digits) : NAMED(power_of_ten)(min(digits, largest));
  const T further = NAMED(power_of_ten)(digits - largest);
  const T scaled = fabs(x) * scale * further;
  const T below = floor(scaled) / scale / further;
  const T above = ceil(scaled) / scale / further;
  const T gap_below = fabs(x) - below;
  const T gap_above = above - fabs(x);
  const bool down =
      gap_below < gap_above || (gap_below == gap_above && fmod(floor(scaled), 2) == 0);
  return copysign(down ? below : above, x);
}

T NAMED(r_signif)(T x, T digits_wanted) {
  if (isnan(x) || isnan(digits_wanted)) return x + digits_wanted;
  if (isinf(x) || x == 0 || digits_wanted > 22) return x;
  const int shift = (int)round(fmax(digits_wanted, 1)) - 1 - (int)floor(log10(fabs(x)));
  const int largest = sizeof(T) == 8 ? 308 : 38;
  const T scale = NAMED(power_of_ten)(min((int)abs(shift), largest));
  const T further = NAMED(power_of_ten)(shift - largest);
  return shift < 0 ? rint(x / scale) * scale : rint(x * scale * further) / scale / further;
}

// Both step up to where the asymptotic series is exact, after reflecting a negative argument.
T NAMED(digamma)(T x) {
  if (x <= 0 && x == floor(x)) return NAN;
  T sum = x < 0 ? -PI(T) * cospi(x) / sinpi(x) : 0;
  for (x = x < 0 ? 1 - x : x; x < 16; x += 1) sum -= 1 / x;
  const T r = 1 / (x * x);
  const T series =
      r * ((T)1 / 12 - r * ((T)1 / 120 - r * ((T)1 / 252 - r * ((T)1 / 240 - r / 132))));
  return sum + log(x) - 1 / (2 * x) - series;
}

T NAMED(trigamma)(T x) {
  if (x <= 0 && x == floor(x)) return INFINITY;
  T z = x < 0 ? 1 - x : x;
  T sum = 0;
  for (; z < 16; z += 1) sum += 1 / (z * z);
  const T r = 1 / (z * z);
  const T series =
      r * ((T)1 / 6 - r * ((T)1 / 30 - r * ((T)1 / 42 - r * ((T)1 / 30 - r * 5 / 66))));
  sum += (1 + 1 / (2 * z) + series) / z;
  return x < 0 ? PI(T) * PI(T) / (sinpi(x) * sinpi(x)) - sum : sum;
}

#undef EPSILON
#undef NAMED
