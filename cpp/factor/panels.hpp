#pragma once

#include <algorithm>

#include "factor/stack_kernels.hpp"

namespace gpula {

/// `largest`, or fewer items for a stack of many short matrices. A few idle items cost a single
/// matrix less than another build would.
std::int64_t panel_group(const Array& a, std::int64_t largest);

/// How a factorisation gathers panels into blocks, each of which updates the rest by one product.
///
/// Within a block each panel updates all later columns. The ozaki tier pays only for deep products,
/// so where it serves, blocks are wider and are factored by halves.
class Gathering {
 public:
  /// The columns from `first` to a panel's end are to update those from there to `end`.
  struct Update {
    std::int64_t first, end;
  };

  explicit Gathering(const Array& a);

  bool is_deep() const { return is_deep_; }
  std::int64_t block_width(std::int64_t columns) const;
  /// For the panel from `first` to `next`, in the block from `start` to `end`.
  Update after_panel(std::int64_t start, std::int64_t first, std::int64_t next,
                     std::int64_t end) const;

 private:
  bool is_deep_;
};

/// For a `Progress`.
inline double share_factored(std::int64_t done, std::int64_t columns) {
  const double left = 1 - static_cast<double>(done) / static_cast<double>(columns);
  return 1 - left * left * left;
}

}  // namespace gpula
