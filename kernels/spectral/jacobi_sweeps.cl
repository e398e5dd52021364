// Jacobi's methods on matrices in local memory: two-sided for eigenvalues (cuSOLVER's syevj), and
// one-sided for singular values (LAPACK's gesvj). Every item of a group calls the functions that
// take a `Workspace`. CAPACITY is the room for the group's matrices, in elements.

#include "spectral/jacobi.shared.cl"
#include "spectral/magnitudes.cl"
#include "spectral/teams.cl"

// Usually 6 to 10 are needed, and up to 25 for graded matrices.
#define MOST_SWEEPS 60

// The unitary matrix (cosine, sine; -conjugate(sine), cosine).
typedef struct {
  T sine;
  REAL cosine;
} Rotation;

typedef struct {
  // A Hermitian matrix is held in its lower triangle.
  T a[CAPACITY];
  // The product of the rotations.
  T v[CAPACITY];
  Rotation rotations[kJacobiColumns / 2];
  REAL values[kJacobiColumns];
  int last_busy_sweep;
} Workspace;

// One team's part of it. A team that has no matrix gets no rows and no columns.
typedef struct {
  local T *a, *v;
  local Rotation* rotations;
  local REAL* values;
  int rows, side, width, stride;
} Problem;

INLINE Problem problem_at(local Workspace* space, JacobiPacking packing, int place) {
  const int is_real = place < packing.matrices;
  const int at = is_real * place;
  const Problem problem = {space->a + at * packing.width * packing.stride,
                           space->v + at * packing.width * packing.stride,
                           space->rotations + at * packing.side / 2,
                           space->values + at * packing.width,
                           is_real * packing.rows,
                           is_real * packing.side,
                           is_real * packing.width,
                           packing.stride};
  return problem;
}

#define A(problem, i, j) (problem).a[(i) + (j) * (problem).stride]
#define V(problem, i, j) (problem).v[(i) + (j) * (problem).stride]

INLINE T hermitian_element(Problem problem, int i, int j) {
  const T stored = A(problem, max(i, j), min(i, j));
  return i < j ? conjugate(stored) : stored;
}

INLINE void set_hermitian_element(Problem problem, int i, int j, T value) {
  A(problem, max(i, j), min(i, j)) = i < j ? conjugate(value) : value;
}

// Scales the matrix so that its largest element is near 1, and returns the exponent taken out. One
// that is not finite becomes zero. V starts as the identity.
INLINE int normalise(Problem problem, Team team) {
  wait_for_locals();
  FOR_LANES(j, 0, problem.side, team) {
    REAL largest = 0;
    for (int i = 0; i < problem.rows; ++i) largest = fmax(largest, magnitude(A(problem, i, j)));
    problem.values[j] = largest;
  }
  wait_for_locals();
  REAL largest = 0;
  for (int j = 0; j < problem.side; ++j) largest = fmax(largest, problem.values[j]);
  const int exponent = exponent_of(largest);
  const Share share = share_of(team, problem.rows);
  FOR_COLUMNS(j, problem.side, share) {
    FOR_ROWS(i, problem.rows, share) {
      A(problem, i, j) = exponent == kNotFinite ? ZERO : ldexp(A(problem, i, j), -exponent);
    }
    FOR_ROWS(i, problem.side, share) V(problem, i, j) = from_real(i == j);
  }
  return exponent;
}

// In `side - 1` rounds of `side / 2` disjoint pairs, each column meets each other once.
INLINE int2 pair_of(int side, int round, int pair) {
  const int ring = side - 1;
  const int ahead = round + pair, behind = round - pair;
  return (int2)(ahead < ring ? ahead : ahead - ring, pair == 0    ? ring
                                                     : behind < 0 ? behind + ring
                                                                  : behind);
}

// Of the smaller angle that makes (first, coupling; conjugate(coupling), second) diagonal.
INLINE T tangent_for(REAL first, REAL second, T coupling, const bool may_underflow) {
  const REAL half_gap = (second - first) / 2;
  const REAL radius = may_underflow ? hypot(half_gap, modulus_of(coupling))
                                    : sqrt(half_gap * half_gap + modulus_squared(coupling));
  return coupling / (half_gap + copysign(radius, half_gap));
}

INLINE Rotation rotation_by(T tangent) {
  const REAL cosine = rsqrt(1 + modulus_squared(tangent));
  const Rotation rotation = {tangent * cosine, cosine};
  return rotation;
}

INLINE Rotation no_rotation() {
  const Rotation rotation = {ZERO, 1};
  return rotation;
}

INLINE bool turns(Rotation rotation) { return pivot_size(rotation.sine) != 0; }

