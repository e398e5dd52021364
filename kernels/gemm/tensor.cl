// Products on NVIDIA's tensor cores, through inline PTX. Each warp keeps a PIECE_M x PIECE_N piece
// of the tile in registers, while STAGES slices of A and B, each DEPTH deep, stream through local
// memory by asynchronous copies of COPY elements.
//
// Floats are split into two tf32 numbers each, and three products of those give full accuracy
// (Ootomo and Yokota, arXiv:2203.03341).

#include "gemm/common.cl"

#define STEP_DEPTH 8
#define BLOCKS_M (PIECE_M / 16)
#define BLOCKS_N (PIECE_N / 8)
#define STEPS (DEPTH / STEP_DEPTH)
#define QUARTETS (STEP_DEPTH / 4)
#define A_BYTES (TILE_M * DEPTH * SIZE)
#define STAGE_BYTES (A_BYTES + TILE_N * DEPTH * SIZE)
#define SIZE ((int)sizeof(T))

// A slice in local memory keeps its contiguous axis, which is the depth if it is `k_major`.
// Elements lie `along` that axis and `down` the other.
#define ALONG(k_major, tile) ((k_major) ? DEPTH : (tile))

// An element's byte in a slice. Copies are fastest if a 128-byte line stays whole, so bank
// conflicts are avoided by shuffling the 16-byte pieces within each line, and not by padding.
INLINE uint place(uint down, uint along, const int k_major, const int tile) {
  const uint shuffle = down % 4 * 32 + (k_major && SIZE == 4 ? down / 4 % 2 * 16 : 0);
  return ((down * ALONG(k_major, tile) + along) * SIZE) ^ shuffle;
}

// The place of the sum of two positions that share no bit. With a constant `step` it is nearly
// free.
INLINE uint moved(uint start, uint step) { return (start ^ step % 128) + step / 128 * 128; }

// One thread's part in copying an operand: threads lie along, and repeat down.
typedef struct {
  ulong from;
  long lead;
  uint to;
  int along_left, down_left;
} Copier;

#define COPIES(tile) ((tile)*DEPTH / (GROUP * COPY))

INLINE Copier copier(global const T* first, long lead, int outers, int depth, const int k_major,
                     const int tile) {
  const int along = (uint)get_local_id(0) * COPY % ALONG(k_major, tile);
  const int down = (uint)get_local_id(0) * COPY / ALONG(k_major, tile);
  const Copier copier = {(ulong)(first + down * lead + along), lead,
                         place(down, along, k_major, tile), (k_major ? depth : outers) - along,
                         (k_major ? outers : depth) - down};
  return copier;
}

// The compiler would keep a pointer for each copy, and run out of registers, if it saw this sum.
INLINE void move_source(Copier* copier, long elements) {
  asm volatile("add.s64 %0, %0, %1;" : "+l"(copier->from) : "l"(elements * SIZE));
}

// What lies outside the operand is not read, and becomes zero.
INLINE void start_copy(uint slice, Copier* copier, const int number, const int k_major,
                       const int tile) {
  const int step = GROUP * COPY / ALONG(k_major, tile);
  const uint to = moved(slice + copier->to, place(number * step, 0, k_major, tile));
  const int down_left = copier->along_left > 0 ? copier->down_left : 0;
#define COPY_ASYNC(cache)                                                          \
  asm volatile("{.reg .pred outside; setp.le.s32 outside, %2, %3; cp.async." cache \
               ".shared.global [%0], [%1], %4, outside;}" ::"r"(to),               \
               "l"(copier->from), "r"(down_left), "r"(number * step), "n"(COPY * SIZE))
#if COPY == WIDTH
  COPY_ASYNC("cg");
#else
  COPY_ASYNC("ca");
#endif
  if (number < COPIES(tile) - 1) {
    move_source(copier, step * copier->lead);
  } else {
    move_source(copier, k_major ? DEPTH - number * step * copier->lead : step * copier->lead);
    copier->along_left -= k_major ? DEPTH : 0;
    copier->down_left -= k_major ? 0 : DEPTH;
  }
}

