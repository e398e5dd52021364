// No matrix unit: each item multiplies chunks by itself. A GPU's item has 8 x 8 sums, and takes dot
// products of four bytes by the instruction that the host names, if any. A CPU's has 4 x 4.

#define STEPS 4
#define RUNS 1

#ifdef UNIT_CPU
#define LANES 1
#define PIECE_M 4
#define PIECE_N 4
#define BLOCK_M 4
#define BLOCK_N 1

// A sum stays a vector until it is stored.
typedef int8 Sum;

INLINE Sum dot_chunks(uint4 a, uint4 b, Sum sum) {
  const int16 terms = convert_int16(as_char16(a)) * convert_int16(as_char16(b));
  return sum + (terms.even + terms.odd);
}

INLINE int total(Sum sum) {
  const int4 halves = sum.lo + sum.hi;
  return halves.x + halves.y + halves.z + halves.w;
}
#else
#define LANES 32
#define PIECE_M 64
#define PIECE_N 32
#define BLOCK_M 32
#define BLOCK_N 4

typedef int Sum;

INLINE int dot_words(uint a, uint b, int sum) {
#if defined(DOT_NVIDIA)
  asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#elif defined(DOT_AMD)
  return __builtin_amdgcn_sdot4(as_int(a), as_int(b), sum, false);
#elif DOT_KHRONOS && defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
  return sum + dot_4x8packed_ss_int(a, b);
#else
  const int4 terms = signed_bytes(a) * signed_bytes(b);
  return sum + terms.x + terms.y + terms.z + terms.w;
#endif
}

INLINE Sum dot_chunks(uint4 a, uint4 b, Sum sum) {
  return dot_words(a.w, b.w, dot_words(a.z, b.z, dot_words(a.y, b.y, dot_words(a.x, b.x, sum))));
}

INLINE int total(Sum sum) { return sum; }
#endif

#define FIRST_ROW(lane) ((lane) % 8 * 4)
#define COLUMN(lane) ((lane) / 8)

typedef struct {
  uint4 rows[4];
} FragmentA;
typedef uint4 FragmentB;
typedef struct {
  Sum rows[4];
} Block;

INLINE Block zero_block(void) {
  Block block;
  UNROLL for (int r = 0; r < 4; ++r) block.rows[r] = 0;
  return block;
}

INLINE int4 run_of(Block block, int run) {
  return (int4)(total(block.rows[0]), total(block.rows[1]), total(block.rows[2]),
                total(block.rows[3]));
}

INLINE FragmentA load_a(global const uint4* slice, uint first, uint lane, uint step) {
  FragmentA a;
  UNROLL for (int r = 0; r < 4; ++r) {
    a.rows[r] = slice[chunk_in_slice(first + FIRST_ROW(lane) + r, step)];
  }
  return a;
}

INLINE FragmentB load_b(global const uint4* slice, uint first, uint lane, uint step) {
  return slice[chunk_in_slice(first + COLUMN(lane), step)];
}

INLINE Block multiply(FragmentA a, FragmentB b, Block block) {
  UNROLL for (int r = 0; r < 4; ++r) block.rows[r] = dot_chunks(a.rows[r], b, block.rows[r]);
  return block;
}
