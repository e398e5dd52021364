#include "gemm/operands.hpp"

#include <algorithm>

#include "lazy/expression.hpp"

namespace gpula {
namespace {

// An operand of the expression behind `view`, with the axes of that view.
Array seen_as(const Array& view, const Array& operand, const Axes& axes) {
  Strides strides(axes.size(), 0);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis] >= 0 && operand.extent(axes[axis]) > 1)
      strides[axis] = operand.stride(axes[axis]);
  }
  return {operand.storage(), operand.dtype(), view.shape(), std::move(strides), operand.offset()};
}

// Anything else would be stored or copied all the same.
bool is_read_in_place(const std::optional<Array>& matrices, DType dtype) {
  return matrices && matrices->dtype() == dtype && !matrices->storage()->pending() &&
         std::min(matrices->stride(-1), matrices->stride(-2)) == 1;
}

GemmFactor unwrapped(const Array& operand, int outer_axis) {
  const std::optional<Axes> axes = axes_in_expression(operand);
  if (!axes) return {operand};
  const Expression& expression = *expression_of(*operand.storage());
  const auto input = [&](std::size_t number) -> std::optional<Array> {
    const auto* array = std::get_if<Array>(&expression.operands[number]);
    return array ? std::optional(seen_as(operand, *array, *axes)) : std::nullopt;
  };
  const std::string_view name = expression.operation->name;
  const Kind kind = kind_of(operand.dtype());
  const bool takes_weights = kind == Kind::real && operand.rank() <= 3;
  if (name == "conj" && is_read_in_place(input(0), operand.dtype())) {
    return {*input(0), kind == Kind::complex};
  }
  // A weighted kernel is one more build, which a small copy does not repay.
  const bool takes_scalar = takes_weights && operand.size() >= 1 << 20;
  if (name == "negative" && takes_scalar && is_read_in_place(input(0), operand.dtype())) {
    return {*input(0), false, Scalar(-1.0)};
  }
  if (name != "multiply" || !takes_weights) return {operand};
  for (const std::size_t other : {1, 0}) {
    const std::optional<Array> matrices = input(1 - other);
    const std::optional<Array> weights = input(other);
    if (!is_read_in_place(matrices, operand.dtype())) continue;
    if (weights && weights->stride(outer_axis) == 0) return {*matrices, false, *weights};
    if (!weights && takes_scalar) return {*matrices, false, expression.operands[other]};
  }
  return {operand};
}

}  // namespace

GemmFactor factor_of(const Array& operand, int outer_axis) {
  GemmFactor factor = unwrapped(operand, outer_axis);
  if (factor.matrices.storage() != operand.storage()) operand.storage()->mark_fused();
  return factor;
}

bool has_weights(const Array& operand, int outer_axis) {
  const std::lock_guard lock(operand.storage()->graph().mutex);
  return operand.storage()->pending() && unwrapped(operand, outer_axis).weights.has_value();
}

}  // namespace gpula
