// Helpers of the operation table for the integer type T. As in NumPy, division by zero gives 0.

#define NAMED(name) PASTE(name##_, T)
#define IS_SIGNED ((T)(-1) < 0)

T NAMED(floor_divide)(T a, T b) {
  if (b == 0) return 0;
  if (IS_SIGNED && b == (T)(-1)) return (T)(0 - (ulong)a);  // The smallest value would trap.
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

T NAMED(fmod)(T a, T b) { return b == 0 || (IS_SIGNED && b == (T)(-1)) ? 0 : a % b; }

T NAMED(remainder)(T a, T b) {
  const T rest = NAMED(fmod)(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

T NAMED(pow)(T base, T exponent) {
  if (exponent < 0) return base == 1 || base == (T)(-1) ? (exponent & 1 ? base : 1) : 0;
  ulong power = 1;
  for (ulong factor = base; exponent != 0; exponent >>= 1, factor *= factor) {
    if (exponent & 1) power *= factor;
  }
  return (T)power;
}

T NAMED(gcd)(T a, T b) {
  ulong divisor = a < 0 ? 0 - (ulong)a : (ulong)a;
  for (ulong rest = b < 0 ? 0 - (ulong)b : (ulong)b; rest != 0;) {
    const ulong next = divisor % rest;
    divisor = rest;
    rest = next;
  }
  return (T)divisor;
}

T NAMED(shift_left)(T a, T b) { return (ulong)b < 8 * sizeof(T) ? (T)((ulong)a << b) : 0; }

T NAMED(shift_right)(T a, T b) { return (ulong)b < 8 * sizeof(T) ? a >> b : a < 0 ? -1 : 0; }

#undef IS_SIGNED
#undef NAMED
