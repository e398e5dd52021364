// Products on NVIDIA's tensor cores, through inline PTX. Each warp keeps a PIECE_M x PIECE_N piece
// of the tile in registers, while STAGES slices of A and B, each DEPTH deep, stream through local
// memory by asynchronous copies of COPY elements.
//
// Sums are doubles, whatever T is: the compute cards' units for doubles are as fast as their plain
// float arithmetic. With SPLIT_FLOATS, each float is instead split into two tf32 numbers, and three
// products of those give full accuracy.

#include "gemm/common.cl"
#include "gemm/splittable.cl"
#include "gemm/staged_tile.cl"

// Complex fragments take twice the registers.
#define STEP_DEPTH (COMPLEX ? 4 : 8)
#define BLOCKS_M (PIECE_M / 16)
#define BLOCKS_N (PIECE_N / 8)
#define STEPS (DEPTH / STEP_DEPTH)
#define QUARTETS (STEP_DEPTH / 4)
#define A_BYTES (TILE_M * DEPTH * SIZE)
#define AB_BYTES (A_BYTES + TILE_N * DEPTH * SIZE)
#define WEIGHTED (A_WEIGHTED || B_WEIGHTED)
#define STAGE_BYTES (AB_BYTES + (WEIGHTED ? (DEPTH * SIZE + 127) / 128 * 128 : 0))
#define MAY_SHARE (TILE_M == TILE_N && TILE_M <= 64 && A_K_MAJOR == B_K_MAJOR)
// The last slices need no more copies, and their last steps may be empty. A small tile takes them
// in a loop of their own, which is all that a shallow product runs.
#define HAS_TAIL (TILE_M * TILE_N * (1 + COMPLEX) <= 64 * 64 && !WEIGHTED && !SPLIT_FLOATS)
#define SIZE ((int)sizeof(T))

// A slice in local memory keeps its contiguous axis, which is the depth if it is `k_major`.
// Elements lie `along` that axis and `down` the other.
#define ALONG(k_major, tile) ((k_major) ? DEPTH : (tile))

// An element's byte in a slice. Copies are fastest if a 128-byte line stays whole, so bank
// conflicts are avoided by shuffling the 16-byte pieces within each line, and not by padding.
INLINE uint place(uint down, uint along, const int k_major, const int tile) {
  const uint shuffle = k_major && SIZE == 16  ? down % 2 * 64
                       : k_major && SIZE == 4 ? down % 4 * 32 + down / 4 % 2 * 16
                                              : down % 4 * 32;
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

// A stage holds the weights of the next, so that a barrier lies between their copy and their use.
// The first DEPTH threads each copy one.
INLINE void copy_weight(uint stage, Copier* weights) {
  if (get_local_id(0) < DEPTH) {
    asm volatile(
        "{.reg .pred outside; setp.le.s32 outside, %2, 0;"
        "cp.async.ca.shared.global [%0], [%1], %3, outside;}" ::"r"(stage + weights->to),
        "l"(weights->from), "r"(weights->along_left), "n"(SIZE));
  }
  move_source(weights, DEPTH);
  weights->along_left -= DEPTH;
}

typedef struct {
  Copier a, b, weights;
  bool is_shared;
} Copiers;

#define MOST_COPIES COPIES(TILE_M > TILE_N ? TILE_M : TILE_N)
#define STAGE_COPIES (COPIES(TILE_M) + COPIES(TILE_N))

// Starts one of `shares` equal shares of a stage's copies. The last share closes the stage.
INLINE void copy_share(uint stage, Copiers* copiers, const int share, const int shares) {
  UNROLL for (int turn = 0; turn < (STAGE_COPIES + shares - 1) / shares; ++turn) {
    const int i = (share * STAGE_COPIES + shares - 1) / shares + turn;
    if (i * shares / STAGE_COPIES != share) continue;
    if (i < COPIES(TILE_M)) {
      start_copy(stage, &copiers->a, i, A_K_MAJOR, TILE_M);
    } else if (!copiers->is_shared) {
      start_copy(stage + A_BYTES, &copiers->b, i - COPIES(TILE_M), B_K_MAJOR, TILE_N);
    }
  }
  if (share < shares - 1) return;
  if (WEIGHTED) copy_weight(stage, &copiers->weights);
  asm volatile("cp.async.commit_group;");
}

typedef union {
#if COPY > 1
  uint4 whole;
#else
  T whole;
#endif
  T at[COPY];
} Copied;

// A thread weighs what it has copied itself, which needs no barrier.
INLINE void weigh_slice(uint to, local const T* weights, const int k_major, const int tile,
                        const int share, const int shares) {
  const int step = GROUP * COPY / ALONG(k_major, tile);
  const uint first = (uint)get_local_id(0) * COPY;
  weights += k_major ? first % DEPTH : first / tile;
  UNROLL for (int turn = 0; turn < (MOST_COPIES + shares - 1) / shares; ++turn) {
    const int number = turn * shares + share;
    if (number >= COPIES(tile)) continue;
    local Copied* mine = (local Copied*)(ulong)moved(to, place(number * step, 0, k_major, tile));
    Copied values = {mine->whole};
    UNROLL for (int e = 0; e < COPY; ++e) values.at[e] *= weights[k_major ? e : number * step];
    mine->whole = values.whole;
  }
}

// One of `shares` equal shares of the work on a stage. `before` is the stage before it.
INLINE void weigh_share(uint stage, uint before, const Copiers* copiers, const int share,
                        const int shares) {
  local const T* weights = (local const T*)(ulong)(before + AB_BYTES);
  if (A_WEIGHTED) weigh_slice(stage + copiers->a.to, weights, A_K_MAJOR, TILE_M, share, shares);
  if (B_WEIGHTED && !copiers->is_shared) {
    weigh_slice(stage + A_BYTES + copiers->b.to, weights, B_K_MAJOR, TILE_N, share, shares);
  }
}

#define AWAIT_OWN_COPIES_BUT(count) asm volatile("cp.async.wait_group %0;" ::"n"(count) : "memory")
#define AWAIT_ALL_STAGES_BUT(count) \
  AWAIT_OWN_COPIES_BUT(count);      \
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

// The arguments are the addresses of this thread's first elements in a stage.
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
typedef float Sum;

INLINE void mma(float* out, const float* in, const float* a, const float* b) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11,%12,%13};"
      : "=f"(out[0]), "=f"(out[1]), "=f"(out[2]), "=f"(out[3])
      : "r"(as_uint(a[0])), "r"(as_uint(a[1])), "r"(as_uint(a[2])), "r"(as_uint(a[3])),
        "r"(as_uint(b[0])), "r"(as_uint(b[1])), "f"(in[0]), "f"(in[1]), "f"(in[2]), "f"(in[3]));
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
typedef double Sum;

