// The two halves of a step of forward substitution, on TILE rows of SIDES right-hand sides.

#include "factor/stacks.cl"

// A diagonal element times `scale`, which keeps its reciprocal in range.
typedef struct {
  T value, reciprocal;
  REAL scale;
} Divisor;

INLINE Divisor divisor_of(T value) {
  const REAL scale = pivot_size(value) < TINY ? 0x1p60f : 1;
  const Divisor divisor = {value * scale, quotient(ONE, value * scale), scale};
  return divisor;
}

typedef struct {
  // By columns. The extra element keeps a row on different banks.
  T l[TILE][TILE + 1];
  Divisor diagonal[TILE];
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
  _Pragma("unroll 4") for (int pass = 0; pass < TILE * TILE / GROUP && size > 0; ++pass) {
    const int at = pass * GROUP + get_local_id(0);
    const int i = downwards ? at % TILE : at / TILE;
    const int j = downwards ? at / TILE : at % TILE;
    const T value = element_of(l, min(i, size - 1), min(j, size - 1));
    tiles->l[j][i] = j < i && i < size ? value : ZERO;
  }
}

// The rows that one item solves for in registers, between two barriers.
#define STRIP 8

// Overwrites x with the solution. Unless the triangle is a `unit` one, its diagonal is in the
// tiles. Waits for the group at both ends.
INLINE void substitute(local Tiles* tiles, int size, bool unit) {
  wait_for_locals();
  for (int top = 0; top < size; top += STRIP) {
    FOR_EACH(side, 0, SIDES) {
      T x[STRIP];
      UNROLL for (int i = 0; i < STRIP; ++i) x[i] = tiles->x[top + i][side];
      UNROLL for (int j = 0; j < STRIP; ++j) {
        const Divisor by = tiles->diagonal[top + j];
        if (!unit) x[j] = quick_quotient(x[j], by.value, by.reciprocal) * by.scale;
        UNROLL for (int i = j + 1; i < STRIP; ++i) {
          x[i] = less_product(x[i], tiles->l[top + j][top + i], x[j]);
        }
      }
      UNROLL for (int i = 0; i < STRIP; ++i) tiles->x[top + i][side] = x[i];
    }
    wait_for_locals();
    FOR_EACH(at, (top + STRIP) * SIDES, size * SIDES) {
      const int i = at / SIDES, side = at % SIDES;
      T value = tiles->x[i][side];
      UNROLL for (int j = 0; j < STRIP; ++j) {
        value = less_product(value, tiles->l[top + j][i], tiles->x[top + j][side]);
      }
      tiles->x[i][side] = value;
    }
    wait_for_locals();
  }
}

// Loads in flight together, in 32 registers.
#define LOADS (128 / (int)sizeof(T) < TILE ? 128 / (int)sizeof(T) : TILE)

// Subtracts L x from `rows` rows of B, for an L of `size` columns.
INLINE void update_below(local const Tiles* tiles, Source l, int size, global T* b, long b_row,
                         long b_column, int rows, int sides) {
  FOR_EACH(i, 0, rows) {
    T rest[SIDES];
    UNROLL for (int side = 0; side < SIDES; ++side) {
      rest[side] = side < sides ? b[i * b_row + side * b_column] : ZERO;
    }
    for (int first = 0; first < size; first += LOADS) {
      T factors[LOADS];
      UNROLL for (int k = 0; k < LOADS; ++k) factors[k] =
          element_of(l, i, min(first + k, size - 1));
      UNROLL for (int k = 0; k < LOADS; ++k) {
        if (first + k >= size) continue;
        UNROLL for (int side = 0; side < SIDES; ++side) {
          rest[side] = less_product(rest[side], factors[k], tiles->x[first + k][side]);
        }
      }
    }
    UNROLL for (int side = 0; side < SIDES; ++side) {
      if (side < sides) b[i * b_row + side * b_column] = rest[side];
    }
  }
}
