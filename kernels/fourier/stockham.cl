// One pass of Stockham's transform, which needs no reordering and no local memory. An item takes
// RADIX = FIRST x SECOND elements of a line. ROOTS lists exp(-2 pi i k / RADIX).

#include "fourier/roots.cl"

#define RADIX (FIRST * SECOND)

constant REAL roots[2 * RADIX] = {ROOTS};

// Once the loops are unrolled, `power` is a constant and only one case is left.
INLINE T rotated(T z, int power) {
  const int k = power % RADIX;
  if (k == 0) return z;
  if (2 * k == RADIX) return -z;
  if (4 * k == RADIX) return (T)(z.y, -z.x);
  if (4 * k == 3 * RADIX) return (T)(-z.y, z.x);
  return times(z, (T)(roots[2 * k], roots[2 * k + 1]));
}

// exp(-2 pi i k / n) for k from 0 to n.
T twiddle(long k, long n) {
  const REAL angle = (REAL)(2 * k) / (REAL)n;
  return (T)(cospi(angle), -sinpi(angle));
}

// Earlier passes have made transforms of length `done`. Exchanging real and imaginary parts before
// and after makes a forward transform a backward one.
kernel void stockham_pass(uint first_group, global const T* in, global T* out, long items,
                          long length, long inner, long done, int is_backward, REAL divisor) {
  const long item = ITEM_ID;
  if (item >= items) return;
  const long span = length / RADIX * inner;
  const long within = item % span;
  const long low = item % (done * inner);
  in += (item - within) * RADIX + within;
  out += (item - low) * RADIX + low;

  T x[RADIX];
  UNROLL for (int r = 0; r < RADIX; ++r) x[r] = is_backward ? in[r * span].yx : in[r * span];
  if (done > 1) {
    // Products of two roots, since long chains of products lose digits.
    const long k = low / inner;
    T fine[4];
    fine[1] = twiddle(k, done * RADIX);
    fine[2] = RADIX > 2 ? twiddle(2 * k, done * RADIX) : fine[1];
    fine[3] = times(fine[1], fine[2]);
    UNROLL for (int first = 0; first < RADIX; first += 4) {
      const T coarse = first > 0 ? twiddle(first * k, done * RADIX) : (T)(1, 0);
      UNROLL for (int r = 0; r < 4; ++r) {
        if (first + r == 0 || first + r >= RADIX) continue;
        x[first + r] = times(x[first + r], r == 0       ? coarse
                                           : first == 0 ? fine[r]
                                                        : times(coarse, fine[r]));
      }
    }
  }

  T y[RADIX];
  UNROLL for (int b = 0; b < SECOND; ++b) {
    UNROLL for (int k = 0; k < FIRST; ++k) {
      T sum = x[b];
      UNROLL for (int a = 1; a < FIRST; ++a) sum += rotated(x[a * SECOND + b], a * k * SECOND);
      y[k * SECOND + b] = rotated(sum, b * k);
    }
  }
  UNROLL for (int k = 0; k < FIRST; ++k) {
    UNROLL for (int m = 0; m < SECOND; ++m) {
      T sum = y[k * SECOND];
      UNROLL for (int b = 1; b < SECOND; ++b) sum += rotated(y[k * SECOND + b], b * m * FIRST);
      if (divisor != 1) sum /= divisor;
      out[(k + m * FIRST) * done * inner] = is_backward ? sum.yx : sum;
    }
  }
}
