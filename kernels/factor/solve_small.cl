// Solves A X = B, or inverts A, for matrices of at most TILE rows (LAPACK's gesv). Each group takes
// TILE columns of one B, and factors A for itself in local memory.

#include "factor/stacks.cl"

#define LU(i, j) factors[(j) * (TILE + 1) + (i)]

// Returns the fault, as `getf2` of factor/lu.cl gives it.
INLINE int factor(local T* factors, local int* order, int n) {
  int fault = 0;
  for (int j = 0; j < n; ++j) {
    wait_for_locals();
    int pivot = j;
    for (int i = j + 1; i < n; ++i) {
      if (pivot_size(LU(i, j)) > pivot_size(LU(pivot, j)) || isnan(pivot_size(LU(i, j)))) pivot = i;
    }
    const T divisor = LU(pivot, j);
    const REAL size = pivot_size(divisor);
    if (fault == 0) fault = size == 0 ? j + 1 : isfinite(size) ? 0 : -(j + 1);
    wait_for_locals();
    FOR_EACH(k, 0, n) {
      const T displaced = LU(j, k);
      LU(j, k) = LU(pivot, k);
      LU(pivot, k) = displaced;
    }
    if (get_local_id(0) == 0) {
      const int displaced = order[j];
      order[j] = order[pivot];
      order[pivot] = displaced;
    }
    wait_for_locals();
    FOR_EACH(i, j + 1, n) {
      const T multiplier = quotient(LU(i, j), divisor);
      LU(i, j) = multiplier;
      for (int k = j + 1; k < n; ++k) LU(i, k) = less_product(LU(i, k), multiplier, LU(j, k));
    }
  }
  wait_for_locals();
  return fault;
}

INLINE void substitute(local const T* factors, int n, T* x) {
  for (int i = 0; i < n; ++i) {
    T value = x[i];
    for (int k = 0; k < i; ++k) value = less_product(value, LU(i, k), x[k]);
    x[i] = value;
  }
  for (int i = n - 1; i >= 0; --i) {
    T value = x[i];
    for (int k = n - 1; k > i; --k) value = less_product(value, LU(i, k), x[k]);
    x[i] = quotient(value, LU(i, i));
  }
}

// With a positive `tolerance`, one more group inverts A, to see whether its condition number is
// surely below 1 / tolerance. `reports` has, for each matrix, the fault and then 1 if it is not.
GROUP_KERNEL(GROUP)
void gesv(uint first_group, STACK(a), STACK(b), STACK(x), global int* reports, int n, int columns,
          int inverts, T tolerance) {
  local T factors[TILE * (TILE + 1)];
  local int order[TILE];
  local REAL norms[2][TILE];
  const uint solving_chunks = (columns + TILE - 1) / TILE;
  const uint chunks = solving_chunks + (real_of(tolerance) > 0);
  const long matrix = GROUP_ID / chunks;
  const bool screens = GROUP_ID % chunks == solving_chunks;
  const int first = screens ? 0 : GROUP_ID % chunks * TILE;
  FOR_EACH(at, 0, n * n) LU(at % n, at / n) = AT(a, at % n, at / n);
  FOR_EACH(i, 0, n) order[i] = i;
  const int fault = factor(factors, order, n);

  FOR_EACH(j, first, screens ? n : min(first + TILE, columns)) {
    T unknowns[TILE];
    for (int i = 0; i < n; ++i) {
      unknowns[i] = inverts || screens ? from_real(order[i] == j) : AT(b, order[i], j);
    }
    substitute(factors, n, unknowns);
    if (screens) norms[0][j] = norms[1][j] = 0;
    for (int i = 0; i < n; ++i) {
      if (screens) {
        norms[0][j] += pivot_size(AT(a, i, j));
        norms[1][j] += pivot_size(unknowns[i]);
      } else {
        AT(x, i, j) = unknowns[i];
      }
    }
  }
  wait_for_locals();
  if (get_local_id(0) > 0 || GROUP_ID % chunks < chunks - 1) return;
  REAL norm = 0, inverse_norm = 0;
  for (int j = 0; screens && j < n; ++j) {
    norm = fmax(norm, norms[0][j]);
    inverse_norm = isnan(norms[1][j]) ? INFINITY : fmax(inverse_norm, norms[1][j]);
  }
  reports[2 * matrix] = fault;
  reports[2 * matrix + 1] = !(2 * norm * inverse_norm * real_of(tolerance) < 1);
}