INLINE void mma(double* sums, const double* a, const double* b) {
#if CAPABILITY >= 90 && COMPLEX
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#elif CAPABILITY >= 90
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

#if COMPLEX
INLINE double with_sign(double x, uint sign) {
  uint2 words = as_uint2(x);
  words.y ^= sign;
  return as_double(words);
}

// `sign` is the sign bit if A is conjugated.
INLINE void multiply_row(double real[BLOCKS_N][4], double imaginary[BLOCKS_N][4], Step step,
                         const int i, uint sign) {
  double a_real[2], a_imaginary[2], a_negated[2], b_real[BLOCKS_N], b_imaginary[BLOCKS_N];
  UNROLL for (int e = 0; e < 2; ++e) {
    a_real[e] = step.a[i][e].x;
    a_imaginary[e] = with_sign(step.a[i][e].y, sign);
    a_negated[e] = with_sign(step.a[i][e].y, sign ^ 0x80000000u);
  }
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
    b_real[j] = step.b[j][0].x;
    b_imaginary[j] = step.b[j][0].y;
    mma(real[j], a_real, &b_real[j]);
    mma(imaginary[j], a_real, &b_imaginary[j]);
  }
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
    mma(real[j], a_negated, &b_imaginary[j]);
    mma(imaginary[j], a_imaginary, &b_real[j]);
  }
}
#else
INLINE void multiply_row(double sums[BLOCKS_N][4], Step step, const int i) {
  const double a[4] = {step.a[i][0], step.a[i][1], step.a[i][2], step.a[i][3]};
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
    const double b[2] = {step.b[j][0], step.b[j][1]};
    mma(sums[j], a, b);
  }
}
#endif
#endif

#if SPLIT_FLOATS
#define MULTIPLY_ROW(step, i, s) multiply_row(sums[i], others[i], step, i, s)
#elif COMPLEX
#define MULTIPLY_ROW(step, i, s) multiply_row(sums[i], others[i], step, i, a_sign)
#else
#define MULTIPLY_ROW(step, i, s) multiply_row(sums[i], step, i)
#endif

INLINE uint stage_after(uint stage) {
  return stage == (STAGES - 1) * STAGE_BYTES ? 0 : stage + STAGE_BYTES;
}

#define FOR_EACH_SUM                                                                  \
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) UNROLL for (int j = 0; j < BLOCKS_N; ++j) \
      UNROLL for (int r = 0; r < 4; ++r)

