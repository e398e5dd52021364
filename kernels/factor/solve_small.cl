// Solves A X = B, or inverts A, for matrices of at most TILE rows. Each group takes TILE columns
// of one B, and factors A for itself in local memory.

#include "factor/stacks.cl"

#define LU(i, j) factors[(j) * (TILE + 1) + (i)]

// `faults` gets the position, from 1, of the first pivot that is zero or not finite, or else 0.
GROUP_KERNEL(GROUP)
void solve(uint first_group, STACK(a), STACK(b), STACK(x), global int* faults, int n, int columns,
           int invert) {
  local T factors[TILE * (TILE + 1)];
  local int sources[TILE];
  const int chunks = (columns + TILE - 1) / TILE;
  const long matrix = GROUP_ID / chunks;
  const int first = GROUP_ID % chunks * TILE;
  FOR_EACH(at, 0, n * n) LU(at % n, at / n) = AT(a, at % n, at / n);
  FOR_EACH(i, 0, n) sources[i] = i;

  int fault = 0;
  for (int j = 0; j < n; ++j) {
    wait_for_group();
    int pivot = j;
    for (int i = j + 1; i < n; ++i) {
      if (fabs(LU(i, j)) > fabs(LU(pivot, j))) pivot = i;
    }
    const T divisor = LU(pivot, j);
    if ((divisor == 0 || !isfinite(divisor)) && !fault) fault = j + 1;
    wait_for_group();
    FOR_EACH(k, 0, n) {
      const T displaced = LU(j, k);
      LU(j, k) = LU(pivot, k);
      LU(pivot, k) = displaced;
    }
    if (get_local_id(0) == 0) {
      const int displaced = sources[j];
      sources[j] = sources[pivot];
      sources[pivot] = displaced;
    }
    wait_for_group();
    FOR_EACH(i, j + 1, n) {
      const T factor = LU(i, j) / divisor;
      LU(i, j) = factor;
      for (int k = j + 1; k < n; ++k) LU(i, k) -= factor * LU(j, k);
    }
  }
  wait_for_group();
  if (first == 0 && get_local_id(0) == 0) faults[matrix] = fault;

  FOR_EACH(j, first, min(first + TILE, columns)) {
    T unknowns[TILE];
    for (int i = 0; i < n; ++i) {
      T value = invert ? sources[i] == j : AT(b, sources[i], j);
      for (int k = 0; k < i; ++k) value -= LU(i, k) * unknowns[k];
      unknowns[i] = value;
    }
    for (int i = n - 1; i >= 0; --i) {
      T value = unknowns[i];
      for (int k = n - 1; k > i; --k) value -= LU(i, k) * unknowns[k];
      AT(x, i, j) = unknowns[i] = value / LU(i, i);
    }
  }
}
