#pragma once

#include "gpula/iterative.hpp"

namespace gpula {

using SparseSolver = std::function<Solution(const LinearOperator&, const Array&, KrylovOptions)>;

/// Calls `solver` on the same system, moved away from the ends of its type's range if it is near
/// one. A solution that the type cannot then hold to the tolerance has not converged.
Solution solve_in_safe_range(const LinearOperator& a, const Array& b, KrylovOptions options,
                             const SparseSolver& solver);

/// Refuses an unknown method, and tolerances or counts that are out of range.
void require_sensible(const KrylovOptions& options);

/// `safe_scale` of complex values too.
double safe_scale_of(const Array& values);
/// That of its entries, or 1 if it has none to look at.
double safe_scale_of(const LinearOperator& a);
/// `a` itself if `scale` is 1, so that it keeps its transpose and tiles.
LinearOperator divided_by_scale(const LinearOperator& a, double scale);

}  // namespace gpula