// Starts one of `shares` equal shares of a stage's copies. The last share closes the stage.
INLINE void copy_share(uint stage, Copier* a, Copier* b, const int share, const int shares) {
  UNROLL for (int i = 0; i < COPIES(TILE_M) + COPIES(TILE_N); ++i) {
    if (i * shares / (COPIES(TILE_M) + COPIES(TILE_N)) != share) continue;
    if (i < COPIES(TILE_M)) {
      start_copy(stage, a, i, A_K_MAJOR, TILE_M);
    } else {
      start_copy(stage + A_BYTES, b, i - COPIES(TILE_M), B_K_MAJOR, TILE_N);
    }
  }
  if (share == shares - 1) asm volatile("cp.async.commit_group;");
}

#define AWAIT_ALL_STAGES_BUT(count)                                \
  asm volatile("cp.async.wait_group %0;" ::"n"(count) : "memory"); \
  barrier(CLK_LOCAL_MEM_FENCE)

// A thread's fragments of A and B for one step of the mma instruction, in its order. Of each block
// of 8 outer positions by 4 depths, thread t of a warp holds position t / 4 at depth t % 4.
typedef struct {
  T a[BLOCKS_M][2 * QUARTETS];
  T b[BLOCKS_N][QUARTETS];
} Step;

INLINE uint place_in_a(uint row, uint k) {
  return A_K_MAJOR ? place(row, k, 1, TILE_M) : place(k, row, 0, TILE_M);
}

INLINE uint place_in_b(uint column, uint k) {
  return B_K_MAJOR ? place(column, k, 1, TILE_N) : place(k, column, 0, TILE_N);
}

// The element at `moved(first, offset)`. Whole lines of 128 bytes are an index, so that they become
// the load's immediate offset.
INLINE T read_local(uint first, const uint offset) {
  local const T* in_first_line = (local const T*)(ulong)(first ^ offset % 128);
  return in_first_line[offset / 128 * (128 / SIZE)];
}

// `a_first` and `b_first` are the addresses of this thread's first elements in a stage.
INLINE Step read_step(uint a_first, uint b_first, const int k) {
  Step step;
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
    UNROLL for (int quartet = 0; quartet < QUARTETS; ++quartet) {
      step.b[j][quartet] = read_local(b_first, place_in_b(8 * j, k + 4 * quartet));
    }
  }
  // A's fragment is 16 rows tall, and alternates between its upper and lower half.
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
    UNROLL for (int e = 0; e < 2 * QUARTETS; ++e) {
      const int row = 16 * i + e % 2 * 8;
      const int quartet = e / 2;
      step.a[i][e] = read_local(a_first, place_in_a(row, k + 4 * quartet));
    }
  }
  return step;
}

#if SPLIT_FLOATS
INLINE void mma(float* out, const float* in, const float* a, const float* b) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11,%12,%13};"
      : "=f"(out[0]), "=f"(out[1]), "=f"(out[2]), "=f"(out[3])
      : "r"(as_uint(a[0])), "r"(as_uint(a[1])), "r"(as_uint(a[2])), "r"(as_uint(a[3])),
        "r"(as_uint(b[0])), "r"(as_uint(b[1])), "f"(in[0]), "f"(in[1]), "f"(in[2]), "f"(in[3]));
}

// Rounds to tf32's ten bits; the exact remainder is `low`.
INLINE void split(float whole, float* high, float* low) {
  *high = as_float((as_uint(whole) + 0x1000u) & 0xFFFFE000u);
  *low = whole - *high;
}

// Tensor cores round towards zero, so they sum only one slice, in `recent`, at a time.
INLINE void multiply_row(float sums[BLOCKS_N][4], float recent[BLOCKS_N][4], Step step, const int i,
                         const int s) {
  const float zeros[4] = {0, 0, 0, 0};
  float a_high[4], a_low[4], b_high[BLOCKS_N][2], b_low[BLOCKS_N][2];
  UNROLL for (int e = 0; e < 4; ++e) split(step.a[i][e], &a_high[e], &a_low[e]);
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
    UNROLL for (int e = 0; e < 2; ++e) split(step.b[j][e], &b_high[j][e], &b_low[j][e]);
    mma(recent[j], s == 0 ? zeros : recent[j], a_low, b_high[j]);
  }
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) mma(recent[j], recent[j], a_high, b_low[j]);
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) mma(recent[j], recent[j], a_high, b_high[j]);
  UNROLL for (int e = 0; e < 4 * BLOCKS_N; ++e) {
    if (s == STEPS - 1) sums[e / 4][e % 4] += recent[e / 4][e % 4];
  }
}
#else
INLINE void mma(double* sums, const double* a, const double* b) {
#if CAPABILITY >= 90
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  UNROLL for (int e = 0; e < 2 * QUARTETS; ++e) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(sums[e % 2 * 2]), "+d"(sums[e % 2 * 2 + 1])
                 : "d"(a[e]), "d"(b[e / 2]));
  }
