// Factors `size` columns of A, from `first`, into L. Each group takes TILE of the rows below the
// diagonal block, and factors that block for itself, which saves a launch.

#include "factor/substitution.cl"

// `faults` gets the order of the first minor that is not positive, or 0.
GROUP_KERNEL(GROUP)
void factor_columns(uint first_group, STACK(a), STACK(l), global int* faults, int n, int first,
                    int size, int chunks) {
  LOCAL_TILE(triangle);
  LOCAL_TILE(transposed_rows);
  const long matrix = GROUP_ID / chunks;
  const int chunk = GROUP_ID % chunks;
  const int top = first + size + chunk * TILE;
  const int rows = min(TILE, n - top);
  load_tile(triangle, size, size, &AT(a, first, first), a_layout.row, a_layout.column);
  load_tile(transposed_rows, size, rows, &AT(a, top, first), a_layout.column, a_layout.row);

  int fault = 0;
  for (int j = 0; j < size; ++j) {
    wait_for_group();
    T root = 0;
    FOR_EACH(i, 0, size) {
      const T square = triangle[j][j];
      if (!(square > 0 && isfinite(square)) && !fault) fault = first + j + 1;
      root = sqrt(square);
      if (i != j) triangle[i][j] = i < j ? 0 : triangle[i][j] / root;
    }
    wait_for_group();
    if (get_local_id(0) == 0) triangle[j][j] = root;
    FOR_ROWS(i, j + 1, size) {
      FOR_COLUMNS(k, j + 1, i + 1) triangle[i][k] -= triangle[i][j] * triangle[k][j];
    }
  }
  substitute(triangle, transposed_rows, rows > 0 ? size : 0, rows);
  store_tile(transposed_rows, size, rows, &AT(l, top, first), l_layout.column, l_layout.row);
  if (chunk > 0) return;
  store_tile(triangle, size, size, &AT(l, first, first), l_layout.row, l_layout.column);
  if (get_local_id(0) == 0 && (first == 0 || faults[matrix] == 0)) faults[matrix] = fault;
}
