// Divide and conquer, for eigenvectors of symmetric tridiagonal matrices (LAPACK's stedc) and
// singular vectors of bidiagonal ones (bdsdc). The matrix is torn into leaves, which are solved by
// Jacobi's method and then joined in pairs. Each block's values are kept ascending.
//
// A tear takes a coupling out of a tridiagonal matrix, and out of the diagonal on both sides. It
// takes the whole row before it out of a bidiagonal one. Either way, joining two halves is the
// eigenproblem of D + z z', where D holds their eigenvalues or squared singular values.

#include "spectral/blocks.cl"
#include "spectral/deflation.cl"

CHECK_FITS(Term, kTermReals * sizeof(T));
CHECK_FITS(Root, kRootReals * sizeof(T));
CHECK_FITS(Member, kMemberBytes);
CHECK_FITS(Deflated, kDeflatedBytes);
CHECK_FITS(Summary, kSummaryBytes);

// Which of two ascending runs' values has this place in their joint order. Ties go to the first
// run.
INLINE int source_of(global const T* values, int first_size, int size, int order) {
  global const T* second = values + first_size;
  const int second_size = size - first_size;
  int taken = max(0, order - second_size);
  for (int most = min(order, first_size); taken < most;) {
    const int middle = (taken + most) / 2;
    if (values[middle] <= second[order - middle - 1]) {
      taken = middle + 1;
    } else {
      most = middle;
    }
  }
  const int others = order - taken;
  const bool is_in_first =
      others == second_size || (taken < first_size && values[taken] <= second[others]);
  return is_in_first ? taken : first_size + others;
}

// z is the two rows of the halves' vectors that meet at the tear, with a weight for each.
typedef struct {
  T before, after;
  // The power of two that brings the merge's numbers near 1, and their size after that.
  T scale, bound;
} Tear;

INLINE Tear tear_of(Level level, STACK(band), Block block, global const T* values) {
  Tear tear = {0, 0, 1, 1};
  if (block.size <= level.half_size) return tear;
  const long matrix = block.matrix;
  const int row = block.corner + level.half_size - 1;
  const T coupling = COUPLING(row);
  const T least =
      level.is_singular ? -fabs(DIAGONAL(row)) : fmin(values[0], values[level.half_size]);
  const T most = fmax(values[level.half_size - 1], values[block.size - 1]);
  const T bound = fmax(fmax(most, -least), fmax(fabs(coupling), TINY));
  tear.scale = ldexp((T)1, ilogb(bound));
  tear.bound = bound / tear.scale;
  tear.before = level.is_singular ? DIAGONAL(row) / tear.scale : sqrt(fabs(coupling) / tear.scale);
  tear.after = level.is_singular ? coupling / tear.scale : copysign(tear.before, coupling);
  return tear;
}

// A group to each merge. All items fetch a run of poles, and then one visits them in turn.
kernel void deflate(uint first_group, Level level, STACK(band), global const T* values,
                    STACK(right), global Term* terms, global Member* members,
                    global Deflated* deflated, global T* eigenvalues, global Summary* summaries) {
  local Term fetched[GROUP];
  local int terms_joined[GROUP];
  const int half_size = level.half_size, item = get_local_id(0);
  const Block block = block_at(level, 2 * half_size, GROUP_ID);
  const long matrix = block.matrix;
  values += block.start;
  const Tear tear = tear_of(level, band, band_layout, block, values);
  const T tolerance = EPSILON * tear.bound;
  const T least_z = level.is_singular ? tolerance : tolerance / fmax(tear.before, EPSILON);
  Deflation state = {terms + block.start,
                     deflated + block.start,
                     eigenvalues + block.start,
                     block.size,
                     level.is_singular,
                     tolerance,
                     least_z,
                     {tear.scale, 0, 0},
                     {0, 0}};

  for (int first = 0; first < block.size; first += GROUP) {
    Member member = {0, NO_TERM, first + item};
    int source = 0;
    if (member.order < block.size) {
      source = source_of(values, min(half_size, block.size), block.size, member.order);
      member.z = source < half_size
                     ? tear.before * AT(right, block.corner + half_size - 1, source)
                     : tear.after * AT(right, block.corner + half_size, source - half_size);
      // The torn row cannot be deflated.
      const bool is_torn_row = level.is_singular && source == 0 && block.size > half_size;
      if (is_torn_row && fabs(member.z) < least_z) member.z = least_z;
      fetched[item].pole = values[source] / tear.scale;
      fetched[item].z = member.z;
    }
    wait_for_locals();
    for (int i = 0; item == 0 && i < min(GROUP, block.size - first); ++i) {
      terms_joined[i] = visit(&state, fetched[i].pole, fetched[i].z, first + i);
    }
    wait_for_locals();
    if (member.order < block.size) {
      member.term = terms_joined[item];
      members[block.start + source] = member;
    }
  }
  if (item == 0) summaries[GROUP_ID] = state.summary;
}

