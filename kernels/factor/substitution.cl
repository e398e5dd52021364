// The two halves of a step of forward substitution, on TILE rows of SIDES right-hand sides.

#include "factor/stacks.cl"

typedef struct {
  // By columns. The extra element keeps a row on different banks.
  T l[TILE][TILE + 1];
  T reciprocals[TILE];
  T x[TILE][SIDES];
} Tiles;

// Part of a matrix of any strides, which is read conjugated or not.
typedef struct {
  global const T* corner;
  long row, column;
  bool is_conjugated;
} Source;

INLINE T element_of(Source source, long i, long j) {
  const T value = source.corner[i * source.row + j * source.column];
  return source.is_conjugated ? conjugate(value) : value;
}

INLINE Source source_from(Source source, long i, long j) {
  source.corner += i * source.row + j * source.column;
  return source;
}

// Leaves out the diagonal.
INLINE void load_triangle(local Tiles* tiles, Source l, int size) {
  // Neighbouring items read neighbouring elements, whichever way the matrix lies.
  const bool downwards = l.row == 1 || l.row == -1;
  _Pragma("unroll 4") FOR_EACH(at, 0, TILE * TILE) {
    const int i = downwards ? at % TILE : at / TILE;
    const int j = downwards ? at / TILE : at % TILE;
    if (j < i && i < size) tiles->l[j][i] = element_of(l, i, j);
  }
}

// Overwrites x with the solution. Unless it is a `unit` one, the triangle's diagonal and their
// reciprocals are in the tiles. Waits for the group at both ends.
INLINE void substitute(local Tiles* tiles, int size, bool unit) {
  for (int j = -1; j + 1 < size; ++j) {
    wait_for_locals();
    FOR_EACH(at, (j + 1) * SIDES, size * SIDES) {
      const int i = at / SIDES, side = at % SIDES;
      T value = tiles->x[i][side];
      if (j >= 0) value = less_product(value, tiles->l[j][i], tiles->x[j][side]);
      if (i == j + 1 && !unit) value = quick_quotient(value, tiles->l[i][i], tiles->reciprocals[i]);
      tiles->x[i][side] = value;
    }
  }
  wait_for_locals();
}

// Subtracts L x from `rows` rows of B, for an L of `size` columns.
INLINE void update_below(local const Tiles* tiles, Source l, int size, global T* b, long b_row,
                         long b_column, int rows, int sides) {
  FOR_EACH(i, 0, rows) {
    T rest[SIDES];
    UNROLL for (int side = 0; side < SIDES; ++side) {
      rest[side] = side < sides ? b[i * b_row + side * b_column] : ZERO;
    }
    _Pragma("unroll 8") for (int k = 0; k < size; ++k) {
      const T factor = element_of(l, i, k);
      UNROLL for (int side = 0; side < SIDES; ++side) {
        rest[side] = less_product(rest[side], factor, tiles->x[k][side]);
      }
    }
    UNROLL for (int side = 0; side < SIDES; ++side) {
      if (side < sides) b[i * b_row + side * b_column] = rest[side];
    }
  }
}
