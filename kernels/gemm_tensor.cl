// Products on NVIDIA's tensor cores, through inline PTX. Each warp keeps a PIECE_M x PIECE_N piece
// of the tile in registers, while STAGES slices of A and B, each DEPTH deep, stream through local
// memory by asynchronous copies of COPY elements.
//
// Floats are split into two tf32 numbers each, and three products of those give full accuracy
// (Ootomo and Yokota, arXiv:2203.03341).

#include "gemm_common.cl"

#define PAIR PASTE(T, 2)
#define THREADS (32 * (TILE_M / PIECE_M) * (TILE_N / PIECE_N))
#define BLOCKS_M (PIECE_M / 16)
#define BLOCKS_N (PIECE_N / 16)
#define STEPS (DEPTH / 8)

// A slice in local memory keeps its contiguous axis. The padding avoids bank conflicts.
#define PADDING (16 / (int)sizeof(T))
#define SLOT(deep, tile, outer, k) \
  ((deep) ? (k) / 8 * ((tile) * 8 + 8) + (outer) * 8 + (k) % 8 : (k) * ((tile) + PADDING) + (outer))
#define A_SLOTS SLOT(A_DEEP, TILE_M, 0, DEPTH)
#define STAGE_SLOTS (A_SLOTS + SLOT(B_DEEP, TILE_N, 0, DEPTH))

// Copies `bytes` and fills the rest of COPY elements with zeros.
INLINE void copy_async(local T* to, global const T* from, int bytes) {
  if (COPY * sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((uint)(ulong)to),
                 "l"((ulong)from), "r"(bytes));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"((uint)(ulong)to),
                 "l"((ulong)from), "r"(bytes), "n"((int)sizeof(T)));
  }
}

// Threads lie along the contiguous axis, and repeat down the other.
#define ALONG(deep, tile) ((deep) ? DEPTH : (tile))
#define MY_ALONG(deep, tile) ((uint)get_local_id(0) * COPY % ALONG(deep, tile))
#define MY_DOWN(deep, tile) ((uint)get_local_id(0) * COPY / ALONG(deep, tile))

INLINE void copy_slice(local T* slice, global const T* from, long lead, int outer_left,
                       int depth_left, const int deep, const int tile) {
  const int along = MY_ALONG(deep, tile);
  const int down = MY_DOWN(deep, tile);
  const int step = THREADS * COPY / ALONG(deep, tile);
  const int copies = tile * DEPTH / (THREADS * COPY);
  local T* to = slice + (deep ? SLOT(1, tile, down, along) : SLOT(0, tile, along, down));
  const int to_step = deep ? SLOT(1, tile, step, 0) : SLOT(0, tile, 0, step);
  if (outer_left == tile && depth_left >= DEPTH) {
    UNROLL for (int i = 0; i < copies; ++i, from += step * lead) {
      copy_async(to + i * to_step, from, COPY * sizeof(T));
    }
  } else {
    const int bytes = clamp((deep ? depth_left : outer_left) - along, 0, COPY) * sizeof(T);
    const int down_left = (deep ? outer_left : depth_left) - down;
    UNROLL for (int i = 0; i < copies; ++i, from += step * lead) {
      copy_async(to + i * to_step, from, i * step < down_left ? bytes : 0);
    }
  }
}

// A thread's share of a block of 16 outer positions by 8 depths: [depth][outer].
typedef struct {
  T at[2][2];
} Fragment;

// The instruction does not care which positions and depths a thread holds, if A, B and C agree.
// So each holds those that it can read in pairs.
#define OUTER(deep, quad, which) ((deep) ? (quad) + 8 * (which) : 2 * (quad) + (which))

INLINE Fragment read_fragment(local const T* first, const int deep, const int tile) {
  const PAIR low = *(local const PAIR*)first;
  const PAIR high = *(local const PAIR*)(first + (deep ? SLOT(1, tile, 8, 0) : SLOT(0, tile, 0, 1)));
  const Fragment fragment = {{{low.x, deep ? high.x : low.y}, {deep ? low.y : high.x, high.y}}};
  return fragment;
}

