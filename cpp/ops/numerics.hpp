#pragma once

#include "gpula/reductions.hpp"

/// Floating-point ranges and scales, for the solvers and statistics.
namespace gpula {

/// The real or complex type that `array` is factored in.
DType factor_dtype(const Array& array);
/// The same for work that takes only real numbers.
DType working_dtype(std::string_view operation, const Array& array);
bool is_all_finite(const Array& array);
/// Throws a `LinAlgError` that starts with `complaint`.
void require_finite(std::string_view complaint, const Array& array);
[[noreturn]] void refuse_non_finite(std::string_view complaint);

/// The largest normal power of two at or below each magnitude, or else the smallest.
Array power_of_two_below(const Array& sizes);
/// The largest power of two at or below the largest magnitude along `axes`, which are kept.
/// Dividing by it is exact. It is infinite where the data is not finite.
Array binary_scale(const Array& array, const Axes& axes);
double smallest_normal(DType dtype);
/// Between this and its reciprocal, sums of elements and their rounding errors are in range.
double smallest_safe(DType dtype);
/// `safe_scales` of a whole array, on the host. It is 1 unless the array is real and not all zero.
double safe_scale(const Array& array);
/// `array` itself if `scale` is 1.
Array divided_by_scale(const Array& array, double scale);
double machine_epsilon(DType dtype);
Array sum_of_squares(const Array& array, int axis, Dialect dialect = Dialect::numpy);
/// The 2-norm in one pass. Only the result can overflow or underflow.
Array root_sum_of_squares(const Array& array, const ReduceOptions& options);

/// A product's sum along an axis, counted from 0. It is compensated only from one batch of terms to
/// the next, so it is quicker than `reduce`, and still closer than a plain loop.
Array sum_of_terms(const Array& terms, int axis, Dialect dialect);

}  // namespace gpula
