#pragma once

#include "sparse/refinement.hpp"

namespace gpula {

/// A balanced matrix and its factors.
struct Factored {
  Balanced system;
  /// Solves with the balanced matrix, or with its adjoint, and does not refine.
  std::function<Array(const Array& columns, bool adjoint)> solve;
  /// Absent if it was factored as a dense matrix, or as a real one.
  std::optional<LentFactors> parts;
  /// Whether rounding the entries could make the matrix singular.
  bool is_nearly_singular = false;

  /// Of the matrix as it was given.
  Array unrefined_solution(const Array& columns) const;
  /// For columns of any floating type.
  Refined refined(const Array& columns, bool adjoint = false) const;
};

/// Up to here a dense factorisation on the device is quicker than a sparse one on the host.
inline constexpr std::int64_t kLargestDenseSystem = 2000;

/// Whether there is a factorisation for a matrix of so many rows.
bool can_factor(std::int64_t rows);
/// Whether its band is narrow enough to promise a quick factorisation.
bool is_cheap_to_factor(const SparseMatrix& a);
/// 1 or -1 for a Hermitian matrix whose whole diagonal has that sign, and else 0.
int hermitian_diagonal_sign(const SparseMatrix& a);

/// The first factors of a matrix from `checked_square` that are sound, or else the first that were
/// found. A matrix with no factors is singular.
std::optional<Factored> factor_suitably(const SparseMatrix& a,
                                        const std::function<bool(const Factored&)>& is_sound);
/// Cholesky's, or a `LinAlgError`.
Factored factor_definite(std::string_view operation, const SparseMatrix& a);
/// `a` and `columns` have one type.
Array solve_directly(std::string_view operation, const SparseMatrix& a, const Array& columns);

[[noreturn]] void refuse_singular_sparse(std::string_view operation, std::string_view evidence);
/// Refuses a row or a column of zeros, by its number.
void require_no_empty_line(std::string_view operation, const SparseMatrix& a);
Array require_solution_in_range(std::string_view operation, Array x);

}  // namespace gpula