// Multiplies the row (x, y) by the rotation.
INLINE void rotate(T* x, T* y, REAL cosine, T sine) {
  const T old = *x;
  *x = less_product(cosine * old, conjugate(sine), *y);
  *y = less_product(cosine * *y, -sine, old);
}

// Makes the 2 x 2 block of these rows and columns diagonal, and returns the rotation that did so.
// A sweep of slight rotations leaves only rounding errors off the diagonal, and so is the last.
INLINE Rotation annihilate(Problem problem, int2 pair, bool* is_slight) {
  const REAL first = real_of(A(problem, pair.x, pair.x));
  const REAL second = real_of(A(problem, pair.y, pair.y));
  const T coupling = hermitian_element(problem, pair.x, pair.y);
  const REAL squared = EPSILON * EPSILON;
  if (modulus_squared(coupling) <= squared * (fabs(first * second) / 4 + squared)) {
    return no_rotation();
  }
  const T tangent = tangent_for(first, second, coupling, false);
  const REAL shift = real_of(times(conjugate(tangent), coupling));
  A(problem, pair.x, pair.x) = from_real(first - shift);
  A(problem, pair.y, pair.y) = from_real(second + shift);
  set_hermitian_element(problem, pair.x, pair.y, ZERO);
  const REAL slight = EPSILON / kJacobiSide;
  *is_slight = modulus_squared(tangent) < slight &&
               modulus_squared(coupling) < slight * fabs(first * second);
  return rotation_by(tangent);
}

// The rotation that makes two columns orthogonal.
INLINE Rotation orthogonalising(Problem problem, int2 pair) {
  REAL first = 0, second = 0;
  T coupling = 0;
  _Pragma("unroll 4") for (int i = 0; i < problem.rows; ++i) {
    const T x = A(problem, i, pair.x), y = A(problem, i, pair.y);
    first += modulus_squared(x);
    second += modulus_squared(y);
    coupling = less_product(coupling, -conjugate(x), y);
  }
  const REAL tolerance = EPSILON * native_sqrt((float)problem.rows);
  if (fmin(first, second) <= TINY ||
      modulus_of(coupling) <= tolerance * sqrt(first) * sqrt(second)) {
    return no_rotation();
  }
  return rotation_by(tangent_for(first, second, coupling, true));
}

INLINE void rotate_columns(Problem problem, local T* matrix, int rows, Share share, int round) {
  FOR_COLUMNS(k, problem.side / 2, share) {
    const Rotation rotation = problem.rotations[k];
    if (!turns(rotation)) continue;
    const int2 starts = pair_of(problem.side, round, k) * problem.stride;
    FOR_ROWS(i, rows, share) {
      T x = matrix[starts.x + i], y = matrix[starts.y + i];
      rotate(&x, &y, rotation.cosine, rotation.sine);
      matrix[starts.x + i] = x;
      matrix[starts.y + i] = y;
    }
  }
}

// Rotates from both sides each 2 x 2 block in which two different pairs meet. Pair k is taken with
// those up to half way round the ring of pairs, which reaches one of each two mirrored blocks.
INLINE void rotate_blocks(Problem problem, Share share, int round) {
  const int pairs = problem.side / 2;
  FOR_COLUMNS(skipped, pairs / 2, share) {
    const int distance = skipped + 1;
    FOR_ROWS(k, 2 * distance == pairs ? distance : pairs, share) {
      const int l = k + distance < pairs ? k + distance : k + distance - pairs;
      const Rotation left = problem.rotations[k], right = problem.rotations[l];
      if (!turns(left) && !turns(right)) continue;
      const int2 rows = pair_of(problem.side, round, k), columns = pair_of(problem.side, round, l);
      T xx = hermitian_element(problem, rows.x, columns.x);
      T xy = hermitian_element(problem, rows.x, columns.y);
      T yx = hermitian_element(problem, rows.y, columns.x);
      T yy = hermitian_element(problem, rows.y, columns.y);
      rotate(&xx, &xy, right.cosine, right.sine);
      rotate(&yx, &yy, right.cosine, right.sine);
      rotate(&xx, &yx, left.cosine, conjugate(left.sine));
      rotate(&xy, &yy, left.cosine, conjugate(left.sine));
      set_hermitian_element(problem, rows.x, columns.x, xx);
      set_hermitian_element(problem, rows.x, columns.y, xy);
      set_hermitian_element(problem, rows.y, columns.x, yx);
      set_hermitian_element(problem, rows.y, columns.y, yy);
    }
  }
}

