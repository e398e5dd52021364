#pragma once

#include "gpula/iterative.hpp"
#include "vcl/host_setup.hpp"

/// Each takes a matrix from `checked_square` that is not empty. Their maps take matrices.
namespace gpula {

HostRows host_rows(const SparseMatrix& a);
/// As a column. Refuses a zero on the diagonal, in the name of a preconditioner.
Array inverse_diagonal(std::string_view name, const SparseMatrix& a);

/// "ilu0", "ilut" or "ichol0".
LinearMap incomplete_factorisation(std::string_view name, const SparseMatrix& a);
LinearMap multigrid(const SparseMatrix& a);

}  // namespace gpula
