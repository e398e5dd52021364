#include "gpula/reductions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/views.hpp"
#include "lazy/expression.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/group_checks.hpp"
#include "ops/numerics.hpp"
#include "ops/reduction_types.hpp"

namespace gpula {
namespace {

// Larger groups of these kernels leave more of a multiprocessor's registers unused.
constexpr std::int64_t kFoldGroup = 128;

bool is_extreme(Reduction reduction) {
  return reduction >= Reduction::min && reduction <= Reduction::argmax;
}

bool gives_position(Reduction reduction) {
  return reduction == Reduction::argmin || reduction == Reduction::argmax;
}

Array folded(Fold fold, const Array& values, DType result, const Axes& reduced,
             const ReduceOptions& options, std::optional<double> correction = std::nullopt) {
  const Device& device = values.device();
  Expression expression;
  expression.operation = &operation_named("fold");
  expression.dialect = options.dialect;
  expression.operand_dtype = values.dtype();
  expression.result_dtype = result;
  expression.fold = fold;
  const bool can_be_missing = is_floating(values.dtype()) || options.dialect == Dialect::r;
  expression.skips_missing = options.skip_missing && can_be_missing;
  expression.operands = {values};
  if (correction) expression.operands.emplace_back(Scalar(*correction).to(result));
  Shape shape = values.shape();
  for (const int axis : reduced) shape[axis] = 1;
  expression.layout = dense_layout(std::move(shape), values.nearest_order());
  expression.lines = std::make_shared<const Lines>(
      values, reduced, fold,
      trusted_group_size(device, kReductionCheck, std::min(kFoldGroup, group_size_for(device))));
  const bool finds_position =
      (fold == Fold::argmin || fold == Fold::argmax) && !expression.skips_missing;
  const std::int64_t length = expression.lines->length;
  Array out = defer(std::move(expression), device);
  if (finds_position && length > 0) promise_bounds(out, 0, length - 1);
  if (!options.keep_axes) {
    for (const int axis : reduced) out = select(out, axis, 0);
  }
  return out;
}

Axes axes_to_reduce(std::string_view name, const Array& array, const ReduceOptions& options) {
  Axes axes(array.rank());
  std::iota(axes.begin(), axes.end(), 0);
  if (options.axes) axes = checked_axes(name, *options.axes, array.rank());
  std::sort(axes.rbegin(), axes.rend());
  return axes;
}

}  // namespace

const char* macro_name(Reduction reduction) { return macro_name(static_cast<Fold>(reduction)); }

DType running_dtype(Reduction reduction, DType accumulator) {
  const bool wraps = reduction == Reduction::sum || reduction == Reduction::prod;
  return wraps && item_size(accumulator) == 1 ? DType::int32 : accumulator;
}

DType accumulator_dtype(Reduction reduction, const Array& array, std::optional<DType> asked,
                        Dialect dialect) {
  const DType dtype = array.dtype();
  if (reduction >= Reduction::any) return dialect == Dialect::r ? DType::r_logical : DType::boolean;
  if (is_extreme(reduction)) {
    if (kind_of(dtype) != Kind::complex)
      return dtype == DType::r_logical ? DType::r_integer : dtype;
    throw TypeError(text(lower_case(macro_name(reduction)),
                         ": complex numbers have no order. Take their moduli or real parts."));
  }
  if (asked) return *asked;
  if (is_floating(dtype)) return dtype;
  if (reduction == Reduction::mean || dialect == Dialect::r) {
    return default_dtype(DType::float64, array.device());
  }
  return kind_of(dtype) == Kind::unsigned_integer ? DType::uint64 : DType::int64;
}

Array reduce(Reduction reduction, const Array& array, const ReduceOptions& options) {
  const std::string name = lower_case(macro_name(reduction));
  const Axes reduced = axes_to_reduce(name, array, options);
  const DType dtype = accumulator_dtype(reduction, array, options.dtype, options.dialect);
  if (dtype == DType::boolean && reduction < Reduction::min) {
    ReduceOptions plain = options;
    plain.dtype.reset();
    return reduce(reduction == Reduction::prod ? Reduction::all : Reduction::any, array, plain);
  }

  for (const int axis : reduced) {
    if (array.extent(axis) == 0 && is_extreme(reduction) && options.dialect == Dialect::numpy) {
      throw ValueError(text(name, " of a zero-size axis has no value; the array has shape ",
                            describe(array.shape())));
    }
  }
  return folded(static_cast<Fold>(reduction), ensure_dtype(array, dtype),
                gives_position(reduction) ? DType::int64 : dtype, reduced, options);
}

Array sum_of_terms(const Array& terms, int axis, Dialect dialect) {
  ReduceOptions options;
  options.dialect = dialect;
  if (is_floating(terms.dtype())) return folded(Fold::dot, terms, terms.dtype(), {axis}, options);
  options.axes = Axes{axis};
  options.dtype = terms.dtype();
  return reduce(Reduction::sum, terms, options);
}

Array root_sum_of_squares(const Array& array, const ReduceOptions& options) {
  const Array values = kind_of(array.dtype()) == Kind::complex
                           ? elementwise("abs", {array}, options.dialect)
                           : ensure_dtype(array, factor_dtype(array));
  return folded(Fold::norm, values, values.dtype(), axes_to_reduce("norm", array, options),
                options);
}

Array variance(const Array& array, double correction, const ReduceOptions& options) {
  const Axes reduced = axes_to_reduce("var", array, options);
  const Dialect dialect = options.dialect;
  DType dtype = accumulator_dtype(Reduction::mean, array, options.dtype, dialect);
  if (!is_floating(dtype)) dtype = default_dtype(DType::float64, array.device());
  const Array values = ensure_dtype(array, dtype);
  if (kind_of(dtype) == Kind::real) {
    return folded(Fold::variance, values, dtype, reduced, options, correction);
  }
  const auto of_part = [&](const char* which) {
    Array part = elementwise(which, {values}, dialect);
    if (options.skip_missing) {
      part = elementwise("where", {elementwise("isnan", {values}, dialect), NAN, part}, dialect);
    }
    return folded(Fold::variance, part, part.dtype(), reduced, options, correction);
  };
  return elementwise("add", {of_part("real"), of_part("imag")}, dialect);
}

}  // namespace gpula
