#include "gpula/elementwise.hpp"

#include <algorithm>
#include <numeric>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "lazy/kernel_text.hpp"

namespace gpula {
namespace {

DType dtype_of(const Operand& operand) {
  return std::visit([](const auto& value) { return value.dtype(); }, operand);
}

// Booleans, then integers, reals and complex numbers.
int category(DType dtype) {
  const int kind = static_cast<int>(kind_of(dtype));
  return kind_of(dtype) >= Kind::unsigned_integer ? kind - 1 : kind;
}

bool is_weak(const Operand& operand) {
  const auto* scalar = std::get_if<Scalar>(&operand);
  return scalar && scalar->weak();
}

DType operation_dtype(const Operation& operation, const std::vector<Operand>& operands,
                      Dialect dialect) {
  const bool in_r = dialect == Dialect::r;
  if (operation.typing == Typing::logic) return in_r ? DType::r_logical : DType::boolean;
  if (operation.typing == Typing::selection)
    return result_type({operands[1], operands[2]}, dialect);
  const DType common = result_type(operands, dialect);
  if (is_floating(common)) return common;
  switch (operation.typing) {
    case Typing::comparison:
      // uint8 < 300 has an answer.
      for (const Operand& operand : operands) {
        if (is_weak(operand) && !std::get<Scalar>(operand).fits(common)) {
          return promote(common, dtype_of(operand));
        }
      }
      return common;
    case Typing::floating:
      return in_r ? DType::float64 : promote(common, DType::float32);
    case Typing::quotient:
      return DType::float64;
    default:
      if (common == DType::r_logical) return DType::r_integer;
      return common == DType::boolean && operation.typing == Typing::numeric ? DType::int8 : common;
  }
}

DType output_dtype(const Expression& expression) {
  switch (expression.operation->typing) {
    case Typing::comparison:
      return expression.dialect == Dialect::r ? DType::r_logical : DType::boolean;
    case Typing::magnitude:
      return real_part_of(expression.operand_dtype);
    default:
      return expression.operand_dtype;
  }
}

std::shared_ptr<Warning> r_warning(const Expression& expression) {
  if (expression.dialect != Dialect::r) return nullptr;
  if (expression.operation->warns_if) {
    return std::make_shared<Warning>(expression.operation->warning);
  }
  const DType dtype = expression.operand_dtype;
  if (kind_of(dtype) == Kind::real && expression.operation->na_rule == NaRule::warn) {
    return std::make_shared<Warning>(Warning::nan_produced);
  }
  if (!expression.operation->formula(dtype).can_overflow) return nullptr;
  return std::make_shared<Warning>(Warning::integer_overflow);
}

bool is_broadcast(const Array& array) {
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (array.extent(axis) > 1 && array.stride(axis) == 0) return true;
  }
  return false;
}

// A dense layout that runs through memory in the order of the first operand that is not broadcast.
SharedLayout layout_like(const std::vector<Operand>& operands, const Shape& shape,
                         Dialect dialect) {
  const Array* model = nullptr;
  for (const Operand& operand : operands) {
    const auto* array = std::get_if<Array>(&operand);
    if (array && !model && !is_broadcast(*array)) model = array;
  }
  if (!model) {
    return dense_layout(shape, dialect == Dialect::r ? Order::column_major : Order::row_major);
  }
  if (shape.empty()) return model->layout();
  const Strides* guide = &model->strides();
  if (shape.size() <= 2) {
    const bool is_by_columns = std::abs(guide->front()) < std::abs(guide->back());
    const int fast = is_by_columns ? 0 : model->rank() - 1;
    const bool is_dense =
        model->stride(fast) == 1 &&
        (shape.size() == 1 || model->stride(1 - fast) == std::max<std::int64_t>(shape[fast], 1));
    if (is_dense) return model->layout();
    return dense_layout(shape, is_by_columns ? Order::column_major : Order::row_major);
  }
  Axes fastest_first(shape.size());
  std::iota(fastest_first.rbegin(), fastest_first.rend(), 0);
  std::stable_sort(fastest_first.begin(), fastest_first.end(),
                   [&](int a, int b) { return std::abs((*guide)[a]) < std::abs((*guide)[b]); });
  Strides strides(shape.size());
  std::int64_t stride = 1;
  for (const int axis : fastest_first) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return new_layout(shape, std::move(strides));
}

// Powers that have a faster and more exact form, or none in integers.
void specialise_power(std::string_view& name, std::vector<Operand>& operands, DType dtype) {
  const auto* exponent = std::get_if<Scalar>(&operands.back());
  if (!exponent || (name != "pow" && name != "r_pow")) return;
  if (is_integer(dtype) && exponent->real() < 0) {
    throw ValueError("pow: integers to negative integer powers are not allowed. Use floats.");
  }
  const bool is_root = exponent->real() == 0.5 && name == "pow";
  if (exponent->imaginary() != 0 || (exponent->real() != 2 && !is_root)) return;
  name = is_root ? "sqrt" : "square";
  operands.pop_back();
}

Array converted(const Array& array, DType dtype, SharedLayout layout) {
  require_dtype_support("the result", dtype, array.device());
  Expression expression;
  expression.operation = &operation_named("convert");
  expression.operands = {array};
  expression.result_dtype = dtype;
  expression.layout = std::move(layout);
  // Held so that no write comes between the look at the range and the copy.
  const std::lock_guard lock(array.storage()->graph().mutex);
  Array result = defer(std::move(expression), array.device());
  const std::optional<Bounds> range = array.storage()->bounds();
  if (range && range->dtype == array.dtype() && is_integer(dtype) &&
      Scalar(range->least).fits(dtype) && Scalar(range->most).fits(dtype) &&
      (range->least >= 0 || array.dtype() != DType::uint64)) {
    promise_bounds(result, range->least, range->most);
  }
  return result;
}

}  // namespace