#if SPLIT_FLOATS
INLINE void mma(float* out, const float* in, Fragment a, Fragment b, int side) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11,%12,%13};"
      : "=f"(out[0]), "=f"(out[1]), "=f"(out[2]), "=f"(out[3])
      : "r"(as_uint(a.at[0][0])), "r"(as_uint(a.at[0][1])), "r"(as_uint(a.at[1][0])),
        "r"(as_uint(a.at[1][1])), "r"(as_uint(b.at[0][side])), "r"(as_uint(b.at[1][side])),
        "f"(in[0]), "f"(in[1]), "f"(in[2]), "f"(in[3]));
}

// Rounds to tf32's ten bits; the exact remainder is `low`.
INLINE void split(Fragment whole, Fragment* high, Fragment* low) {
  UNROLL for (int i = 0; i < 4; ++i) {
    const float value = whole.at[i / 2][i % 2];
    const float rounded = as_float((as_uint(value) + 0x1000u) & 0xFFFFE000u);
    high->at[i / 2][i % 2] = rounded;
    low->at[i / 2][i % 2] = value - rounded;
  }
}
#elif CAPABILITY >= 90
INLINE void mma(double* sums, Fragment a, Fragment b, int side) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a.at[0][0]), "d"(a.at[0][1]), "d"(a.at[1][0]), "d"(a.at[1][1]), "d"(b.at[0][side]),
        "d"(b.at[1][side]));
}
#else
INLINE void mma(double* sums, Fragment a, Fragment b, int side) {
  UNROLL for (int i = 0; i < 4; ++i) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(sums[i % 2 * 2]), "+d"(sums[i % 2 * 2 + 1])
                 : "d"(a.at[i / 2][i % 2]), "d"(b.at[i / 2][side]));
  }
}
#endif

typedef struct {
  Fragment a[BLOCKS_M];
  Fragment b[BLOCKS_N];
} Step;

INLINE Step read_step(local const T* a_first, local const T* b_first, int k) {
  Step step;
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
    step.b[j] = read_fragment(b_first + SLOT(B_DEEP, TILE_N, 16 * j, k), B_DEEP, TILE_N);
  }
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
    step.a[i] = read_fragment(a_first + SLOT(A_DEEP, TILE_M, 16 * i, k), A_DEEP, TILE_M);
  }
  return step;
}

typedef T Sums[BLOCKS_M][2 * BLOCKS_N][4];

// With `restart`, the old sums are dropped.
INLINE void multiply_step(Sums sums, Step step, const bool restart) {
#if SPLIT_FLOATS
  const float zeros[4] = {0, 0, 0, 0};
  Step high, low;
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) split(step.b[j], &high.b[j], &low.b[j]);
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
    split(step.a[i], &high.a[i], &low.a[i]);
    UNROLL for (int j = 0; j < 2 * BLOCKS_N; ++j) {
      mma(sums[i][j], restart ? zeros : sums[i][j], low.a[i], high.b[j / 2], j % 2);
    }
    UNROLL for (int j = 0; j < 2 * BLOCKS_N; ++j) {
      mma(sums[i][j], sums[i][j], high.a[i], low.b[j / 2], j % 2);
    }
    UNROLL for (int j = 0; j < 2 * BLOCKS_N; ++j) {
      mma(sums[i][j], sums[i][j], high.a[i], high.b[j / 2], j % 2);
    }
  }
#else
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
    UNROLL for (int j = 0; j < 2 * BLOCKS_N; ++j) mma(sums[i][j], step.a[i], step.b[j / 2], j % 2);
  }
#endif
}

#define FOR_EACH_SUM                             \
  UNROLL for (int i = 0; i < BLOCKS_M; ++i)      \
  UNROLL for (int j = 0; j < 2 * BLOCKS_N; ++j) \
  UNROLL for (int r = 0; r < 4; ++r)

