// Precedes the functions that cpp/lazy/pass_text.cpp writes. RANK is the length of their `index`.

// A fused multiply-add would make a result depend on which operations shared a kernel.
#pragma OPENCL FP_CONTRACT OFF

#include "lazy/rounding.cl"

// The host passes both as arrays of longs, and the driver checks their sizes.
typedef struct {
  long offset;
  long stride[RANK];
} Layout;

typedef struct {
  long of[RANK];
} Extents;

INLINE long address(Layout layout, const long* index) {
  long sum = layout.offset;
  UNROLL for (int axis = 0; axis < RANK; ++axis) sum += index[axis] * layout.stride[axis];
  return sum;
}

// Spreads `position` over the axes from `first` to `last`, the first running fastest.
INLINE void unravel(long position, Extents extent, int first, int last, long* index) {
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    if (axis >= first && axis < last) {
      index[axis] = position % extent.of[axis];
      position /= extent.of[axis];
    }
  }
  index[last] = position;
}

// On a GPU, unrolling what few items run would only slow the build.
#if GROUP > 1
#define TAIL_LOOP _Pragma("unroll 1")
#else
#define TAIL_LOOP
#endif

// R's integers have no wrapping: what does not fit is NA.
#define int_or_na(x) ((x) > INT_MAX || (x) < -INT_MAX ? NA_int : (int)(x))
