// Stores `element` in the order of the result's memory. A group covers GROUP * BATCH elements. With
// several axes there are fewer than 2^31, and index[RANK] is the position among them.

// Division by multiplication, after Granlund and Montgomery (1994).
typedef struct {
  uint divisor, multiplier, shift;
} Divider;

typedef struct {
  Divider of[RANK];
} Dividers;

INLINE void locate(long position, Dividers by, long* index) {
  uint rest = position;
  UNROLL for (int axis = 0; axis < RANK - 1; ++axis) {
    const uint quotient = (mul_hi(rest, by.of[axis].multiplier) + rest) >> by.of[axis].shift;
    index[axis] = rest - quotient * by.of[axis].divisor;
    rest = quotient;
  }
  index[RANK - 1] = RANK > 1 ? rest : position;
  index[RANK] = position;
}

GROUP_KERNEL(GROUP)
#if RANK > 1
void map(uint first_group, long count, Dividers by OPERAND_PARAMETERS) {
#else
void map(uint first_group, long count OPERAND_PARAMETERS) {
  const Dividers by = {{{0}}};
#endif
  const long start = (long)GROUP_ID * (GROUP * BATCH);
  const long end = min(count, start + GROUP * BATCH);
  const long first = start + get_local_id(0);
  long index[RANK + 1];
#if GROUP > 1 && BATCH > 1
  if (end == start + GROUP * BATCH) {
    // With no store or branch between them, the loads of a batch are in flight together.
    RESULT values[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      locate(first + i * GROUP, by, index);
      values[i] = element(index OPERANDS);
    }
    UNROLL for (int i = 0; i < BATCH; ++i) {
      locate(first + i * GROUP, by, index);
      store(values[i], index OPERANDS);
    }
    return;
  }
#endif
  TAIL_LOOP for (long position = first; position < end; position += GROUP) {
    locate(position, by, index);
    store(element(index OPERANDS), index OPERANDS);
  }
}