#endif
}
#endif

#define FOR_EACH_SUM                                                                  \
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) UNROLL for (int j = 0; j < BLOCKS_N; ++j) \
      UNROLL for (int r = 0; r < 4; ++r)

GROUP_KERNEL(GROUP) void gemm(uint first_group, PRODUCT_PARAMETERS) {
  local char stages[STAGES * STAGE_BYTES] __attribute__((aligned(128)));
  Tile tile;
  if (!find_tile(GROUP_ID, product, gate, &tile)) return;

  const uint warp = (uint)get_local_id(0) / 32;
  const uint quad = (uint)get_local_id(0) % 32 / 4;
  const uint in_quad = (uint)get_local_id(0) % 4;
  const uint piece_row = warp % (TILE_M / PIECE_M) * PIECE_M;
  const uint piece_column = warp / (TILE_M / PIECE_M) * PIECE_N;
  const uint first_stage = (uint)(ulong)stages;
  const uint a_first = first_stage + place_in_a(piece_row + quad, in_quad);
  const uint b_first = first_stage + A_BYTES + place_in_b(piece_column + quad, in_quad);

  Copier a_copier = copier(a + tile.a, product.a.lead, tile.rows, tile.depth, A_K_MAJOR, TILE_M);
  Copier b_copier = copier(b + tile.b, product.b.lead, tile.columns, tile.depth, B_K_MAJOR, TILE_N);
  _Pragma("unroll 1") for (int stage = 0; stage < STAGES - 1; ++stage) {
    copy_share(first_stage + stage * STAGE_BYTES, &a_copier, &b_copier, 0, 1);
  }
  T sums[BLOCKS_M][BLOCKS_N][4], recent[BLOCKS_M][BLOCKS_N][4];
  FOR_EACH_SUM sums[i][j][r] = 0;
  AWAIT_ALL_STAGES_BUT(STAGES - 2);

  // The tensor cores must never wait, so each step's operands are read during the step before it,
  // and the copies are spread among the multiplications.
  uint reading = 0;
  uint writing = (STAGES - 1) * STAGE_BYTES;
  Step next = read_step(a_first, b_first, 0);
  _Pragma("unroll 1") for (int left = tile.depth; left > 0; left -= DEPTH) {
    const uint emptied = reading;
    UNROLL for (int s = 0; s < STEPS; ++s) {
      const Step step = next;
      if (s == STEPS - 1) {
        AWAIT_ALL_STAGES_BUT(STAGES - 2);
        reading = reading == (STAGES - 1) * STAGE_BYTES ? 0 : reading + STAGE_BYTES;
      }
      next = read_step(a_first + reading, b_first + reading, (s + 1) % STEPS * STEP_DEPTH);
      UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
#if SPLIT_FLOATS
        multiply_row(sums[i], recent[i], step, i, s);
#else
        UNROLL for (int j = 0; j < BLOCKS_N; ++j) mma(sums[i][j], step.a[i], step.b[j]);
#endif
        if (s < STEPS - 1) {
          copy_share(first_stage + writing, &a_copier, &b_copier, s * BLOCKS_M + i,
                     (STEPS - 1) * BLOCKS_M);
        }
      }
    }
    writing = emptied;
  }
  // Zeros are still on their way to memory that the next group will own.
  asm volatile("cp.async.wait_all;");

#define ROW (piece_row + 16 * i + r / 2 * 8 + quad)
#define COLUMN (piece_column + 8 * j + 2 * in_quad + r % 2)
  if (is_plain(product, tile, beta)) {
    FOR_EACH_SUM store_plainly(ROW, COLUMN, sums[i][j][r]);
  } else {
    FOR_EACH_SUM sums[i][j][r] =
        with_old_value(c, product, tile, ROW, COLUMN, alpha * sums[i][j][r], beta);
    FOR_EACH_SUM store_with_care(c, product, tile, ROW, COLUMN, sums[i][j][r]);
  }
}
