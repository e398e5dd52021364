// Finds the columns from `first` to `end` of a pivoted Cholesky factor (LAPACK's pstf2), with one
// group to a matrix. A is whole, and has had the earlier panels' updates. No row is moved: `order`
// lists the rows as pivoting would have left them, and `places` is its inverse.

#include "factor/stacks.cl"

typedef struct {
  REAL value;
  int place;
} Candidate;

// As in LAPACK, the first of equals wins, and NaN never does.
INLINE Candidate better(Candidate a, Candidate b) {
  return b.value > a.value || (b.value == a.value && b.place < a.place) ? b : a;
}

INLINE Candidate best_of_group(local Candidate* offers, Candidate own) {
  offers[get_local_id(0)] = own;
  wait_for_group();
  UNROLL for (int size = GROUP; size > 1; size = (size + 7) / 8) {
    const int winners = (size + 7) / 8;
    FOR_EACH(slot, 0, winners) {
      Candidate best = offers[slot];
      for (int i = slot + winners; i < size; i += winners) best = better(best, offers[i]);
      offers[slot] = best;
    }
    wait_for_group();
  }
  return offers[0];
}

// `ranks` counts the columns found so far. `remaining` is room for the Schur complement's diagonal.
GROUP_KERNEL(GROUP)
void factor_panel(uint first_group, STACK(a), STACK(l), global int* order, global int* places,
                  global REAL* remaining, global int* ranks, int n, int first, int end,
                  T tolerance) {
  local Candidate offers[GROUP];
  local T pivot_row[PANEL];
  const long matrix = GROUP_ID;
  order += matrix * n;
  places += matrix * n;
  remaining += matrix * n;
  int rank = first == 0 ? 0 : ranks[matrix];
  FOR_EACH(row, 0, n) {
    remaining[row] = real_of(AT(a, row, row));
    if (first == 0) order[row] = places[row] = row;
  }

  for (int j = first; j < end; ++j) {
    Candidate best = {-INFINITY, j};
    FOR_EACH(row, 0, rank == j ? n : 0) {
      const Candidate own = {remaining[row], places[row]};
      if (own.place >= j) best = better(best, own);
    }
    best = best_of_group(offers, best);
    const int pivot = order[best.place];
    const int displaced = order[j];
    REAL least = real_of(tolerance);
    if (j == 0) {
      least = 0;
    } else if (least < 0) {
      const REAL first_root = real_of(AT(l, order[0], 0));
      least = n * (EPSILON / 2) * first_root * first_root;
    }
    const bool goes_on = best.value > least;
    rank += goes_on;
    FOR_EACH(k, first, j) pivot_row[k - first] = conjugate(AT(l, pivot, k));
    wait_for_group();
    if (goes_on && get_local_id(0) == 0) {
      order[best.place] = displaced;
      places[displaced] = best.place;
      order[j] = pivot;
      places[pivot] = j;
    }
    wait_for_group();

    const REAL root = sqrt(best.value);
    FOR_EACH(row, 0, goes_on ? n : 0) {
      if (row == pivot) AT(l, row, j) = from_real(root);
      if (places[row] > j) {
        T element = AT(a, row, pivot);
        for (int k = first; k < j; ++k) {
          element = less_product(element, AT(l, row, k), pivot_row[k - first]);
        }
        element /= root;
        AT(l, row, j) = element;
        remaining[row] -= modulus_squared(element);
      }
    }
  }
  if (get_local_id(0) == 0) ranks[matrix] = rank;
}
