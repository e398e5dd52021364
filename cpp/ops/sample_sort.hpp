#pragma once

#include "gpula/array.hpp"

/// The one algorithm behind sorting and selection: see kernels/ops/sort.cl.
namespace gpula {

struct SortRequest {
  bool descending = false;
  Dialect dialect = Dialect::numpy;
  bool values = true;
  bool positions = false;
  /// If given, only so many places from the start of each line are wanted, and those in `ranks`.
  /// The other places of the results hold no meaning.
  std::optional<std::int64_t> leading{};
  /// A matrix of int64 with one row, or one for each line. Negative ranks are ignored.
  std::optional<Array> ranks{};

  /// The rest change no result. Tests lower them to reach rare paths with little data.
  /// The most buckets that one level makes of a segment.
  std::int64_t most_fan = 1024;
  /// Lines are sorted in runs and merged if that takes no more searches than this. By default it
  /// depends on the device's size.
  std::optional<std::int64_t> most_searches{};
  /// Longer lines are sorted in parts and merged.
  std::int64_t longest_line = (std::int64_t{1} << 32) - (1 << 24);
  /// How full local memory is with a bucket of average size.
  double fill = 0.36;
};

/// Each has the shape of the input.
struct Sorted {
  std::optional<Array> values;
  std::optional<Array> positions;
};

/// A stable sort of real or integer values along `axis`, which counts from 0.
Sorted sample_sort(const Array& array, int axis, const SortRequest& request);

}  // namespace gpula
