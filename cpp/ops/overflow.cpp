#include "gpula/overflow.hpp"

#include <cmath>

#include "array/access.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/numerics.hpp"

namespace gpula {

namespace {

Array is_not_finite(const Array& values) {
  return elementwise("logical_not", {elementwise("isfinite", {values})});
}

}  // namespace

Array reduce_without_overflow(Reduction reduction, const Array& array,
                              const ReduceOptions& options) {
  Array plain = reduce(reduction, array, options);
  if (plain.dtype() != DType::float32 || plain.rank() > 0 || !array.device().has_double) {
    return plain;
  }
  const double size = std::abs(item(plain).real());
  const bool underflowed = reduction == Reduction::prod && size < smallest_normal(plain.dtype());
  if (!std::isinf(size) && !underflowed) return plain;
  ReduceOptions in_double = options;
  in_double.dtype = DType::float64;
  return reduce(reduction, array, in_double);
}

Array safe_scales(const Array& array, const Axes& axes) {
  const DType dtype = real_part_of(array.dtype());
  if (!is_floating(dtype) || array.size() == 0) {
    Shape shape = array.shape();
    for (const int axis : checked_axes("scaling", axes, array.rank())) shape[axis] = 1;
    return full(shape, 1, dtype, array.device());
  }
  const Array largest = power_of_two_below(
      reduce(Reduction::max, elementwise("abs", {array}), {axes, true, true, std::nullopt}));
  const double least = smallest_safe(dtype);
  const Array safe = elementwise("minimum", {elementwise("maximum", {largest, least}), 1 / least});
  return elementwise("where", {is_not_finite(largest), 1, elementwise("divide", {largest, safe})});
}

Array variance_without_overflow(const Array& array, double correction,
                                const ReduceOptions& options) {
  Array plain = variance(array, correction, options);
  if (kind_of(array.dtype()) != Kind::real || array.size() == 0) return plain;
  // Only an overflow or an infinite value is in doubt: a missing value explains its own result.
  Array in_doubt = is_not_finite(plain);
  const auto holds_anywhere = [&] { return item(reduce(Reduction::any, in_doubt)).integer() != 0; };
  if (!holds_anywhere()) return plain;
  if (!options.skip_missing) {
    const Array has_missing = reduce(Reduction::any, elementwise("isnan", {array}),
                                     {options.axes, options.keep_axes, false, std::nullopt});
    in_doubt = elementwise("greater", {in_doubt, has_missing});
    if (!holds_anywhere()) return plain;
  }
  const bool widens = options.dialect == Dialect::r && plain.rank() == 0;
  const Array values = ensure_dtype(array, widens ? widest_real(array.device()) : plain.dtype());
  ReduceOptions again = options;
  again.dtype.reset();
  const Array scales = power_of_two_below(reduce(Reduction::max, elementwise("abs", {values}),
                                                 {options.axes, true, true, std::nullopt}));
  const Array scaled = variance(elementwise("divide", {values, scales}), correction, again);
  const Array factor = reshape(scales, scaled.shape());
  const Array redone = elementwise("multiply", {elementwise("multiply", {scaled, factor}), factor});
  return elementwise("where", {in_doubt, redone, plain});
}

}  // namespace gpula