// The remaining kernels have a team for each of some columns of each block.
typedef struct {
  Block block;
  int column;
  Summary summary;
  Equation equation;
} Task;

INLINE Task task_of(Level level, Team team, int columns, global const Summary* summaries,
                    global const Term* terms) {
  const long number = team.task / columns;
  Task task = {block_at(level, 2 * level.half_size, number),
               team.task % columns,
               {1, 0, 0},
               {terms, 0, level.is_singular}};
  if (task.block.size == 0) return task;
  task.summary = summaries[number];
  task.equation.terms += task.block.start;
  task.equation.count = task.summary.terms;
  return task;
}

INLINE T value_of(Equation equation, Root root) {
  return equation.is_singular ? sqrt(root.pole * root.pole + root.offset) : root.pole + root.offset;
}

kernel void find_roots(uint first_group, Level level, global const Summary* summaries,
                       global const Term* terms, global Root* roots, global T* eigenvalues) {
  local Sums parts[GROUP];
  local int last_busy_round;
  const Team team = team_of(GROUP_ID, level.team);
  const Task task = task_of(level, team, 2 * level.half_size, summaries, terms);
  const Root root = secular_root(task.equation, task.column, task.summary.z_squared, team, parts,
                                 &last_busy_round);
  if (team.lane > 0 || task.column >= task.equation.count) return;
  roots[team.task] = root;
  eigenvalues[team.task] = value_of(task.equation, root) * task.summary.scale;
}

// Finds by what factor each z must change for the computed roots to be exact, which makes the
// vectors orthogonal (Gu and Eisenstat; LAPACK's laed3 and lasd3). Also sorts the eigenvalues into
// `values`, and says in `sorted` which belongs to each column. The last level scales them back, and
// puts singular values in descending order.
kernel void fit_and_sort(uint first_group, Level level, global const Summary* summaries,
                         global const Term* terms, global const Root* roots,
                         global const T* eigenvalues, global const int* exponents,
                         global T* corrections, global int* sorted, global T* values) {
  local T products[GROUP];
  local int ranks[GROUP];
  const Team team = team_of(GROUP_ID, level.team);
  const Task task = task_of(level, team, 2 * level.half_size, summaries, terms);
  const Equation equation = task.equation;
  const Block block = task.block;
  const int j = task.column, item = get_local_id(0);

  T product = 1;
  FOR_LANES(i, 0, j < equation.count ? equation.count : 0, team) {
    const T pole = equation.terms[j].pole;
    product *= distance_to(equation, pole, roots[block.start + i]) /
               (i == j ? 1 : gap_between(equation, pole, equation.terms[i].pole));
  }
  const T own = j < block.size ? eigenvalues[team.task] : 0;
  int rank = 0;
  FOR_LANES(i, 0, j < block.size ? block.size : 0, team) {
    const T other = eigenvalues[block.start + i];
    rank += other < own || (other == own && i < j);
  }
  products[item] = product;
  ranks[item] = rank;
  wait_for_locals();

  if (team.lane > 0 || j >= block.size) return;
  for (int lane = 1; lane < team.size; ++lane) {
    product *= products[item + lane];
    rank += ranks[item + lane];
  }
  if (j < equation.count) corrections[team.task] = sqrt(fabs(product)) / equation.terms[j].z;
  if (level.is_last && level.is_singular) rank = block.size - 1 - rank;
  sorted[block.start + rank] = j;
  if (level.is_last) {
    values[block.matrix * level.n + rank] = ldexp(own, exponents[block.matrix]);
  } else {
    values[block.start + rank] = own;
  }
}

