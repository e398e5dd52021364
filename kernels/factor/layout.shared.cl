// Where a stack of matrices starts in its buffer, and its three strides, in elements.
typedef struct {
  int64 offset;
  int64 matrix, row, column;
} StackLayout;
