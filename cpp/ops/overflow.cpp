#include "gpula/overflow.hpp"

#include "array/access.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/numerics.hpp"

namespace gpula {

namespace {

// No sum of fewer than 2^64 terms overflows once they are divided by this.
constexpr double kHeadroom = 0x1p64;

Array scaled_sum(Reduction reduction, const Array& values, const ReduceOptions& options) {
  const Array scaled = elementwise("multiply", {values, 1 / kHeadroom}, options.dialect);
  return elementwise("multiply", {reduce(reduction, scaled, options), kHeadroom}, options.dialect);
}

// Whole exponents and the logarithms of significands are summed apart, which keeps the digits.
Array product_by_logarithms(const Array& values, const ReduceOptions& options) {
  const auto finite_or = [](const Array& x, int otherwise) {
    return elementwise("where", {elementwise("isfinite", {x}), x, otherwise});
  };
  const auto sum_of = [&](const Array& x) { return reduce(Reduction::sum, x, options); };
  const Array powers = finite_or(power_of_two_below(values), 1);
  const Array significands = elementwise("divide", {elementwise("abs", {values}), powers});
  const Array logarithm = sum_of(elementwise("log2", {significands}));
  const Array carry = finite_or(elementwise("floor", {logarithm}), 0);
  const Array exponent =
      elementwise("add", {sum_of(elementwise("round", {elementwise("log2", {powers})})), carry});
  // Two factors reach the subnormal numbers with one rounding.
  const Array half = elementwise("floor", {elementwise("multiply", {exponent, 0.5})});
  Array size = elementwise("exp2", {elementwise("subtract", {logarithm, carry})});
  for (const Array& part : {half, elementwise("subtract", {exponent, half})}) {
    const Array factor = elementwise("exp2", {part});
    size = elementwise("where", {elementwise("isfinite", {logarithm}),
                                 elementwise("multiply", {size, factor}), size});
  }
  const Array signs = reduce(Reduction::prod, elementwise("copysign", {1.0, values}), options);
  return elementwise("copysign", {size, signs});
}

// `plain`, but where `in_doubt` holds and no missing value explains that, what `redo` finds.
template <typename Redo>
Array redone_where(Array in_doubt, const Array& plain, const Array& array, ReduceOptions options,
                   Redo redo) {
  const auto holds_anywhere = [&] { return item(reduce(Reduction::any, in_doubt)).integer() != 0; };
  if (!holds_anywhere()) return plain;
  Array values = ensure_dtype(array, plain.dtype());
  const Array missing = elementwise("isnan", {values});
  const ReduceOptions same_axes{options.axes, options.keep_axes, false, std::nullopt};
  if (!options.skip_missing) {
    in_doubt = elementwise("greater", {in_doubt, reduce(Reduction::any, missing, same_axes)});
    if (!holds_anywhere()) return plain;
  }
  if (options.dialect == Dialect::r && plain.rank() == 0) {
    values = ensure_dtype(values, widest_real(array.device()));
  }
  options.dtype.reset();
  return elementwise("where", {in_doubt, redo(values, options), plain});
}

Array is_not_finite(const Array& values) {
  return elementwise("logical_not", {elementwise("isfinite", {values})});
}

}  // namespace

Array reduce_without_overflow(Reduction reduction, const Array& array,
                              const ReduceOptions& options) {
  Array plain = reduce(reduction, array, options);
  if (reduction > Reduction::prod || kind_of(plain.dtype()) != Kind::real) return plain;
  if (reduction != Reduction::prod) {
    if (!is_floating(array.dtype())) return plain;
    return redone_where(is_not_finite(plain), plain, array, options,
                        [&](const Array& values, const ReduceOptions& again) {
                          return scaled_sum(reduction, values, again);
                        });
  }
  // A factor of zero explains a zero.
  const Array is_tiny = elementwise(
      "logical_and",
      {elementwise("less", {elementwise("abs", {plain}), smallest_normal(plain.dtype())}),
       reduce(Reduction::all, array, {options.axes, options.keep_axes, false, std::nullopt})});
  return redone_where(elementwise("logical_or", {is_not_finite(plain), is_tiny}), plain, array,
                      options, [](const Array& values, const ReduceOptions& again) {
                        return product_by_logarithms(
                            elementwise("where", {elementwise("isnan", {values}), 1, values}),
                            {again.axes, again.keep_axes, false, std::nullopt});
                      });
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
  return redone_where(
      is_not_finite(plain), plain, array, options,
      [&](const Array& values, const ReduceOptions& again) {
        const ReduceOptions keeping{again.axes, true, true, std::nullopt};
        const Array scales =
            power_of_two_below(reduce(Reduction::max, elementwise("abs", {values}), keeping));
        const Array scaled = variance(elementwise("divide", {values, scales}), correction, again);
        const Array factor = reshape(scales, scaled.shape());
        return elementwise("multiply", {elementwise("multiply", {scaled, factor}), factor});
      });
}

}  // namespace gpula
