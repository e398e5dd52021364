// One sort of `lines` lines of `length` values.
typedef struct {
  int64 lines;
  int64 length;
  int64 offset;  // Of the first value in its buffer.
  // How a value's bits become its key: see kernels/ops/sort_entries.cl.
  int64 flip;
  int64 rotation;
  // Only the first `leading` places of each line, and those at its `rank_count` ranks, are wanted.
  int64 leading;
  int64 rank_count;
  int64 rank_stride;
  int floating;
  int numbered;     // Whether a key has room for the position of a zero or NaN.
  int is_sample;    // Whether entries, and not values, come in and go out.
  int with_values;  // Whether values go out beside positions.
} SortJob;

// One split of each line's `segments` into `fan` buckets each.
typedef struct {
  int64 tables;         // Where this level's tables start.
  int64 parent_tables;  // The same for the level before.
  int segments;
  int fan;
  int leaves;  // How many of the last level's buckets make one of this level's.
  int oversampling;
} SortLevel;
