#include "factor/panel_rows.cl"
#include "factor/stacks.cl"

// Factors `width` columns of A, from `first`, into L (LAPACK's potf2, and trsm for the rows below).
// Each group holds the diagonal block's rows, which saves a launch, and its share of those below.
// `faults` gets the order of the first minor that is not positive, or 0.
GROUP_KERNEL(GROUP)
void potf2(uint first_group, STACK(a), STACK(l), global int* faults, int n, int first, int width,
           int parts) {
  // For step j, in the half that j % 2 names: place 0 holds the next diagonal element of L, and
  // place k the conjugate of column j's k-th element below the diagonal.
  local T columns[2][PANEL];
  local REAL reciprocals[2];
  local int fault;
  const long matrix = GROUP_ID / parts;
  const int part = GROUP_ID % parts;
#define PLACE(r) ((r)*GROUP + (int)get_local_id(0))
#define MY_ROW(r) (first + PLACE(r) + (PLACE(r) < width ? 0 : part * (GROUP * ROWS - width)))

  T x[ROWS][PANEL];
  T multipliers[ROWS];
  FOR_MY_ROWS(r) {
    const int count = MY_ROW(r) < n ? min(width, PLACE(r) + 1) : 0;
    UNROLL for (int k = 0; k < PANEL; ++k) x[r][k] = k < count ? AT(a, MY_ROW(r), first + k) : ZERO;
  }
  if (get_local_id(0) == 0) fault = 0;

  // Step -1 only finds the first diagonal element.
  for (int j = -1; j < width; ++j) {
    local const T* before = columns[(j + 1) & 1];
    local T* column = columns[j & 1];
    FOR_MY_ROWS(r) {
      if (PLACE(r) < j || MY_ROW(r) >= n) continue;
      if (j > 0) update_and_shift(x[r], multipliers[r], before, width - j);
      T square = x[r][0];
      if (j >= 0) {
        const T root = before[0];
        multipliers[r] = PLACE(r) == j
                             ? root
                             : quick_quotient(x[r][0], root, from_real(reciprocals[(j + 1) & 1]));
        if (PLACE(r) >= width || part == 0) AT(l, MY_ROW(r), first + j) = multipliers[r];
        if (PLACE(r) > j && PLACE(r) < width) column[PLACE(r) - j] = conjugate(multipliers[r]);
        square = less_product(x[r][1], multipliers[r], conjugate(multipliers[r]));
      }
      if (PLACE(r) != j + 1 || j + 1 == width) continue;
      const REAL pivot = real_of(square);
      if (!(pivot > 0 && isfinite(pivot)) && fault == 0) fault = first + j + 2;
      column[0] = from_real(sqrt(pivot));
      reciprocals[j & 1] = 1 / sqrt(pivot);
    }
    wait_for_locals();
  }
  if (part == 0 && get_local_id(0) == 0 && (first == 0 || faults[matrix] == 0))
    faults[matrix] = fault;
}
