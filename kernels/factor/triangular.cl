#include "factor/diagonal.shared.cl"
#include "factor/substitution.cl"

// Overwrites B with the solution of L X = B (BLAS's trsm). Each group takes SIDES columns.
GROUP_KERNEL(GROUP)
void trsm(uint first_group, STACK(l), STACK(b), int size, int columns, int diagonal,
          int is_conjugated) {
  local Tiles tiles;
  const uint chunks = (columns + SIDES - 1) / SIDES;
  const long matrix = GROUP_ID / chunks;
  const int left = GROUP_ID % chunks * SIDES;
  const int sides = min(SIDES, columns - left);
  const Source triangle = {&AT(l, 0, 0), l_layout.row, l_layout.column, is_conjugated};
  for (int top = 0; top < size; top += TILE) {
    const int height = min(TILE, size - top);
    load_triangle(&tiles, source_from(triangle, top, top), height);
    FOR_EACH(at, 0, TILE * SIDES) {
      const int i = at % TILE, side = at / TILE;
      tiles.x[i][side] = i < height && side < sides ? AT(b, top + i, left + side) : ZERO;
    }
    FOR_EACH(i, 0, TILE) {
      T pivot = i < height ? element_of(triangle, top + i, top + i) : ONE;
      if (diagonal == kHalvedDiagonal) pivot = pivot_size(pivot) == 0 ? ONE : pivot / (REAL)2;
      tiles.diagonal[i] = divisor_of(pivot);
    }
    substitute(&tiles, height, diagonal == kUnitDiagonal);
    FOR_EACH(at, 0, TILE * sides) {
      const int i = at % TILE, side = at / TILE;
      if (i < height) AT(b, top + i, left + side) = tiles.x[i][side];
    }
    const int next = top + height;
    update_below(&tiles, source_from(triangle, next, top), height, &AT(b, next, left), b_layout.row,
                 b_layout.column, size - next, sides);
    wait_for_group();
  }
}

// Row i of X becomes row `order[i]` of B, or of the identity.
kernel void take_rows(uint first_group, STACK(x), STACK(b), global const int* order, int rows,
                      int columns, long items, int of_identity) {
  if (ITEM_ID >= items) return;
  const long matrix = ITEM_ID / rows / columns;
  const int i = ITEM_ID % rows, j = ITEM_ID / rows % columns;
  const int source = order[matrix * rows + i];
  AT(x, i, j) = of_identity ? from_real(source == j) : AT(b, source, j);
}