// The vector of one root, not yet of length 1. No element is much above 1.
typedef struct {
  Equation equation;
  global const T* corrections;
  Root root;
  bool is_left;
  T inverse_value;
} SecularVector;

// A member's element is this times its z.
INLINE T weight_of_term(SecularVector vector, int term) {
  const T pole = vector.equation.terms[term].pole;
  const T nearness = fabs(vector.root.offset) / distance_to(vector.equation, pole, vector.root);
  return vector.corrections[term] * nearness * (vector.is_left ? pole * vector.inverse_value : 1);
}

INLINE T element_of_torn_row(SecularVector vector) {
  return vector.is_left ? -fabs(vector.root.offset) * vector.inverse_value : 0;
}

INLINE T secular_element(SecularVector vector, Member member) {
  if (member.term == NO_TERM) return 0;
  if (vector.is_left && member.order == 0) return element_of_torn_row(vector);
  return member.z * weight_of_term(vector, member.term);
}

// Joining the term at zero rotates only the right vectors.
INLINE T deflated_element(Deflated vector, bool is_left, Member member) {
  if (is_left && vector.term == 0) return member.order == vector.order;
  if (member.order == vector.order) return vector.own;
  return member.term == vector.term && member.order < vector.order ? vector.earlier * member.z : 0;
}

// Writes `rows` rows of some of each block's new vectors, in the basis of its halves' vectors.
kernel void form_vectors(uint first_group, Level level, global const Summary* summaries,
                         global const Term* terms, global const Root* roots,
                         global const T* corrections, global const Member* members,
                         global const Deflated* deflated, global const int* sorted, int is_left,
                         int rows, int first_column, int columns, STACK(mixing)) {
  local T parts[GROUP];
  const Team team = team_of(GROUP_ID, level.team);
  const Task task = task_of(level, team, columns, summaries, terms);
  const Block block = task.block;
  const long matrix = block.matrix;
  const bool is_padding = first_column + task.column >= block.size;
  const int j = is_padding ? block.size : sorted[block.start + first_column + task.column];
  const bool is_root = j < task.equation.count;

  SecularVector vector = {task.equation, corrections + block.start, {0, 0}, is_left, 1};
  T squares = 0;
  if (is_root) {
    vector.root = roots[block.start + j];
    if (is_left) vector.inverse_value = 1 / value_of(task.equation, vector.root);
    FOR_LANES(term, 0, task.equation.count, team) {
      const T element = task.equation.terms[term].z * weight_of_term(vector, term);
      squares += element * element;
    }
  }
  parts[get_local_id(0)] = squares;
  wait_for_locals();

  if (matrix >= level.matrices) return;
  global T* column = &AT(mixing, block.corner, task.column);
  FOR_LANES(i, is_padding ? 0 : block.size, rows, team) column[i] = 0;
  if (is_root) {
    squares = element_of_torn_row(vector) * element_of_torn_row(vector);
    for (int lane = 0; lane < team.size; ++lane) squares += parts[team.place * team.size + lane];
    const T factor = 1 / sqrt(squares);
    FOR_LANES(i, 0, block.size, team) {
      column[i] = factor * secular_element(vector, members[block.start + i]);
    }
  } else if (!is_padding) {
    const Deflated own = deflated[block.start + j];
    FOR_LANES(i, 0, block.size, team)
    column[i] = deflated_element(own, is_left, members[block.start + i]);
  }
}
