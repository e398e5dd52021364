// Overwrites x with the solution for a sparse triangle, whose diagonal is held apart.
//
// `order` lists the rows by level, and a row needs only rows of earlier levels. Several groups take
// one level, or one group takes several.

kernel void solve_levels(uint first_group, global const int* starts, global const int* columns,
                         global const T* values, global const T* diagonal, global const int* order,
                         global const int* level_starts, int first_level, int end_level,
                         long groups, global T* x) {
  for (int level = first_level; level < end_level; ++level) {
    for (long at = level_starts[level] + ITEM_ID; at < level_starts[level + 1];
         at += groups * GROUP) {
      const int row = order[at];
      T rest = x[row];
      for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
        rest -= values[entry] * x[columns[entry]];
      }
      x[row] = rest / diagonal[row];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
