#pragma once

#include "sparse/blocks.hpp"

namespace gpula {

/// A Chebyshev polynomial of odd degree. It stays within 1 between `low` and `high`, and outside it
/// keeps the order of the values while it draws them apart. One step of Lanczos's method on it does
/// the work of many, and is orthogonalised once.
struct ChebyshevFilter {
  double low;
  double high;
  int degree;

  /// The one that best separates `edge` from the interval, which may be shortened for that.
  static ChebyshevFilter separating(double low, double high, double edge, bool is_two_sided);

  /// The polynomial of `map`, in the complement of eigenvectors of magnitudes up to `largest`.
  LinearMap of(LinearMap map, const Array& locked, double largest) const;
  /// The value from which the polynomial's came, if that lies outside the interval.
  double source_of(double value) const;
  /// About the residual that the pair has for the map itself.
  double source_residual(double value, double residual) const;
};

}  // namespace gpula
