#pragma once

#include <optional>

#include "gpula/array.hpp"

/// A X = B in doubles, by LU factors in floats and corrections from residuals (LAPACK's dsgesv).
/// A and B are stacks.
namespace gpula {

/// Whether that should be faster than factors in doubles, by the shapes and the device alone.
bool suits_refinement(const Array& a, const Array& b);

/// For one matrix. The solution is exact for an A and B whose every element differs by rounding
/// errors of doubles. It is absent if the corrections stall, or if the reciprocal condition number
/// may be below `tolerance`: factors in doubles must then decide.
std::optional<Array> refined_solution(const Array& a, const Array& b, double tolerance);

}  // namespace gpula
