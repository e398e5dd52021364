// Gaussian elimination with partial pivoting, on a matrix with contiguous columns.

#include "factor/mailbox.cl"
#include "factor/pivoting.cl"
#include "factor/substitution.cl"

// A panel of up to PANEL columns is in registers, with ROWS of its rows to an item. Registers
// cannot be indexed by a variable, so each step shifts a row to the left as it updates it, and the
// column in turn is always the first.
#define ROWS (GROUP < 2 * TILE ? ROWS_ALONE / GROUP : 1)
#define FOR_MY_ROWS(r) for (int r = 0; r < ROWS; ++r)

// A group's message is its best row, and then that row's Candidate.
#define CANDIDATE_WORD (PANEL * VALUE_WORDS)

INLINE void post_candidate(Mailbox box, int step, Candidate best) {
  const uint message[4] = {(uint)best.key, best.key >> 32, best.position, best.row};
  post_words(box, step, CANDIDATE_WORD, message, 4);
}

INLINE Candidate await_candidate(Mailbox box, int step, int part) {
  uint message[4];
  await_words(box, step, part, CANDIDATE_WORD, message, 4);
  const Candidate offer = {upsample(message[1], message[0]), message[2], message[3]};
  return offer;
}

// Subtracts `factor` times `other` from the `count` elements after the first, and drops the first.
INLINE void update_and_shift(T* row, T factor, local const T* other, int count) {
  UNROLL for (int start = 0; start < PANEL; start += 8) {
    if (start >= count) continue;
    UNROLL for (int k = start; k < start + 8; ++k) {
      if (k + 1 < PANEL) row[k] = less_product(row[k + 1], factor, other[k + 1]);
    }
  }
}

// For each matrix. `order` lists the rows of A in the order of those of L U.
#define PIVOTING \
  global int *positions, global int *pivots, global int *pivot_rows, global int *order

// Factors `width` columns from `first` (LAPACK's getf2). Each group holds GROUP * ROWS rows. Step s
// eliminates column s - 1 of the panel, and then offers a pivot for column s.
//
// Rows stay where they are; `positions` says where the swaps so far would have put each.
// `multipliers` gets the panel's part of L in that order, for `laswp` to read while it swaps.
// `faults` gets the number, from 1, of the first pivot that is zero, or minus that of one that is
// not finite.
GROUP_KERNEL(GROUP)
void getf2(uint first_group, COOPERATING, STACK(a), STACK(multipliers), PIVOTING,
           global int* faults, int rows, int first, int width) {
  local Candidate candidates[GROUP];
  local T pivot_row[PANEL];
  const Mailbox box = mailbox_of(GROUP_ID, mail, steps);
  const long matrix = box.matrix;
  const long lead = a_layout.column;
  global T* panel = &AT(a, 0, first);
  positions += matrix * rows;
#define MY_ROW(r) (first + (box.part * ROWS + (r)) * GROUP + (int)get_local_id(0))

  T x[ROWS][PANEL];
  int position[ROWS];
  const int done_before = max(steps.first - 1, 0);
  FOR_MY_ROWS(r) {
    const int i = MY_ROW(r);
    position[r] = i >= rows ? -1 : steps.first == 0 ? i : positions[i];
    const int count = position[r] >= first + done_before ? width - done_before : 0;
    UNROLL for (int k = 0; k < PANEL; ++k) {
      x[r][k] = k < count ? panel[i + (done_before + k) * lead] : ZERO;
    }
    if (first == 0 && steps.first == 0 && i < rows) order[matrix * rows + i] = i;
  }

  wait_for_group();

  Candidate pivot = no_candidate();
  const bool keeps_record = box.part == 0 && get_local_id(0) == 0;
  int fault = keeps_record && first + done_before > 0 ? faults[matrix] : 0;
  for (int step = steps.first; step < steps.end; ++step) {
    const int j = step - 1;
    if (step > 0 && steps.parts > 1) {
      pivot = no_candidate();
      FOR_EACH(part, 0, steps.parts) pivot = better(pivot, await_candidate(box, j, part));
      pivot = best_in_group(pivot, candidates);
      // Only after a wait was given up is there no candidate.
      if (pivot.key == 0) pivot.position = pivot.row = first + j;
      const int holder = (pivot.row - first) / (GROUP * ROWS);
      FOR_EACH(k, 0, width - j) pivot_row[k] = await_value(box, j, holder, k);
      wait_for_locals();
    }

    Candidate best = no_candidate();
    if (step > 0) {
      const T divisor = pivot_row[0];
      const REAL size = pivot_size(divisor);
      if (keeps_record) {
        pivots[matrix * rows + first + j] = pivot.position;
        pivot_rows[matrix * rows + first + j] = pivot.row;
        if (fault == 0) fault = size == 0 ? first + step : isfinite(size) ? 0 : -(first + step);
      }
      if ((pivot.row - first) / (GROUP * ROWS) == box.part) {
        FOR_EACH(k, 0, width - j) panel[pivot.row + (j + k) * lead] = pivot_row[k];
      }
      FOR_MY_ROWS(r) {
        if (position[r] == first + j) position[r] = pivot.position;
        if (MY_ROW(r) == pivot.row) position[r] = first + j;
        if (position[r] <= first + j) continue;
        const T multiplier = size == 0 ? ZERO : quotient(x[r][0], divisor);
        panel[MY_ROW(r) + j * lead] = multiplier;
        update_and_shift(x[r], multiplier, pivot_row, width - step);
      }
    }

    FOR_MY_ROWS(r) {
      if (position[r] >= first + step)
        best = better(best, candidate(x[r][0], position[r], MY_ROW(r)));
    }
    pivot = best_in_group(best, candidates);
    FOR_MY_ROWS(r) {
      if (MY_ROW(r) != pivot.row || pivot.key == 0) continue;
      UNROLL for (int k = 0; k < PANEL; ++k) pivot_row[k] = x[r][k];
    }
    wait_for_locals();
    if (step < width && steps.parts > 1) {
      if (get_local_id(0) == 0) post_candidate(box, step, pivot);
      FOR_EACH(k, 0, width - step) post_value(box, step, k, pivot_row[k]);
    }
  }

  const int done = steps.end - 1;
  if (keeps_record) faults[matrix] = fault;
  FOR_MY_ROWS(r) {
    if (MY_ROW(r) >= rows) continue;
    positions[MY_ROW(r)] = position[r];
    const int count = position[r] >= first + done ? width - done : 0;
    UNROLL for (int k = 0; k < PANEL; ++k) {
      if (k < count) panel[MY_ROW(r) + (done + k) * lead] = x[r][k];
    }
    if (done < width) continue;
    // Above the diagonal lies U, which another item wrote.
    const int length = min(width, position[r] - first);
    UNROLL for (int k = 0; k < PANEL; ++k) x[r][k] =
        k < length ? panel[MY_ROW(r) + k * lead] : ZERO;
    UNROLL for (int k = 0; k < PANEL; ++k) AT(multipliers, position[r], k) = x[r][k];
  }
}

