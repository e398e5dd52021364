// The first step of divide_and_conquer.cl. As a program of its own, it is built beside the rest.

#include "spectral/blocks.cl"
#include "spectral/jacobi_sweeps.cl"

// Element (i, j) of a leaf's lower triangle, or of the transpose of a bidiagonal leaf.
INLINE T leaf_element(Level level, STACK(band), Block leaf, int i, int j) {
  const long matrix = leaf.matrix;
  const int column = leaf.corner + j;
  const bool is_before_tear = j == leaf.size - 1 && column < level.n - 1;
  if (i >= leaf.size || i < j || i > j + 1 || (level.is_singular && is_before_tear)) return 0;
  if (i > j) return COUPLING(column);
  if (level.is_singular) return DIAGONAL(column);
  return DIAGONAL(column) - (is_before_tear ? fabs(COUPLING(column)) : 0) -
         (j == 0 && column > 0 ? fabs(COUPLING(column - 1)) : 0);
}

// The blocks' vectors stand one above the other, padded with zeros. Those of an eigenproblem count
// as right ones.
kernel void solve_leaves(uint first_group, Level level, JacobiPacking packing, STACK(band),
                         global T* values, STACK(right), STACK(left)) {
  local Workspace space;
  const Team team = team_of(GROUP_ID, packing.team);
  const Problem problem = problem_at(&space, packing, team.place);
  const Block leaf =
      block_at(level, level.half_size, (long)GROUP_ID * packing.matrices + team.place);
  const long matrix = leaf.matrix;
  const int room = matrix < level.matrices ? problem.side : 0;
  const int size = min(leaf.size, room);
  const Share share = share_of(team, packing.rows);
  FOR_COLUMNS(j, problem.side, share) {
    FOR_ROWS(i, problem.rows, share)
    A(problem, i, j) = leaf_element(level, band, band_layout, leaf, i, j);
  }

  const int exponent = normalise(problem, team);
  sweep_until_idle(&space, packing, team, level.is_singular, true);
  find_values(problem, team, level.is_singular);
  if (level.is_singular && size > 0 && team.lane == 0) {
    complete_basis(problem, size, size);
    if (leaf.corner + size < level.n) problem.values[size - 1] = TORN_ROW;
  }
  wait_for_locals();

  FOR_COLUMNS(j, room, share) {
    const int rank = j < size ? rank_of(problem, size, j, 1) : j;
    const T value = problem.values[j];
    if (share.first_row == 0) {
      values[leaf.start + rank] = level.is_singular && value < 0 ? value : ldexp(value, exponent);
    }
    FOR_ROWS(i, room, share) {
      AT(right, leaf.corner + i, rank) = level.is_singular ? A(problem, i, j) : V(problem, i, j);
      if (level.is_singular) AT(left, leaf.corner + i, rank) = V(problem, i, j);
    }
  }
}
