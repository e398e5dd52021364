#pragma once

#include <functional>

#include "gpula/array.hpp"

namespace gpula {

/// Runs a factorisation over the first `width` columns of `a`, from left to right. `factor(first,
/// count)` handles a panel of at most `panel` columns. `update(first, count, end)` applies factored
/// columns to those after them, up to `end`; the calls nest so that most work is in wide products.
void factor_by_panels(const char* task, const Array& a, std::int64_t width, std::int64_t panel,
                      const std::function<void(std::int64_t, std::int64_t)>& factor,
                      const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& update);

/// The depth of the products that do most of a factorisation's work.
inline constexpr std::int64_t kBlock = 512;

/// How many columns a leaf updates itself, with a group for each: enough to fill the device.
std::int64_t panel_width(const Array& stack);

}  // namespace gpula
