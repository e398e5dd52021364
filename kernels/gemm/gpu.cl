// Products on any GPU. Each work-item keeps PIECE_M x PIECE_N sums in registers. Slices of A and B,
// DEPTH deep, pass through two buffers in local memory: while one is multiplied, the next is on its
// way from global memory, in reads of COPY elements.

#include "gemm/common.cl"

#define VECTOR PASTE(T, WIDTH)
#define ITEMS_M (TILE_M / PIECE_M)
#define ITEMS_N (TILE_N / PIECE_N)

// In local memory the outer axis is always contiguous. The padding spreads transposing writes.
#define PITCH(tile) ((tile) + WIDTH)
#define A_SLOTS (DEPTH * PITCH(TILE_M))
#define STAGE_SLOTS (A_SLOTS + DEPTH * PITCH(TILE_N))

typedef union {
  VECTOR whole;
  T at[WIDTH];
} Vector;

// Threads lie along an operand's contiguous axis, and repeat down the other.
#define ALONG(k_major, tile) ((k_major) ? DEPTH : (tile))
#define MY_ALONG(k_major, tile) ((uint)get_local_id(0) * COPY % ALONG(k_major, tile))
#define MY_DOWN(k_major, tile) ((uint)get_local_id(0) * COPY / ALONG(k_major, tile))
#define DOWN_STEP(k_major, tile) (GROUP * COPY / ALONG(k_major, tile))
#define SHARE(tile) ((tile)*DEPTH / GROUP)

// `share` has room for the larger of the two operands' shares.
#define MOST_SHARE (SHARE(TILE_M) > SHARE(TILE_N) ? SHARE(TILE_M) : SHARE(TILE_N))
#define FOR_EACH_COPY(tile) \
  UNROLL for (int i = 0; i < MOST_SHARE / COPY; ++i) if (i < SHARE(tile) / COPY)

INLINE void fetch_whole(T* share, global const T* from, long lead, const int k_major,
                        const int tile) {
  FOR_EACH_COPY(tile) {
    global const T* source = from + i * DOWN_STEP(k_major, tile) * lead;
#if COPY == 1
    share[i] = *source;
#else
    const Vector read = {*(global const VECTOR*)source};
    UNROLL for (int e = 0; e < COPY; ++e) share[i * COPY + e] = read.at[e];
#endif
  }
}

INLINE void fetch_edge(T* share, global const T* from, long lead, int outer_left, int depth_left,
                       const int k_major, const int tile) {
  const int along_left = (k_major ? depth_left : outer_left) - MY_ALONG(k_major, tile);
  const int down_left = (k_major ? outer_left : depth_left) - MY_DOWN(k_major, tile);
  FOR_EACH_COPY(tile) {
    const int down = i * DOWN_STEP(k_major, tile);
    UNROLL for (int e = 0; e < COPY; ++e) {
      share[i * COPY + e] = down < down_left && e < along_left ? from[down * lead + e] : 0;
    }
  }
}

// The weight of each element of a share.
INLINE void fetch_weights(T* share, global const T* weights, int depth_left, const int k_major,
                          const int tile) {
  FOR_EACH_COPY(tile) {
    UNROLL for (int e = 0; e < COPY; ++e) {
      const int k = k_major ? MY_ALONG(k_major, tile) + e
                            : MY_DOWN(k_major, tile) + i * DOWN_STEP(k_major, tile);
      share[i * COPY + e] = k < depth_left ? weights[k] : 0;
    }
  }
}

INLINE void weigh(T* share, const T* weights, const int tile) {
  UNROLL for (int i = 0; i < MOST_SHARE; ++i) if (i < SHARE(tile)) share[i] *= weights[i];
}

#define FETCH_WEIGHTS(depth_left)                                                   \
  if (A_WEIGHTED) fetch_weights(a_weights, weights, depth_left, A_K_MAJOR, TILE_M); \
  if (B_WEIGHTED) fetch_weights(b_weights, weights, depth_left, B_K_MAJOR, TILE_N)

#define WEIGH_SHARES                                 \
  if (A_WEIGHTED) weigh(a_share, a_weights, TILE_M); \
  if (B_WEIGHTED) weigh(b_share, b_weights, TILE_N)

INLINE void publish(local T* slice, const T* share, const int k_major, const int tile) {
  const int along = MY_ALONG(k_major, tile);
  FOR_EACH_COPY(tile) {
    const int down = MY_DOWN(k_major, tile) + i * DOWN_STEP(k_major, tile);
    if (k_major || COPY == 1) {
      UNROLL for (int e = 0; e < COPY; ++e) {
        slice[k_major ? (along + e) * PITCH(tile) + down : down * PITCH(tile) + along] =
            share[i * COPY + e];
      }
    } else {
      Vector written;
      UNROLL for (int e = 0; e < COPY; ++e) written.at[e] = share[i * COPY + e];
      *(local VECTOR*)(slice + down * PITCH(tile) + along) = written.whole;
    }
  }
}

// An item's rows are runs of WIDTH, spread so that neighbouring items read neighbouring vectors.
#define ROW(i) (((i) / WIDTH * ITEMS_M + item_m) * WIDTH + (i) % WIDTH)
#define COLUMN(j) (((j) / WIDTH * ITEMS_N + item_n) * WIDTH + (j) % WIDTH)

typedef struct {
  Vector a[PIECE_M / WIDTH];
  Vector b[PIECE_N / WIDTH];
} Step;

