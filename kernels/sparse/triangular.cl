// Overwrites X with the solution for a sparse triangle.
//
// `rows` lists the rows by level, and a row needs only rows of earlier levels. Each band of
// 2^column_bits columns has `groups` groups: several take one level, or one takes several.

#include "factor/scalar.cl"

// A row's number, its entries off the diagonal, and its entry on it, or -1 for a one.
#define ROW s0
#define BEGIN s1
#define END s2
#define PIVOT s3

GROUP_KERNEL(GROUP)
void solve_levels(uint first_group, global const int* columns, global const T* values,
                  global const int4* rows, global const int2* levels, int first_level,
                  int end_level, int groups, global T* x, long x_row, long x_column, long width,
                  int column_bits) {
  local T partials[GROUP];
  const int item = get_local_id(0);
  const long column =
      ((long)(GROUP_ID / groups) << column_bits) + (item & ((1 << column_bits) - 1));
  const int slots = GROUP >> column_bits;
  const int slot = GROUP_ID % groups * slots + (item >> column_bits);
  x += column * x_column;
#define FINISH(row, sum)                                                           \
  {                                                                                \
    const T rest = x[row.ROW * x_row] + (sum);                                     \
    x[row.ROW * x_row] = row.PIVOT < 0 ? rest : quotient(rest, values[row.PIVOT]); \
  }

  for (int level = first_level; level < end_level; ++level) {
    // Where the level starts, and the length of its longest row. Few long rows get several lanes.
    const int2 info = levels[level];
    const int count = column < width ? levels[level + 1].x - info.x : 0;
    const int most_lanes =
        min(min(slots, info.y / 4), slots * groups / (levels[level + 1].x - info.x));
    const int lane_bits = 31 - clz(max(most_lanes, 1));
    const int lanes = 1 << lane_bits;
    const int lane = slot & (lanes - 1);
    int4 row = (int4)(-1);
    T sum = ZERO;
    for (long at = slot >> lane_bits; at < count; at += slots * groups >> lane_bits) {
      row = rows[info.x + at];
      sum = ZERO;
      _Pragma("unroll 4") for (int entry = row.BEGIN + lane; entry < row.END; entry += lanes) {
        sum = less_product(sum, values[entry], x[columns[entry] * x_row]);
      }
      if (lanes == 1) FINISH(row, sum)
    }
#if GROUP > 1
    partials[item] = sum;
    for (int step = lanes / 2; step > 0; step /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (lane < step) partials[item] += partials[item + (step << column_bits)];
    }
    if (lanes > 1 && lane == 0 && row.ROW >= 0) FINISH(row, partials[item])
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
#endif
  }
}
