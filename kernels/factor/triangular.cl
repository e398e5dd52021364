// Overwrites B with the solution of L X = B, for a small L. Each group takes SIDE columns.

#include "factor/substitution.cl"

// As `Diagonal` in cpp/factor/stacks.hpp.
enum { GIVEN, UNIT, HALVED };

GROUP_KERNEL(GROUP) void solve_lower(STACK(l), STACK(b), int size, int columns, int diagonal) {
  TILE(triangle);
  TILE(x);
  const int chunks = (columns + SIDE - 1) / SIDE;
  const long matrix = get_group_id(0) / chunks;
  const int first = get_group_id(0) % chunks * SIDE;
  const int width = min(SIDE, columns - first);
  load_tile(triangle, size, size, &AT(l, 0, 0), l_layout.row, l_layout.column);
  load_tile(x, size, width, &AT(b, 0, first), b_layout.row, b_layout.column);
  wait_for_group();
  FOR_EACH(i, 0, diagonal == GIVEN ? 0 : size) {
    triangle[i][i] = diagonal == UNIT || triangle[i][i] == 0 ? 1 : triangle[i][i] / 2;
  }
  substitute(triangle, x, size, width);
  store_tile(x, size, width, &AT(b, 0, first), b_layout.row, b_layout.column);
}