Scalar checked_scalar(std::string_view operation, const Scalar& scalar, DType dtype) {
  if (!scalar.weak() || scalar.fits(dtype)) return scalar.to(dtype);
  throw OverflowError(text(operation, ": the integer ",
                           scalar.dtype() == DType::uint64
                               ? text(static_cast<std::uint64_t>(scalar.integer()))
                               : text(scalar.integer()),
                           " is out of bounds for ", host_name_of(dtype), ". Use a wider type."));
}

DType result_type(const std::vector<Operand>& operands, Dialect dialect) {
  std::optional<DType> strong;
  std::optional<DType> weak;
  for (const Operand& operand : operands) {
    const DType dtype = dtype_of(operand);
    if (!is_weak(operand)) {
      strong = strong ? promote(*strong, dtype, dialect) : dtype;
    } else if (!weak || category(dtype) > category(*weak)) {
      weak = dtype;
    }
  }
  if (!weak) return strong.value();
  if (!strong) return *weak;
  if (category(*weak) <= category(*strong)) return *strong;
  if (*strong == DType::float32) return DType::complex64;
  return is_integer(*weak) && dialect == Dialect::r ? DType::r_integer : *weak;
}

Array elementwise(std::string_view operation, std::vector<Operand> operands, Dialect dialect) {
  const Operation& row = operation_named(operation);
  const auto first = std::find_if(operands.begin(), operands.end(), [](const Operand& operand) {
    return std::holds_alternative<Array>(operand);
  });
  if (row.typing >= Typing::draw || static_cast<int>(operands.size()) != row.arity ||
      first == operands.end()) {
    throw TypeError(text(operation, " takes ", row.arity, " operands, at least one on a device"));
  }
  const Device& device = std::get<Array>(*first).device();

  Expression expression;
  expression.dialect = dialect;
  Shape broadcast;
  // The first array is replaced below only if this has become `broadcast`.
  const Shape* shape = &std::get<Array>(*first).shape();
  for (const Operand& operand : operands) {
    if (const auto* array = std::get_if<Array>(&operand)) {
      require_same_device(operation, std::get<Array>(*first), *array);
      if (array->shape() == *shape) continue;
      shape = &(broadcast = broadcast_shapes(*shape, array->shape(), operation));
    }
  }
  expression.operand_dtype = default_dtype(operation_dtype(row, operands, dialect), device);
  if (!row.formula(expression.operand_dtype).text) {
    throw TypeError(text(operation, " is not defined for ", host_name_of(expression.operand_dtype),
                         " elements. Convert them to another type first."));
  }
  specialise_power(operation, operands, expression.operand_dtype);
  expression.operation = operation == row.name ? &row : &operation_named(operation);
  expression.result_dtype = output_dtype(expression);
  expression.warning = r_warning(expression);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (const auto* array = std::get_if<Array>(&operands[i])) {
      if (array->shape() != *shape) operands[i] = broadcast_to(*array, *shape);
    } else {
      operands[i] =
          checked_scalar(operation, std::get<Scalar>(operands[i]), operand_dtype(expression, i));
    }
  }
  expression.layout = layout_like(operands, *shape, dialect);
  expression.operands = std::move(operands);
  return defer(std::move(expression), device);
}

