#pragma once

#include "gpula/iterative.hpp"

namespace gpula {

using SparseSolver = std::function<Solution(const SparseMatrix&, const Array&, KrylovOptions)>;

/// Calls `solver` on the same system, moved away from the ends of its type's range if it is near
/// one. A solution that the type cannot then hold to the tolerance has not converged.
Solution solve_in_safe_range(const SparseMatrix& a, const Array& b, KrylovOptions options,
                             const SparseSolver& solver);

/// `a` itself if `scale` is 1, so that it keeps its transpose and tiles.
SparseMatrix divided_by_scale(const SparseMatrix& a, double scale);

}  // namespace gpula
