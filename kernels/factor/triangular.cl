// Overwrites B with the solution of L X = B, for a small L. Each group takes TILE columns.

#include "factor/substitution.cl"

// As `Diagonal` in cpp/factor/triangular.hpp.
enum { GIVEN, UNIT, HALVED };

GROUP_KERNEL(GROUP)
void solve_lower(uint first_group, STACK(l), STACK(b), int size, int columns, int diagonal) {
  LOCAL_TILE(triangle);
  LOCAL_TILE(x);
  const int chunks = (columns + TILE - 1) / TILE;
  const long matrix = GROUP_ID / chunks;
  const int first = GROUP_ID % chunks * TILE;
  const int width = min(TILE, columns - first);
  load_tile(triangle, size, size, &AT(l, 0, 0), l_layout.row, l_layout.column);
  load_tile(x, size, width, &AT(b, 0, first), b_layout.row, b_layout.column);
  wait_for_group();
  FOR_EACH(i, 0, diagonal == GIVEN ? 0 : size) {
    triangle[i][i] = diagonal == UNIT || triangle[i][i] == 0 ? 1 : triangle[i][i] / 2;
  }
  substitute(triangle, x, size, width);
  store_tile(x, size, width, &AT(b, 0, first), b_layout.row, b_layout.column);
}