// The elements that each item of `laswp` moves, of each kind.
#define MOVES ((PANEL * TILE + GROUP - 1) / GROUP)

// Takes a panel's pivots, and the rows that they displace, to their positions in every column and
// in `order` (LAPACK's laswp). In the columns after the panel, up to `solved_end`, it also finds
// the panel's rows of U, and if it `updates`, subtracts their share from the rows below.
//
// The first groups take SIDES of those columns each, and the others TILE of the rest.
GROUP_KERNEL(GROUP)
void laswp(uint first_group, STACK(a), STACK(multipliers), PIVOTING, int rows, int columns,
           int first, int width, int solved_end, int updates) {
  local Tiles tiles;
  local int orders[2][PANEL];
  const int next = first + width;
  const int solving = (solved_end - next + SIDES - 1) / SIDES;
  const int before = (next + TILE - 1) / TILE;
  const uint chunks = solving + before + (columns - solved_end + TILE - 1) / TILE;
  const long matrix = GROUP_ID / chunks;
  const int chunk = GROUP_ID % chunks - solving;
  const bool solves = chunk < 0;
  const int left = solves           ? next + (chunk + solving) * SIDES
                   : chunk < before ? chunk * TILE
                                    : solved_end + (chunk - before) * TILE;
  const int sides =
      solves ? min(SIDES, solved_end - left) : min(TILE, (chunk < before ? next : columns) - left);
  pivot_rows += matrix * rows + first;
  positions += matrix * rows + first;
  order += matrix * rows;

  const Source l = {&AT(multipliers, 0, 0), 1, multipliers_layout.column, false};
  T incoming[MOVES], displaced[MOVES];
  for (int move = 0; move < MOVES; ++move) {
    const int at = move * GROUP + get_local_id(0), k = at % PANEL, side = at / PANEL;
    const bool is_moved = k < width && side < sides;
    incoming[move] = is_moved ? AT(a, pivot_rows[k], left + side) : ZERO;
    displaced[move] = is_moved ? AT(a, first + k, left + side) : ZERO;
  }
  load_triangle(&tiles, source_from(l, first, 0), solves ? width : 0);
  for (int move = 0; move < MOVES; ++move) {
    const int at = move * GROUP + get_local_id(0);
    if (at < PANEL * SIDES) tiles.x[at % PANEL][at / PANEL] = incoming[move];
  }
  FOR_EACH(k, 0, chunk == 0 ? width : 0) {
    orders[0][k] = order[pivot_rows[k]];
    orders[1][k] = order[first + k];
  }
  wait_for_group();
  substitute(&tiles, solves ? width : 0, true);

  for (int move = 0; move < MOVES; ++move) {
    const int at = move * GROUP + get_local_id(0), k = at % PANEL, side = at / PANEL;
    if (k >= width || side >= sides) continue;
    AT(a, first + k, left + side) = solves ? tiles.x[k][side] : incoming[move];
    if (positions[k] >= next) AT(a, positions[k], left + side) = displaced[move];
  }
  FOR_EACH(k, 0, chunk == 0 ? width : 0) {
    order[first + k] = orders[0][k];
    if (positions[k] >= next) order[positions[k]] = orders[1][k];
  }
  wait_for_group();
  update_below(&tiles, source_from(l, next, 0), width, &AT(a, next, left), 1, a_layout.column,
               solves && updates ? rows - next : 0, sides);
}
