#pragma once

#include "gpula/array.hpp"

namespace gpula {

enum class Reduction : std::uint8_t { sum, mean, prod, min, max, argmin, argmax, any, all };

struct ReduceOptions {
  /// All axes if absent.
  std::optional<Axes> axes;
  bool keep_axes = false;
  /// Leaves out NA and NaN: R's `na.rm` and NumPy's `nan*` functions.
  bool skip_missing = false;
  /// The result's type for sum, mean and prod.
  std::optional<DType> dtype;
  Dialect dialect = Dialect::numpy;
};

/// Reduces when the result is needed, in one kernel with the work around it. Sums are compensated,
/// and results are the same from run to run.
///
/// argmin and argmax give the first best position as int64, counted in row-major order over the
/// reduced axes, or -1 if every element was skipped. With `Dialect::r`: NA wins over NaN; sum, mean
/// and prod of R's integer types are real (an explicit int64 sum has INT64_MIN for NA); min and max
/// of nothing are infinite for reals and NA for integers, where NumPy's rules make that an error.
Array reduce(Reduction reduction, const Array& array, const ReduceOptions& options = {});

/// One pass, as accurate as two. The divisor is the count less `correction`.
Array variance(const Array& array, double correction, const ReduceOptions& options = {});

/// The square root of the sum of squares along an axis, without overflow or underflow.
Array euclidean_norm(const Array& array, int axis, Dialect dialect = Dialect::numpy);

}  // namespace gpula
