// mma.sync on sm_75, whose one shape is m8n8k16. Lane 4 g + t has four depths of line g of each
// operand, and gets columns 2 t and 2 t + 1 of row g. B is the instruction's first operand.

#define LANES 32
#define PIECE_M 64
#define PIECE_N 64
#define BLOCK_M 16
#define BLOCK_N 8
#define STEPS 1
#define RUNS 1
#define FIRST_ROW(lane) ((lane) % 4 * 4)
#define COLUMN(lane) ((lane) / 4)

typedef uint8 FragmentA;
typedef uint4 FragmentB;
typedef int4 Block;

INLINE Block zero_block(void) { return 0; }
INLINE int4 run_of(Block block, int run) { return block; }

INLINE FragmentA load_a(global const uint4* slice, uint first, uint lane, uint step) {
  return (uint8)(slice[chunk_in_slice(first + line_of_slot(lane / 4), lane % 4)],
                 slice[chunk_in_slice(first + line_of_slot(lane / 4 + 8), lane % 4)]);
}

INLINE FragmentB load_b(global const uint4* slice, uint first, uint lane, uint step) {
  return slice[chunk_in_slice(first + lane / 4, lane % 4)];
}

INLINE int2 mma(uint a, uint b, int2 sums) {
  int first = sums.x, second = sums.y;
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+r"(first), "+r"(second)
      : "r"(b), "r"(a));
  return (int2)(first, second);
}

INLINE int2 mma_chunks(uint4 a, uint4 b, int2 sums) {
  return mma(a.w, b.w, mma(a.z, b.z, mma(a.y, b.y, mma(a.x, b.x, sums))));
}

INLINE Block multiply(FragmentA a, FragmentB b, Block block) {
  return (int4)(mma_chunks(a.lo, b, block.lo), mma_chunks(a.hi, b, block.hi));
}
