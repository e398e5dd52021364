// Forward substitution with a lower triangle of SIDE rows, which is held by columns in local memory
// and padded with the identity.

#include "stacks.cl"

// Unrolled, the unknowns stay in a GPU's registers. A CPU would only compile for longer.
#if GROUP > 1
#define UNROLL_ON_GPU UNROLL
#else
#define UNROLL_ON_GPU
#endif

// Solves for `size` unknowns. The right-hand side's elements, and the solution's, lie at a stride.
INLINE void substitute(local const T* triangle, int size, global const T* source, long source_step,
                       global T* target, long target_step) {
  T x[SIDE];
  UNROLL_ON_GPU for (int i = 0; i < SIDE; ++i) x[i] = i < size ? source[i * source_step] : 0;
  UNROLL_ON_GPU for (int j = 0; j < SIDE; ++j) {
    x[j] /= triangle[j * SIDE + j];
    UNROLL_ON_GPU for (int i = j + 1; i < SIDE; ++i) x[i] -= triangle[j * SIDE + i] * x[j];
  }
  UNROLL_ON_GPU for (int i = 0; i < SIDE; ++i) {
    if (i < size) target[i * target_step] = x[i];
  }
}
