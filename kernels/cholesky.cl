// Factors `size` columns of A, from `first`, into L. Each group takes CHUNK of the rows below the
// diagonal block, and factors that block for itself, which saves a launch.

#include "substitution.cl"

// `faults` gets the order of the first minor that is not positive, or 0.
GROUP_KERNEL(GROUP)
void factor_columns(STACK(a), STACK(l), global int* faults, int n, int first, int size,
                    int chunks) {
  local T triangle[SIDE * SIDE];
  local T diagonal[SIDE];
  const long matrix = get_group_id(0) / chunks;
  const int chunk = get_group_id(0) % chunks;
  FOR_EACH(at, 0, SIDE * SIDE) {
    const int i = at % SIDE, j = at / SIDE;
    triangle[at] = i < size && j <= i ? AT(a, first + i, first + j) : i == j;
    if (i == j) diagonal[i] = triangle[at];
  }
  int fault = 0;
  for (int j = 0; j < size; ++j) {
    wait_for_group();
    T square = diagonal[j];
    for (int k = 0; k < j; ++k) square -= triangle[k * SIDE + j] * triangle[k * SIDE + j];
    if (!(square > 0 && isfinite(square)) && !fault) fault = first + j + 1;
    const T root = sqrt(square);
    FOR_EACH(i, j, size) {
      T rest = triangle[j * SIDE + i];
      for (int k = 0; k < j; ++k) rest -= triangle[k * SIDE + i] * triangle[k * SIDE + j];
      triangle[j * SIDE + i] = i == j ? root : rest / root;
    }
  }
  wait_for_group();

  if (chunk == 0) {
    if (get_local_id(0) == 0 && (first == 0 || faults[matrix] == 0)) faults[matrix] = fault;
    FOR_EACH(at, 0, size * size) {
      AT(l, first + at % size, first + at / size) = triangle[at / size * SIDE + at % size];
    }
  }
  const int top = first + size + chunk * CHUNK;
  FOR_EACH(i, top, min(top + CHUNK, n)) {
    substitute(triangle, size, &AT(a, i, first), a_layout.column, &AT(l, i, first),
               l_layout.column);
  }
}
