// Overwrites B with the solution of L X = B, for a small L. Each group takes CHUNK columns.

#include "substitution.cl"

// As `Diagonal` in cpp/linalg/stacks.hpp.
enum { GIVEN, UNIT, HALVED };

GROUP_KERNEL(GROUP) void solve_lower(STACK(l), STACK(b), int size, int columns, int diagonal) {
  local T triangle[SIDE * SIDE];
  const int chunks = (columns + CHUNK - 1) / CHUNK;
  const long matrix = get_group_id(0) / chunks;
  FOR_EACH(at, 0, SIDE * SIDE) {
    const int i = at % SIDE, j = at / SIDE;
    T value = i < size && j <= i ? AT(l, i, j) : i == j;
    if (i == j && diagonal != GIVEN) value = diagonal == UNIT || value == 0 ? 1 : value / 2;
    triangle[at] = value;
  }
  wait_for_group();
  const int first = get_group_id(0) % chunks * CHUNK;
  FOR_EACH(j, first, min(first + CHUNK, columns)) {
    substitute(triangle, size, &AT(b, 0, j), b_layout.row, &AT(b, 0, j), b_layout.row);
  }
}