GROUP_KERNEL(GROUP) void gemm(uint first_group, PRODUCT_PARAMETERS) {
  local char stages[STAGES * STAGE_BYTES > STAGED_BYTES ? STAGES * STAGE_BYTES : STAGED_BYTES]
      __attribute__((aligned(128)));
  Tile tile;
  if (!find_tile(GROUP_ID, product, gate, &tile)) return;

  const uint warp = (uint)get_local_id(0) / 32;
  const uint quad = (uint)get_local_id(0) % 32 / 4;
  const uint in_quad = (uint)get_local_id(0) % 4;
  const uint piece_row = warp % (TILE_M / PIECE_M) * PIECE_M;
  const uint piece_column = warp / (TILE_M / PIECE_M) * PIECE_N;
  const uint first_stage = (uint)(ulong)stages;
  const uint a_first = first_stage + place_in_a(piece_row + quad, in_quad);
  a += tile.a;
  b += tile.b;
  // On the diagonal of X'X, one copy of a slice serves as both operands.
  const bool is_shared = MAY_SHARE && product.symmetric && tile.row == tile.column;
  const uint b_first =
      first_stage + (is_shared ? 0 : A_BYTES) + place_in_b(piece_column + quad, in_quad);

  const int item = get_local_id(0);
  Copiers copiers = {
      copier(a, product.a.lead, tile.rows, tile.depth, A_K_MAJOR, TILE_M),
      copier(b, product.b.lead, tile.columns, tile.depth, B_K_MAJOR, TILE_N),
      {(ulong)(weights + tile.weights + item), 0, AB_BYTES + item * SIZE, tile.depth - item, 0},
      is_shared};
  const uint last_stage = first_stage + (STAGES - 1) * STAGE_BYTES;
  if (WEIGHTED) copy_weight(last_stage, &copiers.weights);
  _Pragma("unroll 1") for (int stage = 0; stage < STAGES - 1; ++stage) {
    if (HAS_TAIL && stage * DEPTH >= tile.depth) break;
    copy_share(first_stage + stage * STAGE_BYTES, &copiers, 0, 1);
  }
  if (beta != 0 && tile.depth <= 1024) prefetch_tile(c, product, tile);
  // The others are the imaginary parts, or the recent sums of split floats.
  Sum sums[BLOCKS_M][BLOCKS_N][4], others[BLOCKS_M][BLOCKS_N][4];
  FOR_EACH_SUM sums[i][j][r] = others[i][j][r] = 0;
  // A conj(B) is conj(conj(A) B).
  const uint a_sign = product.conjugates_a != product.conjugates_b ? 0x80000000u : 0;
  AWAIT_ALL_STAGES_BUT(STAGES - 2);
  if (WEIGHTED) {
    weigh_share(first_stage, last_stage, &copiers, 0, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // The tensor cores must never wait, so each step's operands are read during the step before it,
  // and the copies are spread among the multiplications.
  uint reading = 0;
  uint writing = (STAGES - 1) * STAGE_BYTES;
  Step next = read_step(a_first, b_first, 0);
  int left = tile.depth;
  _Pragma("unroll 1") for (; left > (HAS_TAIL ? (STAGES - 1) * DEPTH : 0); left -= DEPTH) {
    const uint emptied = reading;
    const uint following = stage_after(reading);
    UNROLL for (int s = 0; s < STEPS; ++s) {
      const Step step = next;
      if (s == STEPS - 1) {
        AWAIT_ALL_STAGES_BUT(STAGES - 2);
        reading = following;
      }
      next = read_step(a_first + reading, b_first + reading, (s + 1) % STEPS * STEP_DEPTH);
      UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
        MULTIPLY_ROW(step, i, s);
#if WEIGHTED
        if (s == STEPS - 2) {
          if (i == 0) AWAIT_OWN_COPIES_BUT(STAGES - 3);
          weigh_share(first_stage + following, first_stage + reading, &copiers, i, BLOCKS_M);
        }
#endif
        if (s < STEPS - 1) {
          copy_share(first_stage + writing, &copiers, s * BLOCKS_M + i, (STEPS - 1) * BLOCKS_M);
        }
      }
    }
    writing = emptied;
  }
  // The last slices, or zeros, are still on their way to the stages.
  AWAIT_ALL_STAGES_BUT(0);
#if HAS_TAIL
  _Pragma("unroll 1") for (int k = 0; k < left; k += STEP_DEPTH) {
    const Step step = read_step(moved(a_first + reading, place_in_a(0, (uint)k % DEPTH)),
                                moved(b_first + reading, place_in_b(0, (uint)k % DEPTH)), 0);
    UNROLL for (int i = 0; i < BLOCKS_M; ++i) MULTIPLY_ROW(step, i, 0);
    if ((k + STEP_DEPTH) % DEPTH == 0) reading = stage_after(reading);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  local T* staged = (local T*)stages;
  local T* mine = staged + piece_row + quad + (piece_column + 2 * in_quad) * STAGED_PITCH;
  FOR_EACH_SUM {
#if COMPLEX
    const REAL imaginary = others[i][j][r];
    const T sum = (T)((REAL)sums[i][j][r], product.conjugates_b ? 0 - imaginary : imaginary);
#else
    const T sum = sums[i][j][r];
#endif
    mine[16 * i + r / 2 * 8 + (8 * j + r % 2) * STAGED_PITCH] = sum;
  }
  store_staged(c, product, tile, staged, alpha, beta);
}
