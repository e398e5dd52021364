#pragma once

#include <functional>

#include "gpula/array.hpp"

namespace gpula {

/// LAPACK's gecon. Estimates 1 / (|A| |inverse of A|) in the 1-norm for a stack of one matrix.
/// `solve(x, by_adjoint)` returns the inverse of A, or of A', times x, and may overwrite x.
double estimate_reciprocal_condition(const Array& a,
                                     const std::function<Array(const Array&, bool)>& solve);

/// Shows at almost no cost that a matrix is far from a tolerance, which spares most of them the
/// estimate. The inverse's norm is hardly ever 1000 times that of its product with a random vector,
/// let alone with each of several.
class ConditionScreen {
 public:
  static constexpr std::int64_t kProbes = 4;

  /// For a stack of one matrix.
  explicit ConditionScreen(const Array& a);

  Array probes() const;
  /// Whether the reciprocal condition is above `tolerance`, given the solutions for the probes.
  bool clears(const Array& solutions, double tolerance) const;

 private:
  Array a_;
  Array column_sums_;
};

}  // namespace gpula