Array astype(const Array& array, DType dtype) {
  return converted(array, dtype, layout_like({array}, array.shape(), Dialect::numpy));
}

Array ensure_dtype(const Array& array, DType dtype) {
  return array.dtype() == dtype ? array : astype(array, dtype);
}

Array look_up(const Array& table, const Array& addresses, const Scalar& otherwise, Order order) {
  Expression expression;
  expression.operation = &operation_named("look_up");
  expression.operands = {addresses, otherwise.to(table.dtype())};
  expression.result_dtype = table.dtype();
  expression.layout = dense_layout(addresses.shape(), order);
  expression.table = table;
  return defer(std::move(expression), table.device());
}

Array drawn(std::string_view distribution, const Array& indices, std::uint64_t seed,
            std::uint64_t first_block, const std::vector<Operand>& parameters, DType dtype,
            Dialect dialect) {
  Expression expression;
  expression.operation = &operation_named(distribution);
  expression.dialect = dialect;
  expression.operands = {indices, Scalar(seed).to(DType::uint64),
                         Scalar(first_block).to(DType::uint64)};
  for (const Operand& parameter : parameters) {
    if (const auto* array = std::get_if<Array>(&parameter)) {
      require_same_device("random numbers", indices, *array);
      expression.operands.emplace_back(broadcast_to(*array, indices.shape()));
    } else {
      expression.operands.emplace_back(std::get<Scalar>(parameter).to(dtype));
    }
  }
  expression.operand_dtype = expression.result_dtype = dtype;
  expression.layout = indices.layout();
  expression.warning = r_warning(expression);
  return defer(std::move(expression), indices.device());
}

void warn_if(const Array& condition, Warning warning) {
  Expression expression;
  expression.operation = &operation_named("warn_if");
  expression.operands = {condition};
  expression.result_dtype = condition.dtype();
  expression.layout = dense_layout(condition.shape(), Order::row_major);
  expression.warning = std::make_shared<Warning>(warning);
  readable(defer(std::move(expression), condition.device()));
}

Array copy(const Array& array, std::optional<Order> order) {
  if (!order) return astype(array, array.dtype());
  return converted(array, array.dtype(), dense_layout(array.shape(), *order));
}

Array contiguous(const Array& array, Order order) {
  return array.is_contiguous(order) ? array : copy(array, order);
}

Array reshape(const Array& array, const Shape& shape, Order order) {
  if (std::optional<Array> view = reshape_view(array, shape, order)) return *view;
  return reshape(copy(array, order), shape, order);
}

}  // namespace gpula
