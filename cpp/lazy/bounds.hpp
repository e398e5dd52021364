#pragma once

#include "lazy/expression.hpp"

namespace gpula {

/// The range of a result such as `clip(i, 0, n - 1)` or `i % n`, where its scalars settle that.
/// Indexing by it then needs no wait for a check. Hold the graph's lock.
std::optional<Bounds> bounds_of(const Expression& expression);

}  // namespace gpula
