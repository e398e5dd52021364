#include "gemm/splittable.cl"

// Sets `gate` if any of the floats cannot be split for the tensor cores.
kernel void flag_unsplittable(uint first_group, global const float* values, long offset, long count,
                              global int* gate) {
  bool found = false;
  const long first = (long)GROUP_ID * get_local_size(0) * 8 + get_local_id(0);
  UNROLL for (int i = 0; i < 8; ++i) {
    found |= is_unsplittable(values[offset + min(first + i * (long)get_local_size(0), count - 1)]);
  }
  if (found) *gate = 1;
}
