// Gaussian elimination with partial pivoting, LEAF columns at a time. Columns are contiguous.

#include "stacks.cl"

typedef struct {
  T size;
  int row;
} Candidate;

INLINE Candidate better(Candidate a, Candidate b) {
  return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
}

// A NaN is taken as the pivot, so that it is noticed.
INLINE Candidate candidate(T value, int row) {
  const Candidate made = {isnan(value) ? (T)INFINITY : fabs(value), row};
  return made;
}

INLINE int best_row(Candidate own, local Candidate* all) {
  all[get_local_id(0)] = own;
  wait_for_group();
  UNROLL for (int size = GROUP; size > 1; size = (size + 7) / 8) {
    const int winners = (size + 7) / 8;
    FOR_EACH(slot, 0, winners) {
      UNROLL for (int i = winners; i < size; i += winners) own = better(own, all[slot + i]);
      all[slot] = own;
    }
    wait_for_group();
  }
  return all[0].row;
}

// One group to a matrix: it finds each pivot with barriers, where several would need a launch.
GROUP_KERNEL(GROUP)
void factor_columns(STACK(a), global int* pivots, int n, int first, int count) {
  local Candidate candidates[GROUP];
  local T pivot_row[LEAF];
  const long matrix = get_group_id(0);
  const long lead = a_layout.column;
  global T* leaf = &AT(a, 0, first);
  const Candidate none = {-1, 0};
  Candidate best = none;
  FOR_EACH(i, first, n) best = better(best, candidate(leaf[i], i));

  for (int j = 0; j < count; ++j) {
    const int row = first + j;
    const int pivot = best_row(best, candidates);
    FOR_EACH(k, 0, count) {
      pivot_row[k] = leaf[pivot + k * lead];
      leaf[pivot + k * lead] = leaf[row + k * lead];
      leaf[row + k * lead] = pivot_row[k];
      if (k == 0) pivots[matrix * n + row] = pivot;
    }
    wait_for_group();
    best = none;
    FOR_EACH(i, row + 1, n) {
      T rest[LEAF];
      UNROLL for (int k = 1; k < LEAF; ++k) rest[k] = k > j && k < count ? leaf[i + k * lead] : 0;
      const T factor = pivot_row[j] == 0 ? 0 : leaf[i + j * lead] / pivot_row[j];
      leaf[i + j * lead] = factor;
      UNROLL for (int k = 1; k < LEAF; ++k) {
        if (k <= j || k >= count) continue;
        rest[k] -= factor * pivot_row[k];
        leaf[i + k * lead] = rest[k];
        if (k == j + 1) best = better(best, candidate(rest[k], i));
      }
    }
  }
}

INLINE void swap_rows(global T* column, global const int* pivots, int first, int count) {
  for (int row = first; row < first + count; ++row) {
    const T displaced = column[row];
    column[row] = column[pivots[row]];
    column[pivots[row]] = displaced;
  }
}

// Repeats the leaf's swaps in every other column, and its elimination in those up to `panel_end`.
// The latter have a group each; further groups have an item for each column.
GROUP_KERNEL(GROUP)
void apply_columns(STACK(a), global const int* pivots, int n, int first, int count, int panel_end,
                   int groups) {
  local T solved[LEAF];
  const long matrix = get_group_id(0) / groups;
  const int own = first + count + get_group_id(0) % groups;
  const bool in_panel = own < panel_end;
  const long lead = a_layout.column;
  global const T* leaf = &AT(a, 0, first);
  global T* column = &AT(a, 0, in_panel ? own : 0);
  pivots += matrix * n;

  if (!in_panel) {
    const int j = (own - panel_end) * GROUP + get_local_id(0);
    if (j < first || (j >= panel_end && j < n)) swap_rows(&AT(a, 0, j), pivots, first, count);
  } else if (get_local_id(0) == 0) {
    swap_rows(column, pivots, first, count);
    UNROLL for (int j = 0; j < LEAF; ++j) {
      if (j >= count) continue;
      T value = column[first + j];
      UNROLL for (int k = 0; k < j; ++k) value -= leaf[first + j + k * lead] * solved[k];
      solved[j] = value;
    }
    for (int j = 0; j < count; ++j) column[first + j] = solved[j];
  }
  wait_for_group();
  // A leaf with columns to its right is full.
  FOR_EACH(i, first + LEAF, in_panel ? n : 0) {
    T value = column[i];
    UNROLL for (int k = 0; k < LEAF; ++k) value -= leaf[i + k * lead] * solved[k];
    column[i] = value;
  }
}
