#include "gpula/norms.hpp"

#include <cmath>
#include <map>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/decompositions.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"

namespace gpula {

namespace {

// What a matrix norm is a vector norm of.
enum class Terms : std::uint8_t { elements, column_sums, row_sums, singular_values };

struct MatrixNorm {
  Terms terms;
  double order;
};

MatrixNorm matrix_norm_named(std::string_view name, Dialect dialect) {
  using Table = std::map<std::string, MatrixNorm>;
  static const Table in_numpy{
      {"fro", {Terms::elements, 2}},
      {"f", {Terms::elements, 2}},
      {"nuc", {Terms::singular_values, 1}},
      {"1", {Terms::column_sums, HUGE_VAL}},
      {"-1", {Terms::column_sums, -HUGE_VAL}},
      {"2", {Terms::singular_values, HUGE_VAL}},
      {"-2", {Terms::singular_values, -HUGE_VAL}},
      {"inf", {Terms::row_sums, HUGE_VAL}},
      {"-inf", {Terms::row_sums, -HUGE_VAL}},
  };
  static const Table in_r{
      {"o", in_numpy.at("1")},   {"1", in_numpy.at("1")},   {"i", in_numpy.at("inf")},
      {"f", in_numpy.at("fro")}, {"e", in_numpy.at("fro")}, {"m", {Terms::elements, HUGE_VAL}},
      {"2", in_numpy.at("2")},
  };
  const bool is_r = dialect == Dialect::r;
  const Table& table = is_r ? in_r : in_numpy;
  const auto found = table.find(is_r ? lower_case(std::string(name)) : std::string(name));
  if (found != table.end()) return found->second;
  throw ValueError(
      is_r ? text("norm: 'type' must be one of 'O', '1', 'I', 'F', 'E', 'M' or '2', not '", name,
                  "'")
           : text("invalid norm order for matrices: '", name, "'. Use 'fro', 'nuc', 1, 2 or inf."));
}

// Each pass takes its own, because a pending result that is used twice is kept in memory.
Array magnitudes(const Array& array, Dialect dialect) {
  return elementwise(
      "abs", {is_floating(array.dtype()) ? array : astype(array, working_dtype("norm", array))},
      dialect);
}

// Each term is divided by the one that counts most, so that no power is above 1.
Array scaled_power_norm(const Array& array, double order, const ReduceOptions& options) {
  const Dialect dialect = options.dialect;
  ReduceOptions keeping = options;
  keeping.keep_axes = true;
  Array scales =
      reduce(order > 0 ? Reduction::max : Reduction::min, magnitudes(array, dialect), keeping);
  const Array usable = elementwise(
      "logical_and", {elementwise("isfinite", {scales}), elementwise("greater", {scales, 0})});
  scales = elementwise("where", {usable, scales, 1});
  const Array terms = elementwise("divide", {magnitudes(array, dialect), scales}, dialect);
  const Array sums = reduce(Reduction::sum, elementwise("pow", {terms, order}, dialect), options);
  return elementwise(
      "multiply", {elementwise("pow", {sums, 1 / order}), reshape(scales, sums.shape())}, dialect);
}

ReduceOptions norm_over(Axes axes, Dialect dialect) {
  return {std::move(axes), false, false, std::nullopt, dialect};
}

}  // namespace

Array vector_norm(const Array& array, double order, const ReduceOptions& options) {
  if (order == 2) return root_sum_of_squares(array, options);
  if (array.size() > 0 && order != 0 && order != 1 && !std::isinf(order)) {
    return scaled_power_norm(array, order, options);
  }
  const Array sizes = magnitudes(array, options.dialect);
  if (order == 0) {
    return astype(reduce(Reduction::sum, elementwise("not_equal", {sizes, 0}), options),
                  sizes.dtype());
  }
  if (order == 1 || (sizes.size() == 0 && order > 0)) return reduce(Reduction::sum, sizes, options);
  if (std::isinf(order)) return reduce(order > 0 ? Reduction::max : Reduction::min, sizes, options);
  return elementwise("pow", {reduce(Reduction::sum, sizes, options), 1 / order});
}

Array matrix_norm(const Array& matrices, std::string_view name, Dialect dialect) {
  if (matrices.rank() < 2) {
    throw ValueError(
        text("matrix_norm takes matrices, not an array of shape ", describe(matrices.shape())));
  }
  const auto [terms, order] = matrix_norm_named(name, dialect);
  if (terms == Terms::elements) return vector_norm(matrices, order, norm_over({-2, -1}, dialect));
  if (terms != Terms::singular_values) {
    const Array sums =
        vector_norm(matrices, 1, norm_over({terms == Terms::column_sums ? -2 : -1}, dialect));
    return vector_norm(sums, order, norm_over({-1}, dialect));
  }
  if (dialect == Dialect::r &&
      item(reduce(Reduction::any, elementwise("isnan", {matrices}))).integer()) {
    const DType dtype = real_part_of(factor_dtype(matrices));
    return full({matrices.shape().begin(), matrices.shape().end() - 2}, Scalar::na(dtype), dtype,
                matrices.device());
  }
  return vector_norm(singular_values(matrices), order, norm_over({-1}, dialect));
}

}  // namespace gpula
