#pragma once

#include "sparse/blocks.hpp"

/// Judging solutions of sparse systems row by row, whichever method proposes them.
namespace gpula {

enum class Balancing : std::uint8_t {
  none,
  /// To a diagonal near 1, the same on both sides. The diagonal must hold no zero.
  by_diagonal,
  /// To rows and columns whose magnitudes sum to about 1.
  by_sums,
  /// The same, always from geometric means, which undo scales on both sides at once.
  by_logarithms
};

/// A square matrix whose rows and columns were multiplied by powers of two, which is exact.
struct Balanced {
  SparseMatrix matrix;
  SparseMatrix magnitudes;
  /// Each is one column.
  Array row_scales;
  Array column_scales;

  Balanced adjoint() const;
};

/// Whether some entry is a million times smaller than another, and not zero.
bool spans_many_magnitudes(const SparseMatrix& a);
/// `a` is finite and floating, and has rows.
Balanced balanced(const SparseMatrix& a, Balancing how);

/// Proposes a solution of the balanced system for each column of residuals, or gives up. Reducing
/// them by the given factor is enough.
using Corrector = std::function<std::optional<Array>(const Array& residuals, double reduction)>;

struct Refined {
  /// Of the system as it was given.
  Array x;
  /// Whether each row's residual is within the tolerance, or rounding, of the row's own terms.
  bool is_exact_by_rows;
  /// The same if each unknown is taken to be as large as the largest.
  bool is_stable;
  /// The residual with its rounding, as a share of b. It is not small for a singular matrix.
  double unexplained;
};

/// Corrects the rows that miss until none does, or until that stops helping. With a tolerance, the
/// residual's norm must also be that share of the norm of b, if rounding allows.
Refined refined_solution(const Balanced& system, const Array& b, const Corrector& correct,
                         double tolerance = 0, const std::optional<Array>& guess = std::nullopt);

}  // namespace gpula
