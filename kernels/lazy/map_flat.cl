// Stores `element` for operands that are all contiguous. A group covers GROUP * BATCH elements.

GROUP_KERNEL(GROUP)
void map(uint first_group, global RESULT* out, long offset, long count OPERAND_PARAMETERS) {
  const long start = (long)GROUP_ID * (GROUP * BATCH);
  const long end = min(count, start + GROUP * BATCH);
  const long first = start + get_local_id(0);
  out += offset;
#if GROUP > 1
  if (end == start + GROUP * BATCH) {
    // With no store or branch between them, the loads of a batch are in flight together.
    RESULT values[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      const long index = first + i * GROUP;
      values[i] = element(&index OPERANDS);
    }
    UNROLL for (int i = 0; i < BATCH; ++i) out[first + i * GROUP] = values[i];
    return;
  }
#endif
  for (long index = first; index < end; index += GROUP) out[index] = element(&index OPERANDS);
}
