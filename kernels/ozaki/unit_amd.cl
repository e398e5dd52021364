// AMD's matrix instructions, in blocks of 16 x 16. In each, lane l has line l % 16 of both operands
// and gets sums of column l % 16. With h = l / 16:
//
//   UNIT_WMMA 11, RDNA 3         all 16 depths, the same in both halves   rows 2 r + h
//   UNIT_WMMA 12, RDNA 4         8 of 16 depths, by h                     rows 8 h + r
//   UNIT_MFMA 16, CDNA 1 and 2   4 of 16 depths, by h                     rows 4 h + r
//   UNIT_MFMA 32, CDNA 3 and 4   8 of 32 depths, by h                     rows 4 h + r

#define PIECE_M 64
#define PIECE_N 64
#define BLOCK_M 16
#define BLOCK_N 16
#define FIRST_ROW(lane) ((lane) / 16 * 4 * RUNS)
#define COLUMN(lane) ((lane) % 16)

typedef int4 FragmentA;
typedef int4 FragmentB;

#ifdef UNIT_MFMA
#define LANES 64
#define STEPS 1
#define RUNS 1
typedef int4 Block;
INLINE int4 run_of(Block block, int run) { return block; }
#else
#define LANES 32
#define STEPS (UNIT_WMMA == 11 ? 4 : 2)
#define RUNS 2
typedef int8 Block;
INLINE int4 run_of(Block block, int run) { return run == 0 ? block.lo : block.hi; }
#endif

INLINE Block zero_block(void) { return 0; }

INLINE FragmentB load_b(global const uint4* slice, uint first, uint lane, uint step) {
  const uint chunks = 4 / STEPS;
  return as_int4(slice[chunk_in_slice(first + lane % 16, step * chunks + lane / 16 % chunks)]);
}

INLINE FragmentA load_a(global const uint4* slice, uint first, uint lane, uint step) {
#if UNIT_WMMA == 11
  // Lines are dealt to rows so that a lane's alternate rows are lines in a row.
  lane = lane % 2 * 8 + lane % 16 / 2;
#endif
  return load_b(slice, first, lane, step);
}

INLINE Block multiply(FragmentA a, FragmentB b, Block block) {
#if UNIT_WMMA == 11
  return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, a, true, b, block, false);
#elif UNIT_WMMA == 12
  block = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(true, a.lo, true, b.lo, block, false);
  return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(true, a.hi, true, b.hi, block, false);
#elif UNIT_MFMA == 16
  block = __builtin_amdgcn_mfma_i32_16x16x16i8(a.x, b.x, block, 0, 0, 0);
  block = __builtin_amdgcn_mfma_i32_16x16x16i8(a.y, b.y, block, 0, 0, 0);
  block = __builtin_amdgcn_mfma_i32_16x16x16i8(a.z, b.z, block, 0, 0, 0);
  return __builtin_amdgcn_mfma_i32_16x16x16i8(a.w, b.w, block, 0, 0, 0);
#else
  block = __builtin_amdgcn_mfma_i32_16x16x32_i8(as_long(a.lo), as_long(b.lo), block, 0, 0, 0);
  return __builtin_amdgcn_mfma_i32_16x16x32_i8(as_long(a.hi), as_long(b.hi), block, 0, 0, 0);
#endif
}
