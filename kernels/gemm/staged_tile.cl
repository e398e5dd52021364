// Stores a tile of C from local memory. A kernel puts its sums there, so that these loops can stay
// rolled: unrolled over the registers, they would take most of the time to build it.

// The padding spreads the tensor cores' fragments over the banks.
#define STAGED_PITCH (TILE_M + 16 / (int)sizeof(T))
#define STAGED_BYTES (STAGED_PITCH * TILE_N * (int)sizeof(T))

#define STAGED_TURNS (TILE_M * TILE_N / GROUP)
#define STAGED_BATCH (STAGED_TURNS < 16 ? STAGED_TURNS : 16)

INLINE bool is_hermitian(Product product) {
  return product.symmetric && product.conjugates_a != product.conjugates_b;
}

// Starts the tile's old values on their way to the cache.
INLINE void prefetch_tile(global const T* c, Product product, Tile tile) {
  const int line = 128 / sizeof(T);
  const int lines = (TILE_M + line - 1) / line;
  _Pragma("unroll 1") for (int i = get_local_id(0); i < lines * tile.columns; i += GROUP) {
    if (i % lines * line >= tile.rows) continue;
    asm volatile("prefetch.global.L2 [%0];" ::"l"(c + tile.c + tile.row + i % lines * line +
                                                  (tile.column + i / lines) * product.c.lead));
  }
}

INLINE void store_mirror_image(global T* c, Product product, Tile tile, local const T* staged) {
  const int column = (uint)get_local_id(0) % TILE_N;
  const int above = clamp(tile.column - tile.row, (long)-TILE_N, (long)TILE_M);
  c += tile.c + tile.column + column + tile.row * product.c.lead;
  _Pragma("unroll 2") for (int row = (uint)get_local_id(0) / TILE_N; row < tile.rows;
                           row += GROUP / TILE_N) {
    T value = staged[row + column * STAGED_PITCH];
#if COMPLEX
    if (is_hermitian(product)) value.y = 0 - value.y;
#endif
    if (column < tile.columns && row > column + above) c[row * product.c.lead] = value;
  }
}

INLINE void store_staged(global T* c, Product product, Tile tile, local T* staged, REAL alpha,
                         REAL beta) {
  const int step = GROUP / TILE_M;
  const int row = (uint)get_local_id(0) % TILE_M;
  const int first = (uint)get_local_id(0) / TILE_M;
  const long diagonal = product.symmetric ? tile.row + row - tile.column : TILE_N;
  const int end = row < tile.rows ? clamp(diagonal + 1, 0L, (long)tile.columns) : 0;
  const long stride = step * product.c.lead;
  global T* to = c + tile.c + tile.row + row + (tile.column + first) * product.c.lead;
  barrier(CLK_LOCAL_MEM_FENCE);
  _Pragma("unroll 1") for (int column = first; column < end; column += STAGED_BATCH * step) {
    local T* from = staged + row + column * STAGED_PITCH;
    T old[STAGED_BATCH];
    UNROLL for (int i = 0; i < STAGED_BATCH; ++i) {
      // With beta = 0 the old value may be a NaN.
      old[i] = beta != 0 && column + i * step < end ? to[i * stride] : (T)(0);
    }
    UNROLL for (int i = 0; i < STAGED_BATCH; ++i) {
      T value = alpha * from[i * step * STAGED_PITCH] + beta * old[i];
#if COMPLEX
      if (is_hermitian(product) && column + i * step == diagonal) value.y *= 0;
#endif
      if (product.mirrored) from[i * step * STAGED_PITCH] = value;
      if (column + i * step < end) to[i * stride] = value;
    }
    to += STAGED_BATCH * stride;
  }
  if (!product.mirrored) return;
  barrier(CLK_LOCAL_MEM_FENCE);
  store_mirror_image(c, product, tile, staged);
}
