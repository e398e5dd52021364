#pragma once

#include <functional>
#include <optional>

#include "gpula/array.hpp"

namespace gpula {

/// P A = L U for each matrix of a stack. The int32 arrays are dense, with a row for each matrix.
struct LuFactors {
  /// Packed as by LAPACK.
  Array factors;
  /// The row that each was swapped with in its turn. Only those of factored columns are set.
  Array pivots;
  /// The rows of A in the order of those of L U.
  Array order;
  /// One for each matrix: the number, from 1, of the first pivot that is zero, or minus that of one
  /// that is not finite, or 0.
  Array faults;
};

/// LAPACK's getrf, of a stack that is not empty and that `working_copy` returns afresh, with
/// contiguous columns. Only the first `width` columns are factored, so any others become L^-1 P B.
LuFactors getrf(const std::function<Array()>& working_copy, std::int64_t width);

struct SmallSolution {
  Array x;
  /// For each matrix its fault, and whether its reciprocal condition may be below the tolerance.
  std::vector<int> reports;
};
/// A X = B, or with no B the inverse, in one launch, for up to `kTile` rows.
SmallSolution gesv_small(const Array& a, const std::optional<Array>& b, double tolerance);

}  // namespace gpula
