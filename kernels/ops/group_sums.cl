// Sums a matrix's rows by group. `order` lists the rows group by group, and `ends` says where each
// group stops. One item sums a piece of one group in one column, in a fixed order.

#include "lazy/missing.cl"

kernel void sum_groups(uint first_group, global const VALUE* matrix, long offset, long row_stride,
                       long column_stride, global const long* order, global const long* ends,
                       long groups, long pieces, long items, global VALUE* sums) {
  const long item = ITEM_ID;
  if (item >= items) return;
  const long group = item / pieces % groups;
  matrix += offset + item / pieces / groups * column_stride;
  VALUE sum = (VALUE)(0);
  for (long i = (group == 0 ? 0 : ends[group - 1]) + item % pieces; i < ends[group]; i += pieces) {
    const VALUE value = matrix[order[i] * row_stride];
    sum = IS_R_NA(sum) ? sum : IS_R_NA(value) ? value : PLUS(sum, value);
  }
  sums[item] = sum;
}
