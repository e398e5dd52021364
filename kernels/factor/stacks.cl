// What kernels on stacks of matrices share. They work in the type T, with groups of GROUP items.

#ifndef FACTOR_STACKS
#define FACTOR_STACKS

#include "factor/layout.shared.cl"
#include "factor/scalar.cl"

#define STACK(name) global T *name, StackLayout name##_layout

// An element of the matrix whose number is in the variable `matrix`.
#define AT(name, i, j)                                                                \
  name[name##_layout.offset + matrix * name##_layout.matrix + (i)*name##_layout.row + \
       (j)*name##_layout.column]

// Shares a range among the items of a group.
#define FOR_EACH(i, start, end) for (int i = (start) + get_local_id(0); i < (end); i += GROUP)

#define wait_for_group() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define wait_for_locals() barrier(CLK_LOCAL_MEM_FENCE)

#define EPSILON_float FLT_EPSILON
#define EPSILON_double DBL_EPSILON
#define SMALLEST_float FLT_MIN
#define SMALLEST_double DBL_MIN
#define EPSILON PASTE(EPSILON_, REAL)
// For data scaled to 1. Anything smaller is negligible, and this large has lost nothing to
// underflow.
#define TINY (PASTE(SMALLEST_, REAL) / EPSILON / EPSILON)

// Sums each of `count` runs of GROUP numbers into the run's first place.
INLINE void sum_over_group(local T* runs, int count) {
  wait_for_group();
  UNROLL for (int size = GROUP; size > 1; size = (size + 7) / 8) {
    const int sums = (size + 7) / 8;
    FOR_EACH(slot, 0, count * sums) {
      local T* run = runs + slot / sums * GROUP + slot % sums;
      T sum = ZERO;
      UNROLL for (int i = 0; i < size; i += sums) sum += run[i];
      *run = sum;
    }
    wait_for_group();
  }
}

#endif
