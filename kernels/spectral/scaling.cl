// Working copies whose largest element is near 1 (LAPACK's lange and lascl). A Hermitian matrix is
// read from its lower triangle alone.

#include "factor/stacks.cl"
#include "spectral/magnitudes.cl"

// Neighbouring items take STRIP rows of one column and then of the next, so that they use whole
// sectors of memory whether rows or columns are contiguous.
INLINE int2 position_of(long index, int columns) {
  const long strip_column = index / STRIP;
  return (int2)(strip_column / columns * STRIP + index % STRIP, strip_column % columns);
}

#define ELEMENT(i, j)                                  \
  (!is_hermitian || (i) > (j) ? AT(a, i, j)            \
   : (i) < (j)                ? conjugate(AT(a, j, i)) \
                              : from_real(real_of(AT(a, i, j))))

// `cells` counts a matrix's elements with its last strip filled up, and `readers` its items.
kernel void find_exponents(uint first_group, STACK(a), long count, int rows, int columns,
                           int is_hermitian, long cells, long readers, global int* exponents) {
  const long matrix = ITEM_ID / readers;
  if (matrix >= count) return;
  REAL largest = 0;
  for (long index = ITEM_ID % readers; index < cells; index += readers) {
    const int2 at = position_of(index, columns);
    if (at.x >= rows || (is_hermitian && at.x < at.y)) continue;
    largest = fmax(largest, magnitude(ELEMENT(at.x, at.y)));
  }
  atomic_max(exponents + matrix, exponent_of(largest));
}

kernel void copy_scaled(uint first_group, STACK(a), long count, int rows, int columns,
                        int is_hermitian, long cells, global const int* exponents, STACK(scaled)) {
  const long matrix = ITEM_ID / cells;
  const int2 at = position_of(ITEM_ID - matrix * cells, columns);
  if (matrix >= count || at.x >= rows) return;
  AT(scaled, at.x, at.y) = ldexp(ELEMENT(at.x, at.y), -exponents[matrix]);
}
