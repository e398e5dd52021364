#pragma once

#include "gpula/indexing.hpp"

/// Indexing for callers in the core.
namespace gpula {

/// Where in the array's memory each element that `gather` would read is, or -1.
Array indexed_addresses(const Array& array, int first_axis, const std::vector<Array>& indices,
                        OutOfRange policy);
/// Writes `values` to `addresses` in the memory of `target`. No two may be equal.
void write_to_distinct(const Array& target, const Array& addresses, const Array& values);
/// `take_along_axis` for int64 positions that are known to be in range, which saves a wait.
Array pick_along_axis(const Array& array, const Array& positions, int axis);

}  // namespace gpula
