// Devices drop the bits that tell NA from NaN. This makes an element of a product NA wherever its
// row of A or its column of B holds an NA. A group takes a TILE x TILE tile of the column-major C,
// and reads A and B only if the tile has a NaN.

#define TILE 64

INLINE bool holds_na(global const T* line, long stride, long length) {
  for (long k = 0; k < length; ++k) {
    if (IS_NA(T, line[k * stride])) return true;
  }
  return false;
}

// A and B come as (offset, stride along the outer axis, stride along the depth).
GROUP_KERNEL(GROUP)
void restore_na(uint first_group, global T* c, long m, long n, long k, global const T* a,
                long4 a_layout, global const T* b, long4 b_layout) {
  local int has_nan;
  local int row_has_na[TILE];
  local int column_has_na[TILE];
  const uint down = (m + TILE - 1) / TILE;
  const long top = (long)(GROUP_ID % down) * TILE;
  const long left = (long)(GROUP_ID / down) * TILE;
  const int rows = min(m - top, (long)TILE);
  const int columns = min(n - left, (long)TILE);
  const int item = get_local_id(0);
  c += top + left * m;

  if (item == 0) has_nan = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  bool saw_nan = false;
  for (int i = item; i < TILE * columns; i += GROUP) {
    saw_nan |= i % TILE < rows && isnan(c[i % TILE + i / TILE * m]);
  }
  if (saw_nan) atomic_or(&has_nan, 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = item; i < TILE && has_nan; i += GROUP) {
    row_has_na[i] = i < rows && holds_na(a + a_layout.s0 + (top + i) * a_layout.s1, a_layout.s2, k);
    column_has_na[i] =
        i < columns && holds_na(b + b_layout.s0 + (left + i) * b_layout.s1, b_layout.s2, k);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < TILE * columns && has_nan; i += GROUP) {
    if (i % TILE < rows && (row_has_na[i % TILE] || column_has_na[i / TILE])) {
      c[i % TILE + i / TILE * m] = NA(T);
    }
  }
}
