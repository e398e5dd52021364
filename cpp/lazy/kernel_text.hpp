#pragma once

#include <string>

#include "device/kernel.hpp"
#include "lazy/expression.hpp"

/// Pieces of OpenCL C for one step of a fused kernel.
namespace gpula {

/// The type that an expression's operand is converted to.
DType operand_dtype(const Expression& expression, std::size_t operand);

std::string conversion_text(const std::string& value, DType from, DType to);
/// The table's expression in `a`, `b` and `c`, with R's rules for NA around it if they apply.
std::string operation_text(const Expression& expression);
/// True where `result` is missing though no operand is.
std::string warning_condition(const Expression& expression, const std::string& result);
/// Defines the table's helper functions for a type.
std::string helpers_text(DType dtype);

/// Defines the macros that kernels/lazy/missing.cl needs.
void describe_value_type(Program& program, DType dtype, Dialect dialect);

}  // namespace gpula
