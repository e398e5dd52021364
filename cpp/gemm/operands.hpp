#pragma once

#include <optional>

#include "gpula/elementwise.hpp"

namespace gpula {

/// An operand of a product, less the pending work on it that the product's kernel can do.
struct GemmFactor {
  Array matrices;
  bool is_conjugated = false;
  /// An array has the shape of `matrices`, and is the same all along its outer axis.
  std::optional<Operand> weights{};
};

/// `outer_axis` is -2 for the left operand and -1 for the right. Hold the graph's lock until the
/// product is launched.
GemmFactor factor_of(const Array& operand, int outer_axis);
bool has_weights(const Array& operand, int outer_axis);

}  // namespace gpula
