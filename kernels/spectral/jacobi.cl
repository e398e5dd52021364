// Whole decompositions of small matrices, with a team to each. Each group writes one fault.

#include "spectral/jacobi_sweeps.cl"

INLINE void report(global int* fault, local int* has_bad_matrix, bool has_converged) {
  if (get_local_id(0) > 0) return;
  *fault = *has_bad_matrix ? kJacobiNotFinite : has_converged ? kJacobiSolved : kJacobiStalled;
}

// Of the Hermitian matrices that the lower triangles stand for, ascending.
kernel void jacobi_eigensystem(uint first_group, JacobiPacking packing, long count, STACK(a),
                               int order, global REAL* values, STACK(vectors), int wants_vectors,
                               global int* faults) {
  local Workspace space;
  local int has_bad_matrix;
  const Team team = team_of(GROUP_ID, packing.team);
  const Problem problem = problem_at(&space, packing, team.place);
  const long matrix = (long)GROUP_ID * packing.matrices + team.place;
  const int n = team.place < packing.matrices && matrix < count ? order : 0;
  const Share share = share_of(team, packing.rows);
  if (get_local_id(0) == 0) has_bad_matrix = false;
  FOR_COLUMNS(j, problem.side, share) {
    FOR_ROWS(i, problem.side, share) {
      const T element = j <= i && i < n ? AT(a, i, j) : ZERO;
      A(problem, i, j) = i == j ? from_real(real_of(element)) : element;
    }
  }

  const int exponent = normalise(problem, team);
  if (exponent == kNotFinite) has_bad_matrix = true;
  const bool has_converged = sweep_until_idle(&space, packing, team, false, wants_vectors);
  find_values(problem, team, false);
  report(faults + GROUP_ID, &has_bad_matrix, has_converged);

  FOR_COLUMNS(j, n, share) {
    const int rank = rank_of(problem, n, j, 1);
    if (share.first_row == 0) values[matrix * n + rank] = ldexp(problem.values[j], exponent);
    FOR_ROWS(i, wants_vectors ? n : 0, share) AT(vectors, i, rank) = V(problem, i, j);
  }
}

// Of matrices with no fewer `rows` than `columns`, descending. With no `u_columns`, the values
// alone.
kernel void jacobi_svd(uint first_group, JacobiPacking packing, long count, STACK(a), int rows,
                       int columns, int is_scaled, global const int* exponents, global REAL* values,
                       STACK(u), int u_columns, STACK(v), global int* faults) {
  local Workspace space;
  local int has_bad_matrix;
  const Team team = team_of(GROUP_ID, packing.team);
  const Problem problem = problem_at(&space, packing, team.place);
  const long matrix = (long)GROUP_ID * packing.matrices + team.place;
  const bool has_matrix = team.place < packing.matrices && matrix < count;
  const int n = has_matrix ? columns : 0;
  const Share share = share_of(team, packing.rows);
  if (get_local_id(0) == 0) has_bad_matrix = false;
  FOR_COLUMNS(j, problem.width, share) {
    FOR_ROWS(i, problem.rows, share) A(problem, i, j) = i < rows && j < n ? AT(a, i, j) : ZERO;
  }

  const int exponent = normalise(problem, team);
  if (exponent == kNotFinite) has_bad_matrix = true;
  const bool has_converged = sweep_until_idle(&space, packing, team, true, u_columns > 0);
  find_values(problem, team, true);
  if (has_matrix && team.lane == 0) complete_basis(problem, rows, u_columns);
  wait_for_locals();
  report(faults + GROUP_ID, &has_bad_matrix, has_converged);

  const int taken_out = is_scaled && has_matrix ? exponents[matrix] : 0;
  FOR_COLUMNS(j, has_matrix ? max(n, u_columns) : 0, share) {
    const int rank = j < n ? rank_of(problem, n, j, -1) : j;
    if (j < n && share.first_row == 0) {
      values[matrix * n + rank] = ldexp(problem.values[j], exponent + taken_out);
    }
    if (u_columns == 0) continue;
    FOR_ROWS(i, rows, share) AT(u, i, rank) = A(problem, i, j);
    FOR_ROWS(i, j < n ? n : 0, share) AT(v, i, rank) = V(problem, i, j);
  }
}
