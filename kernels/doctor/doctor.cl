// The smallest proof that a device computes: a 2 x 2 matrix times itself.
kernel void square_matrix(uint first_group, global const float* matrix, global float* square) {
  const int row = ITEM_ID / 2;
  const int column = ITEM_ID % 2;
  square[2 * row + column] =
      matrix[2 * row] * matrix[column] + matrix[2 * row + 1] * matrix[2 + column];
}
