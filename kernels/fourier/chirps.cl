// Chirps, exp(pi i j (j + s) / n). Where n + s is even, the transform of one is Gauss's sum,
// sqrt(n) exp(pi i (n - (s - 2 k)^2) / 4 n), so that no element of either is small.

#include "fourier/roots.cl"

T chirp(long j, long s, long n) { return half_turns((ulong)j * (j + s) % (2 * n), n); }

// Divided by sqrt(n).
T chirp_spectrum(long k, long s, long n) {
  const ulong b = abs(s - 2 * k);
  return half_turns(9 * n - b * b % (8 * n), 4 * n);
}

// Bluestein's filter: the chirp for j from -n to n, wrapped round into `count` elements.
kernel void fill_filter(uint first_group, global T* out, long count, long n) {
  const long at = ITEM_ID;
  if (at >= count) return;
  const long j = min(at, count - at);
  out[at] = j < n ? chirp(j, 0, n) : (T)(0);
}

// Lines of `stored` elements, each with a chirp of its own or its real part, or their spectra.
// With a positive `tolerance` they are not written but compared, and a difference sets `fault`.
kernel void known_lines(uint first_group, global REAL* data, global int* fault, long count, long n,
                        long stored, long inner, int is_real, int is_spectrum, REAL scale,
                        REAL tolerance) {
  const long at = ITEM_ID;
  if (at >= count) return;
  const long j = at / inner % stored;
  const long line = at / inner / stored * inner + at % inner;
  const long s = n % 2 + 2 * (line % (n / 2));
  T known = is_spectrum ? chirp_spectrum(j, s, n) : chirp(j, s, n);
  if (is_spectrum && is_real) known = (known + chirp_spectrum(-j, s, n) * (T)(1, -1)) / 2;
  const int parts = is_real && !is_spectrum ? 1 : 2;
  for (int part = 0; part < parts; ++part) {
    const REAL value = scale * (part == 0 ? known.x : known.y);
    if (tolerance == 0) {
      data[parts * at + part] = value;
    } else if (!(fabs(data[parts * at + part] - value) <= tolerance * scale)) {
      *fault = 1;
    }
  }
}
