// Copies a stack of complex matrices of any strides to one with contiguous columns. If `doubled`,
// each column z is followed by i z.
kernel void pack_complex(uint first_group, global const T* in, long offset, long matrix_stride,
                         long row_stride, long column_stride, long rows, long columns, long items,
                         int conjugates, int doubled, global T* out) {
  if (ITEM_ID >= items) return;
  const long line = ITEM_ID / rows;
  const long row = ITEM_ID - line * rows;
  T z = in[offset + line / columns * matrix_stride + row * row_stride +
           line % columns * column_stride];
  if (conjugates) z.y = -z.y;
  out[(line << doubled) * rows + row] = z;
  if (doubled) out[(2 * line + 1) * rows + row] = (T)(-z.y, z.x);
}
