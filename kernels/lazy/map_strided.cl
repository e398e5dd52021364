// Stores `element` for operands of any strides. A group covers a tile of GROUP * BATCH elements in
// axes 0 and 1, which is 2^width_bits wide. A square tile lets the cache serve a transposed
// operand.

GROUP_KERNEL(GROUP)
void map(uint first_group, Extents extent, int width_bits, uint tiles_across,
         uint tiles_down OPERAND_PARAMETERS) {
  const uint tile = GROUP_ID;
  const uint band = tile / tiles_across;
  const int height = GROUP * BATCH >> width_bits;
  const long left = (long)(tile % tiles_across) << width_bits;
  const long top = (long)(band % tiles_down) * height;
  long index[RANK];
  unravel(band / tiles_down, extent, 2, RANK - 1, index);

#if GROUP == 1
  const long right = min(extent.of[0], left + (1 << width_bits));
  for (index[1] = top; index[1] < min(extent.of[1], top + height); ++index[1]) {
    for (index[0] = left; index[0] < right; ++index[0]) {
      store(element(index OPERANDS), index OPERANDS);
    }
  }
#else
  index[0] = left + (get_local_id(0) & ((1 << width_bits) - 1));
  if (index[0] >= extent.of[0]) return;
  const long first_row = top + (get_local_id(0) >> width_bits);
  const int row_step = GROUP >> width_bits;
  if (BATCH > 1 && first_row + (BATCH - 1) * row_step < extent.of[1]) {
    RESULT values[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      index[1] = first_row + i * row_step;
      values[i] = element(index OPERANDS);
    }
    UNROLL for (int i = 0; i < BATCH; ++i) {
      index[1] = first_row + i * row_step;
      store(values[i], index OPERANDS);
    }
    return;
  }
  TAIL_LOOP for (index[1] = first_row; index[1] < extent.of[1]; index[1] += row_step) {
    store(element(index OPERANDS), index OPERANDS);
  }
#endif
}
