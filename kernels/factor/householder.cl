// The reflection H = I - tau v v' whose adjoint turns a vector into a real multiple of its first
// axis (LAPACK's larfg).

#include "factor/stacks.cl"

typedef struct {
  // v is `head` and then `scale` times the vector's tail. It is zero where nothing is reflected.
  // `head` has the phase of 1 / tau, and so is 1 for real vectors: v alone then fixes H.
  T head, scale;
  T tau;
  // The first element after the reflection.
  REAL image;
} Reflection;

// LAPACK leaves alone a real vector whose tail is zero. LINPACK, and so R, does `always` reflect.
INLINE Reflection reflection_for(T first, REAL tail_squared, bool always) {
  Reflection made = {ZERO, ZERO, ZERO, real_of(first)};
  if (!(tail_squared + imaginary_of(first) * imaginary_of(first) <= TINY)) {
    made.image = -copysign(sqrt(modulus_squared(first) + tail_squared), real_of(first));
    made.tau = (from_real(made.image) - first) / made.image;
    made.head = COMPLEX ? conjugate(made.tau) / sqrt(modulus_squared(made.tau)) : ONE;
    made.scale = quotient(made.head, first - from_real(made.image));
  } else if (always && real_of(first) != 0) {
    made = (Reflection){ONE, ZERO, from_real(2), -real_of(first)};
  }
  return made;
}
