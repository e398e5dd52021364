// One pass of kernels/ops/tallies.cl over columns of `count` values.
typedef struct {
  int64 count;
  int64 span;
  int64 bins;
  int groups;  // To a column.
  int local_bins;
  int copy_bits;
  int padding;  // Mesa 22.3 adds none, and would disagree with the host on the size.
} TallyJob;