// Sweeps until none of the group's matrices changes, and returns whether that happened. The
// group's first items find all the rotations of a round, so that few warps wait for divisions.
INLINE bool sweep_until_idle(local Workspace* space, JacobiPacking packing, Team team,
                             bool is_singular, bool wants_v) {
  const Problem problem = problem_at(space, packing, team.place);
  const int pairs = packing.side / 2;
  const Share of_a = share_of(team, is_singular ? packing.rows : pairs);
  const Share of_v = share_of(team, packing.side);
  if (get_local_id(0) == 0) space->last_busy_sweep = -1;
  wait_for_locals();
  int round = 0, sweep = 0;
  bool is_idle = false;
  while (!is_idle && sweep < MOST_SWEEPS) {
    FOR_EACH(slot, 0, packing.matrices * pairs) {
      const Problem owner = problem_at(space, packing, slot / pairs);
      const int2 pair = pair_of(packing.side, round, slot % pairs);
      bool is_slight = false;
      const Rotation rotation =
          is_singular ? orthogonalising(owner, pair) : annihilate(owner, pair, &is_slight);
      space->rotations[slot] = rotation;
      if (turns(rotation) && !is_slight) space->last_busy_sweep = sweep;
    }
    wait_for_locals();
    if (is_singular) {
      rotate_columns(problem, problem.a, problem.rows, of_a, round);
    } else {
      rotate_blocks(problem, of_a, round);
    }
    if (wants_v) rotate_columns(problem, problem.v, problem.side, of_v, round);
    if (++round == packing.side - 1) {
      is_idle = space->last_busy_sweep < sweep;
      round = 0;
      ++sweep;
    }
    wait_for_locals();
  }
  return is_idle;
}

// Returns the length that it had. A column too short to have been rotated becomes zero.
INLINE REAL make_unit(local T* column, int rows) {
  REAL squares = 0;
  for (int i = 0; i < rows; ++i) squares += modulus_squared(column[i]);
  REAL length = sqrt(squares);
  if (squares <= TINY) {
    length = 0;
    for (int i = 0; i < rows; ++i) length = hypot(length, modulus_of(column[i]));
  }
  for (int i = 0; i < rows; ++i) column[i] = squares <= TINY ? ZERO : column[i] / length;
  return length;
}

// Leaves the eigenvalues in `values` and the vectors in V; or the singular values there, the right
// vectors in V and the left ones in A. Rounding has changed the lengths of V's columns a little.
INLINE void find_values(Problem problem, Team team, bool is_singular) {
  FOR_LANES(j, 0, problem.side, team) {
    const REAL drift = make_unit(&V(problem, 0, j), problem.side);
    problem.values[j] = is_singular ? make_unit(&A(problem, 0, j), problem.rows) / drift
                                    : real_of(A(problem, j, j));
  }
  wait_for_locals();
}

// The row of A's first `columns` that has the least length.
INLINE int emptiest_row(Problem problem, int rows, int columns) {
  int emptiest = 0;
  REAL least = 2;
  for (int i = 0; i < rows; ++i) {
    REAL squares = 0;
    for (int j = 0; j < columns; ++j) squares += modulus_squared(A(problem, i, j));
    if (squares < least) emptiest = i;
    least = fmin(least, squares);
  }
  return emptiest;
}

// Gram and Schmidt's step, against the other columns.
INLINE void project_out_others(Problem problem, int rows, int columns, int j) {
  for (int other = 0; other < columns; ++other) {
    if (other == j) continue;
    T share = 0;
    for (int i = 0; i < rows; ++i) {
      share = less_product(share, -conjugate(A(problem, i, other)), A(problem, i, j));
    }
    if (pivot_size(share) == 0) continue;
    for (int i = 0; i < rows; ++i) {
      A(problem, i, j) = less_product(A(problem, i, j), share, A(problem, i, other));
    }
  }
}

// Replaces each zero column by a unit vector that is orthogonal to the others. One item calls it.
INLINE void complete_basis(Problem problem, int rows, int columns) {
  for (int j = 0; j < columns; ++j) {
    int zeros = 0;
    while (zeros < rows && pivot_size(A(problem, zeros, j)) == 0) ++zeros;
    if (zeros < rows) continue;
    A(problem, emptiest_row(problem, rows, columns), j) = ONE;
    for (int pass = 0; pass < 2; ++pass) project_out_others(problem, rows, columns, j);
    make_unit(&A(problem, 0, j), rows);
  }
}

// The place of value j among the first `count`, ascending if `direction` is 1, or descending if -1.
INLINE int rank_of(Problem problem, int count, int j, REAL direction) {
  const REAL own = direction * problem.values[j];
  int rank = 0;
  for (int i = 0; i < count; ++i) {
    const REAL other = direction * problem.values[i];
    rank += other < own || (other == own && i < j);
  }
  return rank;
}
