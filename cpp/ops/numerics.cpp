#include "ops/numerics.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"

namespace gpula {

DType factor_dtype(const Array& array) {
  return is_floating(array.dtype()) ? array.dtype() : default_dtype(DType::float64, array.device());
}

DType working_dtype(std::string_view operation, const Array& array) {
  if (kind_of(array.dtype()) == Kind::complex) {
    throw TypeError(text(operation,
                         ": complex numbers are not supported on a device here. Fetch "
                         "the matrix, or work with its real and imaginary parts."));
  }
  return factor_dtype(array);
}

bool is_all_finite(const Array& array) {
  return item(reduce(Reduction::all, elementwise("isfinite", {array}))).integer() != 0;
}

void require_finite(std::string_view complaint, const Array& array) {
  if (!is_all_finite(array)) refuse_non_finite(complaint);
}

void refuse_non_finite(std::string_view complaint) {
  throw LinAlgError(text(complaint, ": the matrix holds ",
                         in_host_language("NA, NaN or Inf", "NaN or infinity"),
                         ". Remove or replace those values."));
}

Array power_of_two_below(const Array& sizes) {
  const bool wide = sizes.dtype() == DType::float64;
  const Array bits = reinterpret(sizes, wide ? DType::int64 : DType::int32);
  const std::int64_t exponent = wide ? std::int64_t{0x7FF} << 52 : 0xFF << 23;
  const Array power = reinterpret(elementwise("bitwise_and", {bits, exponent}), sizes.dtype());
  return elementwise("maximum", {power, smallest_normal(sizes.dtype())});
}

Array binary_scale(const Array& array, const Axes& axes) {
  ReduceOptions options;
  options.axes = axes;
  options.keep_axes = true;
  return power_of_two_below(reduce(Reduction::max, elementwise("abs", {array}), options));
}

double smallest_normal(DType dtype) { return needs_double(dtype) ? DBL_MIN : FLT_MIN; }

double smallest_safe(DType dtype) {
  return smallest_normal(dtype) / machine_epsilon(dtype) / machine_epsilon(dtype);
}

double safe_scale(const Array& array) {
  if (kind_of(array.dtype()) != Kind::real || array.size() == 0) return 1;
  const double largest = item(reduce(Reduction::max, elementwise("abs", {array}))).real();
  if (largest == 0 || !std::isfinite(largest)) return 1;
  const double power = std::ldexp(1, std::ilogb(largest));
  const double least = smallest_safe(array.dtype());
  return power / std::clamp(power, least, 1 / least);
}

Array divided_by_scale(const Array& array, double scale) {
  return scale == 1 ? array : elementwise("multiply", {array, 1 / scale});
}

double machine_epsilon(DType dtype) { return needs_double(dtype) ? DBL_EPSILON : FLT_EPSILON; }

Array sum_of_squares(const Array& array, int axis, Dialect dialect) {
  ReduceOptions options;
  options.axes = Axes{axis};
  options.dialect = dialect;
  return reduce(Reduction::sum, elementwise("multiply", {array, array}, dialect), options);
}

Array euclidean_norm(const Array& array, int axis, Dialect dialect) {
  return root_sum_of_squares(ensure_dtype(array, working_dtype("norm", array)),
                             {Axes{axis}, false, false, std::nullopt, dialect});
}

}  // namespace gpula
