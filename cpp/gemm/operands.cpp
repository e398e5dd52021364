#include "gemm/operands.hpp"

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
bool is_read_in_place(const Array& matrices) {
  return !matrices.storage()->pending() && matrices.stride(-1) > 0 && matrices.stride(-2) > 0 &&
         (matrices.stride(-1) == 1 || matrices.stride(-2) == 1);
}

GemmFactor unwrapped(const Array& operand, int outer_axis) {
  const std::optional<Axes> axes = axes_in_expression(operand);
  if (!axes) return {operand};
  const Expression& expression = *expression_of(*operand.storage());
  std::vector<Array> inputs;
  for (const Operand& each : expression.operands) {
    const auto* array = std::get_if<Array>(&each);
    if (!array || array->dtype() != operand.dtype()) return {operand};
    inputs.push_back(seen_as(operand, *array, *axes));
  }
  const std::string_view name = expression.operation->name;
  const Kind kind = kind_of(operand.dtype());
  if (name == "conj" && is_read_in_place(inputs[0])) return {inputs[0], kind == Kind::complex};
  if (name != "multiply" || kind != Kind::real || operand.rank() > 3) return {operand};
  for (const int weights : {1, 0}) {
    if (inputs[weights].stride(outer_axis) == 0 && is_read_in_place(inputs[1 - weights])) {
      return {inputs[1 - weights], false, inputs[weights]};
    }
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
  return unwrapped(operand, outer_axis).weights.has_value();
}

}  // namespace gpula
