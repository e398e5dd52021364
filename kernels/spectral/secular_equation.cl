// The roots of 1 + sum(z^2 / (pole - x)), by Li's "middle way" inside a bracket that only shrinks
// (LAPACK's laed4). For singular values the poles and x are squared (lasd4). The largest pole or z
// is near 1. Sums and steps are arranged so that nothing leaves the range of floats.

#include "spectral/teams.cl"

#define MOST_ROUNDS 200

typedef struct {
  T pole, z;
} Term;

// A root as an offset from the nearest pole, so that its distance from each is exact.
typedef struct {
  T pole, offset;
} Root;

typedef struct {
  // Ascending by pole.
  global const Term* terms;
  int count;
  bool is_singular;
} Equation;

INLINE T gap_between(Equation equation, T pole, T other) {
  return (pole - other) * (equation.is_singular ? pole + other : 1);
}

INLINE T distance_to(Equation equation, T pole, Root x) {
  return gap_between(equation, pole, x.pole) - x.offset;
}

// Of the terms on one side of x. The slope is multiplied by the distance to the nearest of them.
typedef struct {
  T value, slope;
} Side;

typedef struct {
  Side left, right;
} Sums;

// The search for the root after pole j.
typedef struct {
  int j;
  bool is_last, is_done;
  Root x;
  // Bounds on the offset.
  T low, high;
} Search;

INLINE T distance_below(Equation equation, Search search) {
  return distance_to(equation, equation.terms[search.j].pole, search.x);
}

INLINE T distance_above(Equation equation, Search search) {
  return search.is_last ? 0 : distance_to(equation, equation.terms[search.j + 1].pole, search.x);
}

INLINE void add_term(Side* side, Equation equation, int i, Root x, T nearest) {
  const Term term = equation.terms[i];
  const T inverse = 1 / distance_to(equation, term.pole, x);
  const T value = term.z * term.z * inverse;
  side->value += value;
  side->slope += value * (nearest * inverse);
}

// One item's part. It sums towards x, so that small terms come first.
INLINE Sums partial_sums(Equation equation, Search search, Team team) {
  const T below = distance_below(equation, search), above = distance_above(equation, search);
  Sums sums = {{0, 0}, {0, 0}};
  FOR_LANES(i, 0, search.j + 1, team) add_term(&sums.left, equation, i, search.x, below);
  FOR_LANES(i, 1, equation.count - search.j, team) {
    add_term(&sums.right, equation, equation.count - i, search.x, above);
  }
  return sums;
}

INLINE Sums total_of(local const Sums* parts, int count) {
  Sums total = {{0, 0}, {0, 0}};
  for (int i = 0; i < count; ++i) {
    total.left.value += parts[i].left.value;
    total.left.slope += parts[i].left.slope;
    total.right.value += parts[i].right.value;
    total.right.slope += parts[i].right.slope;
  }
  return total;
}

// Half way to the next pole, or for the last root at its upper bound, the sum of all z^2.
INLINE Search start_search(Equation equation, int j, T z_squared) {
  Search search = {j, j == equation.count - 1, j >= equation.count, {0, z_squared}, 0, 0};
  if (search.is_done) return search;
  search.x.pole = equation.terms[j].pole;
  if (search.is_last) return search;
  search.x.offset = gap_between(equation, equation.terms[j + 1].pole, search.x.pole) / 2;
  return search;
}

// The first value of f shows which pole is the nearer, and how close to it the root can be.
INLINE void choose_origin(Search* search, Equation equation, Sums sums, T f) {
  if (f > 0 || search->is_last) {
    const T z = equation.terms[search->j].z;
    search->low = z * z / (1 + sums.right.value) / 2;
    search->high = 2 * search->x.offset;
  } else {
    const Term next = equation.terms[search->j + 1];
    search->x.pole = next.pole;
    search->x.offset = -search->x.offset;
    search->high = next.z * next.z / sums.left.value / 2;
  }
}

// To the root of a function with just the two nearest poles that has the same value and slopes.
INLINE T middle_way_step(Equation equation, Search search, Sums sums, T f) {
  const T to_below = distance_below(equation, search), to_above = distance_above(equation, search);
  const T gap = to_above - to_below, inverse = 1 / gap;
  const T below = to_below * inverse, above = to_above * inverse;
  const T a = (below + above) * f - above * sums.left.slope - below * sums.right.slope;
  const T b = below * above * f;
  const T c = f - sums.left.slope - sums.right.slope;
  const T radical = sqrt(fabs(a * a - 4 * b * c));
  const T numerator = search.is_last ? a : a <= 0 ? a - radical : 2 * b;
  const T denominator = search.is_last ? c : a <= 0 ? 2 * c : a + radical;
  return gap * (numerator / denominator);
}

INLINE void advance(Search* search, Equation equation, Sums sums, int round) {
  const T f = 1 + sums.left.value + sums.right.value;
  search->is_done = fabs(f) <= 2 * EPSILON * (1 - sums.left.value + sums.right.value);
  if (search->is_done) return;
  if (round == 0) choose_origin(search, equation, sums, f);
  const T offset = search->x.offset;
  search->high = f > 0 ? offset : search->high;
  search->low = f > 0 ? search->low : offset;

  const T step = middle_way_step(equation, *search, sums, f);
  search->is_done = search->high - search->low <= 2 * EPSILON * fabs(offset) ||
                    fabs(step) <= EPSILON * fabs(offset);
  if (search->is_done) return;
  const T next = offset + step;
  const bool is_slow = round > 12 && round % 2 == 0;
  if (!is_slow && search->low < next && next < search->high) {
    search->x.offset = next;
  } else {
    search->x.offset = copysign(sqrt(fabs(search->low)) * sqrt(fabs(search->high)), search->low);
  }
}

// Every item of a group calls it, and all of a team get the same root. Teams whose j is past the
// last pole only keep the others company.
INLINE Root secular_root(Equation equation, int j, T z_squared, Team team, local Sums* parts,
                         local int* last_busy_round) {
  Search search = start_search(equation, j, z_squared);
  if (get_local_id(0) == 0) *last_busy_round = -1;
  bool is_busy = true;
  for (int round = 0; is_busy && round < MOST_ROUNDS; ++round) {
    if (!search.is_done) parts[get_local_id(0)] = partial_sums(equation, search, team);
    wait_for_locals();
    if (!search.is_done) {
      advance(&search, equation, total_of(parts + team.place * team.size, team.size), round);
    }
    if (!search.is_done) *last_busy_round = round;
    wait_for_locals();
    is_busy = *last_busy_round == round;
  }
  return search.x;
}
