// Y = A X for an X of few columns, which are taken one at a time. Y has contiguous columns.

#include "sparse/tiles.cl"

// A and Y pass only once, and NVIDIA's caches can be told so. X then stays in them.
#if CACHE_HINTS
#define DEFINE_READ_ONCE(type, form, constraint)                               \
  INLINE type read_once_##type(global const type* address) {                   \
    type value;                                                                \
    asm("ld.global.cs." form " %0, [%1];" : constraint(value) : "l"(address)); \
    return value;                                                              \
  }
DEFINE_READ_ONCE(int, "s32", "=r")
DEFINE_READ_ONCE(float, "f32", "=f")
DEFINE_READ_ONCE(double, "f64", "=d")
#define READ_ONCE(type, element) PASTE(read_once_, type)(&(element))
#define WRITE_float(place, value) \
  asm volatile("st.global.cs.f32 [%0], %1;" ::"l"(place), "f"(value))
#define WRITE_double(place, value) \
  asm volatile("st.global.cs.f64 [%0], %1;" ::"l"(place), "d"(value))
#define WRITE_ONCE(element, value) PASTE(WRITE_, VALUE)(&(element), value)
#else
#define READ_ONCE(type, element) (element)
#define WRITE_ONCE(element, value) (element) = (value)
#endif

GROUP_KERNEL(GROUP)
void multiply_tiles(uint first_group, global const int* tile_rows, global VALUE* carries,
                    global VALUE* y, int rows, long tiles, long width, global const int* starts,
                    global const int* restrict columns, global const VALUE* restrict values,
                    global const VALUE* restrict x, long x_offset, long x_row, long x_column) {
  local VALUE terms[TILE];
  local VALUE partials[GROUP];
  const int item = get_local_id(0);
  // Neighbouring groups take one tile for different columns of X, and so share it in the cache.
  const long tile = GROUP_ID / (uint)width;
  const long column = GROUP_ID - tile * width;
  const int first_row = tile_rows[tile];
  const int open_row = tile_rows[tile + 1];
  const int first = tile * TILE - first_row;
  const int count = min((tile + 1) * TILE - open_row, (long)starts[rows]) - first;
  x += x_offset + column * x_column;

#if GROUP > 1
  // With no branch among them, an item's loads are all in flight together.
  if (count > 0) {
    _Pragma("unroll 8") for (int pass = 0; pass < TILE / GROUP; ++pass) {
      const int at = first + min(pass * GROUP + item, count - 1);
      const VALUE a = READ_ONCE(VALUE, values[at]), b = x[READ_ONCE(int, columns[at]) * x_row];
      terms[pass * GROUP + item] = keeping_na(TIMES(a, b), a, b);
    }
  }
#else
  for (int at = 0; at < count; ++at) {
    const VALUE a = values[first + at], b = x[columns[first + at] * x_row];
    terms[at] = keeping_na(TIMES(a, b), a, b);
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

#define RESULT(row) \
  (*((row) == open_row ? &carries[tile * width + column] : &y[column * rows + (row)]))
  // Few rows get several lanes each.
  const int row_count = open_row - first_row + 1;
  const int lane_bits = max(0, clz(row_count) - clz(GROUP) - 1);
  const int lanes = 1 << lane_bits;
  for (int row = first_row + (item >> lane_bits); row <= open_row; row += GROUP >> lane_bits) {
    const int end = row == open_row ? count : READ_ONCE(int, starts[row + 1]) - first;
    VALUE sum = (VALUE)(0);
    for (int at = max(READ_ONCE(int, starts[row]) - first, 0) + (item & (lanes - 1)); at < end;
         at += lanes) {
      sum = sum_of(sum, terms[at]);
    }
    if (lanes == 1) WRITE_ONCE(RESULT(row), sum);
    partials[item] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lanes == 1 || item >= row_count) return;
  VALUE sum = (VALUE)(0);
  for (int lane = 0; lane < lanes; ++lane) sum = sum_of(sum, partials[item * lanes + lane]);
  RESULT(first_row + item) = sum;
}

// A group has GROUP tiles of one column. At most one of them starts as many carries or more, and
// all its items share those.
GROUP_KERNEL(GROUP)
void add_carries(uint first_group, global const int* tile_rows, global const VALUE* carries,
                 global VALUE* y, int rows, long tiles, long width, global const int* starts) {
  local long long_run[2];
  local VALUE partials[GROUP];
  const int item = get_local_id(0);
  const long column = GROUP_ID % (uint)width;
  const long tile = (long)(GROUP_ID / (uint)width) * GROUP + item;
  const long end = end_of_carries(tile, tiles, tile_rows, starts, rows);
  const bool is_long = end - tile >= GROUP;
  carries += column;
  if (item == 0) long_run[0] = long_run[1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_long) {
    long_run[0] = tile;
    long_run[1] = end;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  VALUE share = (VALUE)(0);
  for (long at = long_run[0] + item; at < long_run[1]; at += GROUP) {
    share = sum_of(share, carries[at * width]);
  }
  partials[item] = share;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (end == tile) return;
  y += column * rows + tile_rows[tile + 1];
  VALUE sum = *y;
  if (is_long) {
    for (int other = 0; other < GROUP; ++other) sum = sum_of(sum, partials[other]);
  } else {
    _Pragma("unroll 8") for (long at = tile; at < end; ++at) sum = sum_of(sum, carries[at * width]);
  }
  *y = sum;
}