INLINE Step read_step(local const T* stage, int k, int item_m, int item_n) {
  Step step;
  UNROLL for (int i = 0; i < PIECE_M; i += WIDTH) {
    step.a[i / WIDTH].whole = *(local const VECTOR*)(stage + k * PITCH(TILE_M) + ROW(i));
  }
  UNROLL for (int j = 0; j < PIECE_N; j += WIDTH) {
    step.b[j / WIDTH].whole =
        *(local const VECTOR*)(stage + A_SLOTS + k * PITCH(TILE_N) + COLUMN(j));
  }
  return step;
}

#define FOR_EACH_SUM \
  UNROLL for (int j = 0; j < PIECE_N; ++j) UNROLL for (int i = 0; i < PIECE_M; ++i)

GROUP_KERNEL(GROUP) void gemm(uint first_group, PRODUCT_PARAMETERS) {
  local VECTOR memory[2 * STAGE_SLOTS / WIDTH];
  local T* stages = (local T*)memory;
  Tile tile;
  if (!find_tile(GROUP_ID, product, gate, &tile)) return;

  // 32 consecutive items cover 8 x 4 pieces, which needs the fewest reads of local memory.
  const int item = get_local_id(0);
  const int item_m = item % 8 + item / 32 % (ITEMS_M / 8) * 8;
  const int item_n = item / 8 % 4 + item / 32 / (ITEMS_M / 8) * 4;

  a += tile.a + MY_DOWN(A_K_MAJOR, TILE_M) * product.a.lead + MY_ALONG(A_K_MAJOR, TILE_M);
  b += tile.b + MY_DOWN(B_K_MAJOR, TILE_N) * product.b.lead + MY_ALONG(B_K_MAJOR, TILE_N);
  weights += tile.weights;
  T a_share[MOST_SHARE], b_share[MOST_SHARE], a_weights[MOST_SHARE], b_weights[MOST_SHARE];
  fetch_edge(a_share, a, product.a.lead, tile.rows, tile.depth, A_K_MAJOR, TILE_M);
  fetch_edge(b_share, b, product.b.lead, tile.columns, tile.depth, B_K_MAJOR, TILE_N);
  FETCH_WEIGHTS(tile.depth);
  WEIGH_SHARES;
  publish(stages, a_share, A_K_MAJOR, TILE_M);
  publish(stages + A_SLOTS, b_share, B_K_MAJOR, TILE_N);
  barrier(CLK_LOCAL_MEM_FENCE);

  T sums[PIECE_N][PIECE_M];
  FOR_EACH_SUM sums[j][i] = 0;
  const bool is_inside = tile.rows == TILE_M && tile.columns == TILE_N;
  int reading = 0;
  Step next = read_step(stages, 0, item_m, item_n);
  for (int unfetched = tile.depth - DEPTH; unfetched > -DEPTH; unfetched -= DEPTH) {
    a += A_K_MAJOR ? DEPTH : DEPTH * product.a.lead;
    b += B_K_MAJOR ? DEPTH : DEPTH * product.b.lead;
    if (is_inside && unfetched >= DEPTH) {
      fetch_whole(a_share, a, product.a.lead, A_K_MAJOR, TILE_M);
      fetch_whole(b_share, b, product.b.lead, B_K_MAJOR, TILE_N);
    } else {
      fetch_edge(a_share, a, product.a.lead, tile.rows, unfetched, A_K_MAJOR, TILE_M);
      fetch_edge(b_share, b, product.b.lead, tile.columns, unfetched, B_K_MAJOR, TILE_N);
    }
    weights += DEPTH;
    FETCH_WEIGHTS(unfetched);
    Step current;
#define MULTIPLY_CURRENT \
  FOR_EACH_SUM sums[j][i] += current.a[i / WIDTH].at[i % WIDTH] * current.b[j / WIDTH].at[j % WIDTH]
    UNROLL for (int k = 1; k < DEPTH; ++k) {
      current = next;
      next = read_step(stages + reading, k, item_m, item_n);
      MULTIPLY_CURRENT;
    }
    // The slice's last step hides the wait for the next slice.
    reading = STAGE_SLOTS - reading;
    WEIGH_SHARES;
    publish(stages + reading, a_share, A_K_MAJOR, TILE_M);
    publish(stages + reading + A_SLOTS, b_share, B_K_MAJOR, TILE_N);
    barrier(CLK_LOCAL_MEM_FENCE);
    current = next;
    next = read_step(stages + reading, 0, item_m, item_n);
    MULTIPLY_CURRENT;
  }

  if (is_plain(product, tile, beta)) {
    FOR_EACH_SUM store_plainly(ROW(i), COLUMN(j), sums[j][i]);
  } else {
    // This loop stays rolled, or it would take most of the time to build the kernel.
    T values[PIECE_N][PIECE_M];
    FOR_EACH_SUM values[j][i] = alpha * sums[j][i];
    _Pragma("unroll 1") for (int j = 0; j < PIECE_N; ++j) {
      T column[PIECE_M];
      UNROLL for (int i = 0; i < PIECE_M; ++i) {
        column[i] = with_old_value(c, product, tile, ROW(i), COLUMN(j), values[j][i], beta);
      }
      UNROLL for (int i = 0; i < PIECE_M; ++i) {
        store_with_care(c, product, tile, ROW(i), COLUMN(j), column[i]);
      }
    }
  }
}
