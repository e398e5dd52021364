// Devices drop the bits that tell NA from NaN. This makes an element of a product NA wherever its
// row of A or its column of B holds an NA. All of that line of C is then NaN, so its first element
// tells whether to look. An item reads up to RUN elements of a line, and writes as many.

#include "gemm/product.shared.cl"

// C is dense and column-major. The first `row_items` items take its rows, and the others its
// columns. `weights_offset` is negative if there are none.
kernel void restore_na(uint first_group, global T* c, long m, long n, long k, long row_items,
                       global const T* a, Strided a_at, global const T* b, Strided b_at,
                       global const T* weights, long weights_offset) {
  const bool is_row = ITEM_ID < row_items;
  const long item = is_row ? ITEM_ID : ITEM_ID - row_items;
  const long lines = is_row ? m : n;
  const long length = is_row ? n : m;
  const long line = item % lines;
  c += is_row ? line : line * m;
  if (!isnan(*(global const REAL*)c)) return;

  const long runs = (length + RUN - 1) / RUN;
  const long first = item / lines % runs * RUN;
  const long start = item / lines / runs * RUN;
  const Strided at = is_row ? a_at : b_at;
  global const T* operand = (is_row ? a : b) + at.offset + line * at.outer_stride;
  bool has_na = false;
  for (long i = start; i < min(k, start + RUN); ++i) {
    has_na |= IS_NA(T, operand[i * at.depth_stride]);
    if (weights_offset >= 0) has_na |= IS_NA(T, weights[weights_offset + i]);
  }
  if (!has_na) return;
  for (long i = first; i < min(length, first + RUN); ++i) c[is_row ? i * m : i] = NA(T);
}
