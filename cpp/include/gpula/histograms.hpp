#pragma once

#include "gpula/indexing.hpp"
#include "gpula/reductions.hpp"

/// Counts and totals by bin. Results are the same from run to run. See also `sum_by_group`.
namespace gpula {

/// How many of the integers `groups` are 0, 1, ... below `group_count`, as int64. Others are
/// skipped.
Array count_by_group(const Array& groups, std::int64_t group_count);

struct Bins {
  /// An ascending vector, one longer than there are bins.
  Array edges;
  /// R's bins hold their right edge, and NumPy's their left.
  bool closed_right = false;
  /// Whether the bin at the open end holds that edge too.
  bool includes_ends = true;
};
/// How many values lie in each bin, as int64. NaN and NA lie in none.
Array histogram(const Array& values, const Bins& bins);
/// The int32 number of each value's bin, or -1.
Array bin_numbers(const Array& values, const Bins& bins);

/// Combines `value`, broadcast and converted, into the elements that `gather` would read, by sum,
/// prod, min or max. Each repeat of an index counts.
void scatter_reduce(Reduction reduction, const Array& target, int first_axis,
                    const std::vector<Array>& indices, const Operand& value,
                    OutOfRange policy = OutOfRange::raise);

}  // namespace gpula
