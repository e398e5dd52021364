#pragma once

#include <string>

#include "device/kernel.hpp"
#include "lazy/expression.hpp"

/// Pieces of OpenCL C for one step of a fused kernel.
namespace gpula {

/// The type that an expression's operand is converted to.
DType operand_dtype(const Application& expression, std::size_t operand);

std::string conversion_text(const std::string& value, DType from, DType to);
/// The table's expression in `a` to `f`, with R's rules for NA around it if they apply.
std::string operation_text(const Application& expression);
/// True where `result` is missing though no operand is.
std::string warning_condition(const Application& expression, const std::string& result);

/// A file of the table's helper functions, and the type to define them for.
using Helper = std::pair<std::string_view, DType>;
/// Appends those that the expression needs and the list lacks.
void add_helpers(std::vector<Helper>& helpers, const Application& expression);
std::string helper_text(const Helper& helper);

/// Defines the macros that kernels/lazy/missing.cl needs.
void describe_value_type(Program& program, DType dtype, Dialect dialect);

}  // namespace gpula
