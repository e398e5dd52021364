#pragma once

#include <string_view>
#include <variant>

#include "gpula/array.hpp"

namespace gpula {

using Operand = std::variant<Array, Scalar>;

/// Applies a row of the operation table, with broadcasting and type promotion. At least one
/// operand is an array. The result is laid out like the operands and is computed, in one kernel
/// with its neighbours, when it is needed.
///
/// The names are the Array API standard's ("add", "atan2", "where", ...), NumPy's for further
/// ufuncs, and "r_..." where R means something else. With `Dialect::r`, NA propagates, tests give
/// `r_logical`, and a warning comes as `Host::awaits_warnings` says.
Array elementwise(std::string_view operation, std::vector<Operand> operands,
                  Dialect dialect = Dialect::numpy);

struct OperationInfo {
  std::string_view name;
  int arity;
};
std::vector<OperationInfo> operations();

/// The type in which the operands combine.
DType result_type(const std::vector<Operand>& operands, Dialect dialect = Dialect::numpy);

/// A new array of `dtype`. NA stays NA among floating and R types, and is INT64_MIN in int64.
Array astype(const Array& array, DType dtype);
/// A new array, laid out in `order` if given and else like `array`.
Array copy(const Array& array, std::optional<Order> order = std::nullopt);
/// `array` itself if it is contiguous in `order`, else a copy that is.
Array contiguous(const Array& array, Order order = Order::row_major);

/// Writes `value`, broadcast and converted, through the view `target`. The two may overlap.
/// A pending value that is moved in is computed straight into the target.
void assign(const Array& target, Operand value);

}  // namespace gpula