GROUP_KERNEL(THREADS) void gemm(PRODUCT_PARAMETERS) {
  local T stages[STAGES * STAGE_SLOTS] __attribute__((aligned(16)));
  Tile tile;
  if (!find_tile(product, gate, &tile)) return;

  const int warp = get_local_id(0) / 32;
  const int quad = get_local_id(0) % 32 / 4;
  const int in_quad = get_local_id(0) % 4;
  const int piece_row = warp % (TILE_M / PIECE_M) * PIECE_M;
  const int piece_column = warp / (TILE_M / PIECE_M) * PIECE_N;
  local const T* a_first = stages + SLOT(A_DEEP, TILE_M, piece_row + OUTER(A_DEEP, quad, 0), 2 * in_quad);
  local const T* b_first =
      stages + A_SLOTS + SLOT(B_DEEP, TILE_N, piece_column + OUTER(B_DEEP, quad, 0), 2 * in_quad);

  a += tile.a + MY_DOWN(A_DEEP, TILE_M) * product.a.lead + MY_ALONG(A_DEEP, TILE_M);
  b += tile.b + MY_DOWN(B_DEEP, TILE_N) * product.b.lead + MY_ALONG(B_DEEP, TILE_N);
  int uncopied = tile.depth;
#define COPY_NEXT_SLICES(stage)                                                                  \
  if (uncopied > 0) {                                                                            \
    copy_slice(stages + (stage), a, product.a.lead, tile.rows, uncopied, A_DEEP, TILE_M);        \
    copy_slice(stages + (stage) + A_SLOTS, b, product.b.lead, tile.columns, uncopied, B_DEEP, TILE_N); \
  }                                                                                              \
  asm volatile("cp.async.commit_group;");                                                        \
  a += A_DEEP ? DEPTH : DEPTH * product.a.lead;                                                  \
  b += B_DEEP ? DEPTH : DEPTH * product.b.lead;                                                  \
  uncopied -= DEPTH
#define AWAIT_OLDEST_SLICES                                         \
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory"); \
  barrier(CLK_LOCAL_MEM_FENCE)

  _Pragma("unroll 1") for (int stage = 0; stage < STAGES - 1; ++stage) {
    COPY_NEXT_SLICES(stage * STAGE_SLOTS);
  }
  Sums sums;
  FOR_EACH_SUM sums[i][j][r] = 0;
  AWAIT_OLDEST_SLICES;

  // Each step's fragments are read while the step before it multiplies.
  int reading = 0;
  int writing = (STAGES - 1) * STAGE_SLOTS;
  Step next = read_step(a_first, b_first, 0);
  _Pragma("unroll 1") for (int left = tile.depth; left > 0; left -= DEPTH) {
    COPY_NEXT_SLICES(writing);
    writing = reading;
#if SPLIT_FLOATS
    // Tensor cores round towards zero, so they sum only one slice at a time.
    Sums recent;
#endif
    UNROLL for (int s = 1; s <= STEPS; ++s) {
      const Step current = next;
      if (s == STEPS) {
        AWAIT_OLDEST_SLICES;
        reading = reading == (STAGES - 1) * STAGE_SLOTS ? 0 : reading + STAGE_SLOTS;
      }
      next = read_step(a_first + reading, b_first + reading, s % STEPS * 8);
#if SPLIT_FLOATS
      multiply_step(recent, current, s == 1);
#else
      multiply_step(sums, current, false);
#endif
    }
#if SPLIT_FLOATS
    FOR_EACH_SUM sums[i][j][r] += recent[i][j][r];
#endif
  }

#define ROW (piece_row + 16 * i + OUTER(A_DEEP, quad, r / 2))
#define COLUMN (piece_column + 16 * (j / 2) + OUTER(B_DEEP, 2 * in_quad + r % 2, j % 2))
  if (is_plain(product, tile, beta)) {
    FOR_EACH_SUM store_plainly(ROW, COLUMN, sums[i][j][r]);
  } else {
    FOR_EACH_SUM store_with_care(c, product, tile, ROW, COLUMN, alpha * sums[i][j][r], beta);
  }
}
