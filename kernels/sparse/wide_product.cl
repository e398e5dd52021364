// Y = A X for an X of many columns. X and Y have contiguous rows, so an entry of A is read once and
// meets neighbouring elements of X.
//
// A group keeps its tile in local memory, and shares it out equally among teams. A team's
// 2^lane_bits items take EACH columns each.

#include "sparse/tiles.cl"

#define EACH_COLUMN UNROLL for (int c = 0; c < EACH; ++c)

// How many of the tile's rows end within its first `work` entries and ends of rows.
INLINE int rows_ended(local const int* ends, int row_count, int work) {
  int low = 0, high = row_count;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (ends[middle] + middle < work) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

GROUP_KERNEL(GROUP)
void multiply_tiles(uint first_group, global const int* tile_rows, global VALUE* carries,
                    global VALUE* restrict y, int rows, long tiles, long width,
                    global const int* starts, global const int* columns, global const VALUE* values,
                    global const VALUE* restrict x, long x_offset, long x_row, int lane_bits,
                    int bands) {
  local VALUE tile_values[TILE];
  // The entries' columns, and then where each row ends.
  local int indices[TILE];
  local VALUE team_carries[EACH][GROUP];
  local int team_rows[GROUP];
  const int item = get_local_id(0);
  const long tile = GROUP_ID / (uint)bands;
  const int first_row = tile_rows[tile];
  const int row_count = tile_rows[tile + 1] - first_row;
  const int first = tile * TILE - first_row;
  const int count = min((long)TILE - row_count, (long)starts[rows] - first);
  local int* ends = indices + count;
  _Pragma("unroll 4") for (int at = item; at < count; at += GROUP) {
    indices[at] = columns[first + at];
    tile_values[at] = values[first + at];
  }
  for (int at = item; at < row_count; at += GROUP) ends[at] = starts[first_row + at + 1] - first;
  barrier(CLK_LOCAL_MEM_FENCE);

  // Items past the last column repeat it, and store nothing.
  const int lanes = 1 << lane_bits;
  const long column = ((GROUP_ID - tile * bands) * EACH << lane_bits) + (item & (lanes - 1));
  int shifts[EACH];
  EACH_COLUMN shifts[c] = min((long)c * lanes, width - 1 - column);
  x += x_offset + column;
  y += first_row * width + column;
#define STORE(target, sums) EACH_COLUMN if (shifts[c] == c * lanes)(target)[c * lanes] = sums[c]

  // An odd share keeps the teams on different banks of local memory.
  const int team = item >> lane_bits;
  const int share = (TILE << lane_bits) / GROUP | 1;
  const int work_begin = min(team * share, count + row_count);
  const int work_end = min(work_begin + share, count + row_count);
  const int head_row = rows_ended(ends, row_count, work_begin);
  const int open_row = rows_ended(ends, row_count, work_end);
  const int end = work_end - open_row;

  // Earlier teams may hold part of the head row, so it is stored last.
  VALUE head[EACH], sum[EACH];
  EACH_COLUMN head[c] = sum[c] = (VALUE)(0);
  int row = head_row;
  int row_end = row < open_row ? ends[row] : INT_MAX;
#define CLOSE_ROWS_BEFORE(at)                         \
  while (row_end <= (at)) {                           \
    if (row == head_row) {                            \
      EACH_COLUMN head[c] = sum[c];                   \
    } else {                                          \
      STORE(y + row * width, sum);                    \
    }                                                 \
    EACH_COLUMN sum[c] = (VALUE)(0);                  \
    row_end = ++row < open_row ? ends[row] : INT_MAX; \
  }
  for (int at = work_begin - head_row; at < end; at += AHEAD) {
    VALUE met[AHEAD][EACH];
    UNROLL for (int i = 0; i < AHEAD; ++i) {
      global const VALUE* x_of_entry = x + indices[min(at + i, end - 1)] * x_row;
      EACH_COLUMN met[i][c] = x_of_entry[shifts[c]];
    }
    UNROLL for (int i = 0; i < AHEAD; ++i) {
      if (at + i < end) {
        CLOSE_ROWS_BEFORE(at + i)
        const VALUE a = tile_values[at + i];
        EACH_COLUMN sum[c] = sum_of(sum[c], keeping_na(TIMES(a, met[i][c]), a, met[i][c]));
      }
    }
  }
  CLOSE_ROWS_BEFORE(end)
  EACH_COLUMN team_carries[c][item] = sum[c];
  team_rows[item] = open_row;
  barrier(CLK_LOCAL_MEM_FENCE);

#define ADD_EARLIER_TEAMS(sums, row)                                                        \
  for (int other = item - lanes; other >= 0 && team_rows[other] == (row); other -= lanes) { \
    EACH_COLUMN sums[c] = sum_of(sums[c], team_carries[c][other]);                          \
  }
  if (head_row < open_row) {
    ADD_EARLIER_TEAMS(head, head_row)
    STORE(y + head_row * width, head);
  }
  if (item + lanes >= GROUP) {
    ADD_EARLIER_TEAMS(sum, open_row)
    STORE(carries + tile * width + column, sum);
  }
}

#define BATCH 16

kernel void add_carries(uint first_group, global const int* tile_rows, global const VALUE* carries,
                        global VALUE* y, int rows, long tiles, long width,
                        global const int* starts) {
  long tile = ITEM_ID / width;
  const long column = ITEM_ID - tile * width;
  const long end = end_of_carries(tile, tiles, tile_rows, starts, rows);
  if (end == tile) return;
  y += tile_rows[tile + 1] * width + column;
  VALUE sum = *y;
  // A very long row would otherwise wait for each of its loads in turn.
  for (; tile + BATCH <= end; tile += BATCH) {
    VALUE batch[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) batch[i] = carries[(tile + i) * width + column];
    UNROLL for (int i = 0; i < BATCH; ++i) sum = sum_of(sum, batch[i]);
  }
  for (; tile < end; ++tile) sum = sum_of(sum, carries[tile * width + column]);
  *y = sum;
}
