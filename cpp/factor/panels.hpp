#pragma once

#include <algorithm>

#include "factor/stack_kernels.hpp"

namespace gpula {

/// `largest`, or fewer items for a stack of many short matrices. A few idle items cost a single
/// matrix less than another build would.
std::int64_t panel_group(const Array& a, std::int64_t largest);

/// How many columns are gathered for one product that updates the rest.
std::int64_t block_width(std::int64_t columns);

/// For a `Progress`.
inline double share_factored(std::int64_t done, std::int64_t columns) {
  const double left = 1 - static_cast<double>(done) / static_cast<double>(columns);
  return 1 - left * left * left;
}

}  // namespace gpula
