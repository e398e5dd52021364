// Gaussian elimination with partial pivoting in a panel of at most PANEL contiguous columns.
//
// One group cannot move a long column's bytes fast enough, so `parts` groups share the rows and
// each column takes a launch. Rows stay where they are until the panel is done, which lets every
// group read the pivot's row; `positions` says where the swaps so far would have put each.

#include "factor/stacks.cl"

typedef struct {
  T size;
  int position;
  int row;
} Candidate;

INLINE Candidate better(Candidate a, Candidate b) {
  return b.size > a.size || (b.size == a.size && b.position < a.position) ? b : a;
}

// A NaN is taken as the pivot, so that it is noticed.
INLINE Candidate candidate(T value, int position, int row) {
  const Candidate made = {isnan(value) ? (T)INFINITY : fabs(value), position, row};
  return made;
}

INLINE Candidate best_in_group(Candidate own, local Candidate* all) {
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
  return all[0];
}

// Each step eliminates the column before `step`, if any, and offers a pivot for column `step`.
// Steps count from the panel's first column. `pivots` gets each pivot's position and row.
GROUP_KERNEL(GROUP)
void eliminate(uint first_group, STACK(a), global int* positions, global Candidate* offers,
               global int2* pivots, int n, int first, int width, int parts, int first_step,
               int last_step) {
  local Candidate candidates[GROUP];
  local T pivot_row[PANEL];
  const long matrix = GROUP_ID / parts;
  const int part = GROUP_ID % parts;
  const long lead = a_layout.column;
  global T* panel = &AT(a, 0, first);
  positions += matrix * n;
  offers += matrix * 2 * parts;
  const Candidate none = {-1, 0, 0};

  for (int step = first_step; step <= last_step; ++step) {
    const int j = step - 1;
    Candidate pivot = none;
    FOR_EACH(other, 0, step > 0 ? parts : 0) pivot = better(pivot, offers[j % 2 * parts + other]);
    pivot = best_in_group(pivot, candidates);
    FOR_EACH(k, 0, step > 0 ? width : 0) {
      pivot_row[k] = panel[pivot.row + k * lead];
      if (part == 0 && k == j) pivots[matrix * n + first + j] = (int2)(pivot.position, pivot.row);
    }
    wait_for_group();

    Candidate best = none;
    for (int i = first + part * GROUP + get_local_id(0); i < n; i += parts * GROUP) {
      if (step == 0) {
        positions[i] = i;
        best = better(best, candidate(panel[i], i, i));
        continue;
      }
      int position = positions[i];
      const T head = panel[i + j * lead];
      T rest[PANEL];
      UNROLL for (int k = 1; k < PANEL; ++k) rest[k] = k > j && k < width ? panel[i + k * lead] : 0;
      if (i == pivot.row || position == first + j) {
        positions[i] = position = i == pivot.row ? first + j : pivot.position;
      }
      if (position <= first + j) continue;
      const T factor = pivot_row[j] == 0 ? 0 : head / pivot_row[j];
      panel[i + j * lead] = factor;
      T next = 0;
      UNROLL for (int k = 1; k < PANEL; ++k) {
        if (k > j && k < width) panel[i + k * lead] = rest[k] -= factor * pivot_row[k];
        if (k == step) next = rest[k];
      }
      best = better(best, candidate(next, position, i));
    }
    best = best_in_group(best, candidates);
    if (get_local_id(0) == 0) offers[step % 2 * parts + part] = best;
    wait_for_group();
  }
}

// Takes the panel's pivots, and the rows that they displace, to their positions in every column.
// Each group takes MOVED columns.
GROUP_KERNEL(GROUP)
void move_rows(uint first_group, STACK(a), global const int* positions, global const int2* pivots,
               int n, int first, int width) {
  local T held[MOVED * 2 * PANEL];
  local int2 moves[2 * PANEL];
  const int chunks = (n + MOVED - 1) / MOVED;
  const long matrix = GROUP_ID / chunks;
  const int start = GROUP_ID % chunks * MOVED;
  const int count = min(MOVED, n - start) * 2 * width;
  FOR_EACH(k, 0, width) {
    const int displaced_to = positions[matrix * n + first + k];
    moves[k] = (int2)(pivots[matrix * n + first + k].y, first + k);
    moves[width + k] = (int2)(first + k, displaced_to < first + width ? -1 : displaced_to);
  }
  wait_for_group();
  FOR_EACH(at, 0, count) held[at] = AT(a, moves[at % (2 * width)].x, start + at / (2 * width));
  wait_for_group();
  FOR_EACH(at, 0, count) {
    const int to = moves[at % (2 * width)].y;
    if (to >= 0) AT(a, to, start + at / (2 * width)) = held[at];
  }
}
