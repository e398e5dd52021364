// The best cluster for each row, of which an item has ROWS. Distances are summed from the
// differences, for CENTRES centres at a time, and are never stored.

#define CENTRES 8

// Moving a row changes a cluster's sum of squares by this multiple of their squared distance.
INLINE T weight(long size, bool is_leaving) {
  return is_leaving ? (T)size / max(size - 1, 1L) : (T)size / (size + 1);
}

// Of equal costs the first wins. An empty cluster's centre is NaN, and never does.
GROUP_KERNEL(GROUP)
void best_clusters(uint first_group, global const T* x, long offset, long row_stride,
                   long column_stride, long rows, long features, global const T* centres, int count,
                   global const long* sizes, int weighs_moves, global const int* clusters,
                   global T* own, global int* best, global T* savings) {
  const long top = (long)GROUP_ID * GROUP * ROWS + get_local_id(0);
  if (top >= rows) return;
  long row[ROWS];
  int home[ROWS], choice[ROWS];
  T least[ROWS], at_home[ROWS];
  UNROLL for (int i = 0; i < ROWS; ++i) {
    row[i] = min(top + i * GROUP, rows - 1);
    choice[i] = home[i] = clusters[row[i]];
    least[i] = at_home[i] = INFINITY;
  }
  for (int first = 0; first < count; first += CENTRES) {
    T squares[CENTRES][ROWS] = {{0}};
    for (long k = 0; k < features; ++k) {
      T value[ROWS];
      UNROLL for (int i = 0; i < ROWS; ++i) value[i] =
          x[offset + row[i] * row_stride + k * column_stride];
      UNROLL for (int j = 0; j < CENTRES; ++j) {
        const T centre = centres[k * count + min(first + j, count - 1)];
        UNROLL for (int i = 0; i < ROWS; ++i) squares[j][i] +=
            (value[i] - centre) * (value[i] - centre);
      }
    }
    UNROLL for (int j = 0; j < CENTRES; ++j) {
      const int cluster = first + j;
      UNROLL for (int i = 0; i < ROWS; ++i) {
        if (cluster >= count) continue;
        if (cluster == home[i]) at_home[i] = squares[j][i];
        const T cost =
            squares[j][i] * (weighs_moves ? weight(sizes[cluster], cluster == home[i]) : 1);
        if (cost < least[i]) least[i] = cost, choice[i] = cluster;
      }
    }
  }
  UNROLL for (int i = 0; i < ROWS; ++i) {
    if (top + i * GROUP >= rows) continue;
    const T saving = at_home[i] * (weighs_moves ? weight(sizes[home[i]], true) : 1) - least[i];
    own[row[i]] = at_home[i];
    best[row[i]] = weighs_moves && !(saving > 0) ? home[i] : choice[i];
    savings[row[i]] = saving;
  }
}
