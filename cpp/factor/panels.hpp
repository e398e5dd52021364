#pragma once

#include <algorithm>

#include "factor/stack_kernels.hpp"

namespace gpula {

/// A program whose groups hold a panel in registers: see kernels/factor/panel_rows.cl.
class PanelProgram {
 public:
  PanelProgram(Program program, const Array& a, const GroupCheck& check, std::int64_t group);

  std::int64_t width() const { return width_; }
  /// The rows that one group holds.
  std::int64_t height() const { return program_.group_size() * rows_to_an_item_; }
  StackKernel kernel(std::string_view name) const { return program_.kernel(name); }

 private:
  std::int64_t width_;
  std::int64_t rows_to_an_item_ = 1;
  StackProgram program_;
};

/// `largest`, or fewer items for a stack of many short matrices. A few idle items cost a single
/// matrix less than another build would.
std::int64_t panel_group(const Array& a, std::int64_t largest);

/// Whether `rows` x `columns` of each matrix are so few that updating them all after each panel
/// costs less than gathering panels for a deeper product.
bool is_small_update(const Array& a, std::int64_t rows, std::int64_t columns);
/// Otherwise, how many columns are gathered.
std::int64_t block_width(std::int64_t columns);

/// For a `Progress`.
inline double share_factored(std::int64_t done, std::int64_t columns) {
  const double left = 1 - static_cast<double>(done) / static_cast<double>(columns);
  return 1 - left * left * left;
}

}  // namespace gpula
