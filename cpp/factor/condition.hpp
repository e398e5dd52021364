#pragma once

#include <functional>

#include "gpula/array.hpp"

namespace gpula {

/// Estimates 1 / (|A| |inverse of A|) in the 1-norm for a stack of one matrix.
/// `solve(x, transposed)` returns the inverse of A, or of A', times x, and may overwrite x.
double estimate_reciprocal_condition(const Array& a,
                                     const std::function<Array(const Array&, bool)>& solve);

}  // namespace gpula
