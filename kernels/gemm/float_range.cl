// Sets `gate` if a float lies where splitting it for the tensor cores would lose accuracy or
// overflow. Infinities and NaNs count, so that they always meet plain arithmetic.
kernel void flag_unsplittable(uint first_group, global const float* values, long offset, long count,
                              global int* gate) {
  bool unsplittable = false;
  const long first = (long)GROUP_ID * get_local_size(0) * 8 + get_local_id(0);
  UNROLL for (int i = 0; i < 8; ++i) {
    const float size = fabs(values[offset + min(first + i * (long)get_local_size(0), count - 1)]);
    unsplittable |= !(size <= 0x1p50f) | ((size < 0x1p-100f) & (size != 0));
  }
  if (unsplittable) *gate = 1;
}
