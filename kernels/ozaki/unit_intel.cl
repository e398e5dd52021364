// cl_intel_subgroup_matrix_multiply_accumulate, on sub-groups of UNIT_XMX items, which must be the
// device's least size. A block is 8 rows by that many columns, and a step 32 deep. Each lane has
// its share of the depths of all 8 rows, and the whole of one column.

#define LANES UNIT_XMX
#define WAVE get_sub_group_id()
#define LANE get_sub_group_local_id()
#define WAVE_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(LANES)))
#define PIECE_M 32
#define PIECE_N (2 * LANES)
#define BLOCK_M 8
#define BLOCK_N LANES
#define STEPS 2
#define RUNS 2
#define FIRST_ROW(lane) 0
#define COLUMN(lane) (lane)

#if LANES == 8
typedef int Share;
typedef int8 FragmentA;
#else
typedef short Share;
typedef short8 FragmentA;
#endif
typedef int8 FragmentB;
typedef int8 Block;

INLINE Block zero_block(void) { return 0; }
INLINE int4 run_of(Block block, int run) { return run == 0 ? block.lo : block.hi; }

INLINE FragmentA load_a(global const uint4* slice, uint first, uint lane, uint step) {
  const uint chunk = 2 * step + lane / (LANES / 2);
#define ROW(r) ((global const Share*)(slice + chunk_in_slice(first + r, chunk)))[lane % (LANES / 2)]
  return (FragmentA)(ROW(0), ROW(1), ROW(2), ROW(3), ROW(4), ROW(5), ROW(6), ROW(7));
}

INLINE FragmentB load_b(global const uint4* slice, uint first, uint lane, uint step) {
  return as_int8((uint8)(slice[chunk_in_slice(first + lane, 2 * step)],
                         slice[chunk_in_slice(first + lane, 2 * step + 1)]));
}

INLINE Block multiply(FragmentA a, FragmentB b, Block block) {
  return intel_sub_group_i8_i8_matrix_mad_k32(a, b, block);
}
