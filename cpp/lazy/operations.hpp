#pragma once

#include <string_view>
#include <vector>

#include "gpula/dtype.hpp"

namespace gpula {

/// How operands are converted before an operation, and what type it gives.
enum class Typing : std::uint8_t {
  /// The common type, which is also the result's. R's logicals become integers.
  arithmetic,
  /// The same, but NumPy's booleans become int8.
  numeric,
  /// Integers become the narrowest real type that holds them.
  floating,
  /// Integers become doubles.
  quotient,
  /// The common type; gives the type of its parts.
  magnitude,
  /// The common type; gives booleans.
  comparison,
  /// Booleans from booleans.
  logic,
  /// A boolean, then two values of their common type.
  selection,
  /// A random number: its index, the seed and the first block, all uint64, then parameters of the
  /// result's type. For `drawn` alone.
  draw,
  /// Not for `elementwise`: the core sets the types.
  internal,
};

/// What an operation does about R's NA.
enum class NaRule : std::uint8_t {
  /// NA in gives NA out.
  propagate,
  /// The same, with R's warning when an NA or NaN appears that was not in the operands.
  warn,
  /// The expression sees to it.
  own,
};

enum class Warning : std::uint8_t;

/// Files under kernels/, each after those whose functions it calls.
using HelperFiles = std::vector<std::string_view>;

/// OpenCL C in the operands `a` to `f`, and what it needs. `$` stands for their type and `@`
/// for the type of its parts. Null refuses that kind of type.
struct Formula {
  const char* text = nullptr;
  /// It calls a function of kernels/lazy/math_*.cl.
  bool needs_helpers = false;
  /// It gives NA, with R's warning, where an integer result does not fit.
  bool can_overflow = false;
  /// The other files whose functions it calls.
  HelperFiles helper_files;
  /// Roughly, the arithmetic operations that those take.
  int cost = 0;

  Formula(const char* text = nullptr) : text(text) {}
};

/// A row of the operation table.
struct Operation {
  std::string_view name;
  int arity;
  Typing typing;
  NaRule na_rule;
  Formula for_boolean;
  Formula for_integer;
  Formula for_real;
  Formula for_complex;
  /// For R's integers and logicals, where they differ from NumPy's.
  Formula for_r_type{};
  /// A warning of R's that no rule covers, and its condition, in which `#` is the result.
  Warning warning{};
  const char* warns_if = nullptr;

  const Formula& formula(DType dtype) const;
};

const std::vector<Operation>& operation_table();
/// Special functions, distribution functions and random numbers.
const std::vector<Operation>& special_table();
const Operation& operation_named(std::string_view name);

}  // namespace gpula
