#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// Stable in both directions. NaN counts as the largest value under NumPy's rules; under R's, NA
/// and NaN come last in either direction.
Array sort(const Array& array, int axis, bool descending = false, Dialect dialect = Dialect::numpy);
/// The int64 positions that sort `array`.
Array argsort(const Array& array, int axis, bool descending = false,
              Dialect dialect = Dialect::numpy);

/// The positions that sort by the last key, with ties broken by the one before it, and so on.
Array lexsort(const std::vector<Array>& keys, int axis);

/// Where each of `values` would go in the ascending vector `sorted`: before its equals, or after.
Array search_sorted(const Array& sorted, const Array& values, bool after_equals = false);

struct Unique {
  /// Ascending. Each NaN is distinct.
  Array values;
  /// The first row-major position of each value.
  Array positions;
  /// Shaped like the input, which equals `values[inverse]`.
  Array inverse;
  Array counts;
};
Unique unique(const Array& array);

/// The parts of `Unique` that are wanted beside the values. Each costs time.
struct UniqueOptions {
  bool positions = false;
  bool inverse = false;
  bool counts = false;
  /// Whether all NaNs are one value.
  bool equal_nan = false;
  /// If given, whole slices along this axis are compared, and the inverse is a vector.
  std::optional<int> axis{};
};
/// The values, and then the parts wanted, in the order of `Unique`.
std::vector<Array> unique_parts(const Array& array, const UniqueOptions& options);

/// Quantiles along `axis` by linear interpolation (NumPy's default, R's type 7). The probabilities
/// replace that axis. A slice with a missing value gives missing values.
Array quantile(const Array& array, const std::vector<double>& probabilities, int axis,
               Dialect dialect = Dialect::numpy);

}  // namespace gpula
