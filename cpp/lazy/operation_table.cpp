#include <unordered_map>

#include "base/text.hpp"
#include "gpula/elementwise.hpp"
#include "lazy/operations.hpp"

namespace gpula {
namespace {

Formula helped(const char* text) {
  Formula formula(text);
  formula.needs_helpers = true;
  return formula;
}

Formula overflowing(const char* text) {
  Formula formula(text);
  formula.can_overflow = true;
  return formula;
}

// A function of reals, and of complex numbers if an expression for them is given.
Operation floating(std::string_view name, int arity, NaRule na_rule, const Formula& real,
                   const Formula& complex = {}) {
  return {name, arity, Typing::floating, na_rule, nullptr, nullptr, real, complex};
}

Operation comparison(std::string_view name, const char* ordered, const Formula& complex = {}) {
  return {name, 2, Typing::comparison, NaRule::propagate, ordered, ordered, ordered, complex};
}

Operation predicate(std::string_view name, const char* whole, const char* real, const char* complex,
                    const char* r_type = nullptr) {
  return {name, 1, Typing::comparison, NaRule::own, whole, whole, real, complex, r_type};
}

Operation bitwise(std::string_view name, int arity, const char* boolean, const Formula& integer) {
  return {name, arity, Typing::arithmetic, NaRule::propagate, boolean, integer, nullptr, nullptr};
}

Operation logic(std::string_view name, int arity, const char* two_valued, const char* with_na) {
  return {name, arity, Typing::logic, NaRule::own, two_valued, nullptr, nullptr, nullptr, with_na};
}

Operation rounding(std::string_view name, const char* real, const Formula& complex = {}) {
  return {name, 1, Typing::arithmetic, NaRule::propagate, "a", "a", real, complex};
}

}  // namespace

// Integers wrap as unsigned ones, because signed overflow is undefined.
const std::vector<Operation>& operation_table() {
  constexpr NaRule propagate = NaRule::propagate;
  constexpr NaRule warn = NaRule::warn;
  constexpr NaRule own = NaRule::own;
  constexpr Typing arithmetic = Typing::arithmetic;
  constexpr Typing numeric = Typing::numeric;
  static const std::vector<Operation> table{
      {"add", 2, arithmetic, propagate, "a | b", "(ulong)a + (ulong)b", "a + b", "a + b",
       overflowing("int_or_na((long)a + b)")},
      {"subtract", 2, arithmetic, propagate, nullptr, "(ulong)a - (ulong)b", "a - b", "a - b",
       overflowing("int_or_na((long)a - b)")},
      {"multiply", 2, arithmetic, propagate, "a & b", "(ulong)a * (ulong)b", "a * b",
       helped("multiply_$(a, b)"), overflowing("int_or_na((long)a * b)")},
      {"divide", 2, Typing::quotient, propagate, nullptr, nullptr, "DIVIDE($, a, b)",
       helped("divide_$(a, b)")},
      {"floor_divide", 2, numeric, propagate, nullptr, helped("floor_divide_$(a, b)"),
       helped("floor_divide_$(a, b)"), nullptr},
      {"remainder", 2, numeric, propagate, nullptr, helped("remainder_$(a, b)"),
       helped("remainder_$(a, b)"), nullptr, helped("b == 0 ? NA_int : remainder_$(a, b)")},
      {"fmod", 2, numeric, propagate, nullptr, helped("fmod_$(a, b)"), "fmod(a, b)", nullptr},
      {"pow", 2, numeric, propagate, nullptr, helped("pow_$(a, b)"), helped("pow_$(a, b)"),
       helped("pow_$(a, b)")},
      {"square", 1, numeric, propagate, nullptr, "(ulong)a * (ulong)a", "a * a",
       helped("multiply_$(a, a)")},
      {"reciprocal", 1, numeric, propagate, nullptr, "a == 1 || (a < 0 && a == -1) ? a : 0",
       "DIVIDE($, 1, a)", helped("divide_$(($)(1, 0), a)")},
      {"negative", 1, arithmetic, propagate, nullptr, "0 - (ulong)a", "-a", "-a"},
      {"positive", 1, arithmetic, propagate, nullptr, "a", "a", "a"},
      {"abs", 1, Typing::magnitude, propagate, "a", "a < 0 ? 0 - (ulong)a : a", "fabs(a)",
       "hypot(a.x, a.y)"},
      {"sign", 1, arithmetic, propagate, nullptr, "(a > 0) - (a < 0)",
       "isnan(a) ? a : (a > 0) - (a < 0)", helped("sign_$(a)")},
      {"maximum", 2, arithmetic, propagate, "a | b", "a > b ? a : b", "a > b || isnan(a) ? a : b",
       nullptr},
      {"minimum", 2, arithmetic, propagate, "a & b", "a < b ? a : b", "a < b || isnan(a) ? a : b",
       nullptr},
      {"fmax", 2, arithmetic, own, "a | b", "a > b ? a : b", "a > b || isnan(b) ? a : b", nullptr},
      {"fmin", 2, arithmetic, own, "a & b", "a < b ? a : b", "a < b || isnan(b) ? a : b", nullptr,
       "(a < b && a != NA_int) || b == NA_int ? a : b"},
      {"where", 3, Typing::selection, own, "a ? b : c", "a ? b : c", "a ? b : c", "a ? b : c"},

      {"conj", 1, numeric, propagate, nullptr, "a", "a", "($)(a.x, -a.y)"},
      {"real", 1, Typing::magnitude, propagate, "a", "a", "a", "a.x"},
      {"imag", 1, Typing::magnitude, own, "0", "0", "0", "a.y"},

      rounding("floor", "floor(a)"),
      rounding("ceil", "ceil(a)"),
      rounding("trunc", "trunc(a)"),
      rounding("round", "rint(a)", "rint(a)"),

      floating("sqrt", 1, warn, "SQUARE_ROOT($, a)", helped("sqrt_$(a)")),
      floating("cbrt", 1, propagate, "cbrt(a)"),
      floating("exp", 1, propagate, "exp(a)", helped("exp_$(a)")),
      floating("exp2", 1, propagate, "exp2(a)", helped("exp_$(a * log((@)2))")),
      floating("expm1", 1, propagate, "expm1(a)", helped("expm1_$(a)")),
      floating("log", 1, warn, "log(a)", helped("log_$(a)")),
      floating("log2", 1, warn, "log2(a)", helped("log_$(a) / log((@)2)")),
      floating("log10", 1, warn, "log10(a)", helped("log_$(a) / log((@)10)")),
      floating("log1p", 1, warn, "log1p(a)", helped("log1p_$(a)")),
      floating("sin", 1, warn, "sin(a)", helped("over_i_$(sinh_$(times_i_$(a)))")),
      floating("cos", 1, warn, "cos(a)", helped("cosh_$(times_i_$(a))")),
      floating("tan", 1, warn, "tan(a)", helped("over_i_$(tanh_$(times_i_$(a)))")),
      floating("asin", 1, warn, "asin(a)", helped("asin_$(a)")),
      floating("acos", 1, warn, "acos(a)", helped("acos_$(a)")),
      floating("atan", 1, propagate, "atan(a)", helped("over_i_$(atanh_$(times_i_$(a)))")),
      floating("sinh", 1, propagate, "sinh(a)", helped("sinh_$(a)")),
      floating("cosh", 1, propagate, "cosh(a)", helped("cosh_$(a)")),
      floating("tanh", 1, propagate, "tanh(a)", helped("tanh_$(a)")),
      floating("asinh", 1, propagate, "asinh(a)", helped("over_i_$(asin_$(times_i_$(a)))")),
      floating("acosh", 1, warn, "acosh(a)", helped("acosh_$(a)")),
      floating("atanh", 1, warn, "atanh(a)", helped("atanh_$(a)")),
      floating("sinpi", 1, warn, "sinpi(a)"),
      floating("cospi", 1, warn, "cospi(a)"),
      floating("tanpi", 1, warn, "cospi(a) == 0 ? NAN : sinpi(a) / cospi(a)"),
      floating("gamma", 1, warn, "a <= 0 && a == floor(a) ? NAN : tgamma(a)"),
      floating("lgamma", 1, propagate, "a <= 0 && a == floor(a) ? INFINITY : lgamma(a)"),
      floating("digamma", 1, warn, helped("digamma_$(a)")),
      floating("trigamma", 1, propagate, helped("trigamma_$(a)")),
      floating("atan2", 2, propagate, "atan2(a, b)"),
      floating("hypot", 2, propagate, "hypot(a, b)"),
      floating("copysign", 2, propagate, "copysign(a, b)"),
      floating("nextafter", 2, propagate, "nextafter(a, b)"),
      floating("logaddexp", 2, propagate, helped("logaddexp_$(a, b)")),
      floating("ldexp", 2, propagate, "ldexp(a, (int)clamp(b, ($)-9999, ($)9999))"),
      floating("binary_exponent", 1, propagate, "isfinite(a) && a != 0 ? ilogb(a) + 1 : 0"),

      comparison("equal", "a == b", "a.x == b.x && a.y == b.y"),
      comparison("not_equal", "a != b", "a.x != b.x || a.y != b.y"),
      comparison("less", "a < b"),
      comparison("less_equal", "a <= b"),
      comparison("greater", "a > b"),
      comparison("greater_equal", "a >= b"),
      predicate("isnan", "0", "isnan(a)", "isnan(a.x) || isnan(a.y)", "a == NA_int"),
      predicate("isinf", "0", "isinf(a) != 0", "isinf(a.x) || isinf(a.y)"),
      predicate("isfinite", "1", "isfinite(a)", "isfinite(a.x) && isfinite(a.y)", "a != NA_int"),
      predicate("signbit", "a < 0", "signbit(a) != 0", nullptr),

      logic("logical_and", 2, "a & b", "a == 0 || b == 0 ? 0 : min(a, b)"),
      logic("logical_or", 2, "a | b", "a == 1 || b == 1 ? 1 : min(a, b)"),
      logic("logical_xor", 2, "a ^ b", "min(a, b) == NA_int ? NA_int : a ^ b"),
      logic("logical_not", 1, "!a", "a == NA_int ? a : !a"),
      bitwise("bitwise_and", 2, "a & b", "a & b"),
      bitwise("bitwise_or", 2, "a | b", "a | b"),
      bitwise("bitwise_xor", 2, "a ^ b", "a ^ b"),
      bitwise("bitwise_invert", 1, "!a", "~a"),
      bitwise("bitwise_count", 1, "a", "popcount(a < 0 ? 0 - (ulong)a : (ulong)a)"),
      bitwise("gcd", 2, nullptr, helped("gcd_$(a, b)")),
      bitwise("bitwise_left_shift", 2, nullptr, helped("shift_left_$(a, b)")),
      bitwise("bitwise_right_shift", 2, nullptr, helped("shift_right_$(a, b)")),

      floating("r_pow", 2, own, helped("r_pow_$(a, b)"), helped("pow_$(a, b)")),
      {"r_floor_divide", 2, numeric, propagate, nullptr,
       helped("b == 0 ? NA_int : floor_divide_$(a, b)"), helped("r_floor_divide_$(a, b)"), nullptr},
      floating("r_round", 2, propagate, helped("r_round_$(a, b)")),
      floating("r_signif", 2, propagate, helped("r_signif_$(a, b)")),
      predicate("r_is_nan", "0", "isnan(a) && !IS_NA($, a)",
                "(isnan(a.x) && !IS_NA(@, a.x)) || (isnan(a.y) && !IS_NA(@, a.y))"),

      // The generator of kernels writes these itself.
      {"convert", 1, Typing::internal, own, "", "", "", ""},
      {"warn_if", 1, Typing::internal, own, "", "", "", ""},
      {"look_up", 2, Typing::internal, own, "", "", "", ""},
      {"fold", 1, Typing::internal, own, "", "", "", ""},
  };
  return table;
}

const Formula& Operation::formula(DType dtype) const {
  if (is_r_type(dtype) && for_r_type.text) return for_r_type;
  if (dtype == DType::boolean || (dtype == DType::r_logical && typing == Typing::logic)) {
    return for_boolean;
  }
  if (!is_floating(dtype)) return for_integer;
  return kind_of(dtype) == Kind::real ? for_real : for_complex;
}

const Operation& operation_named(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Operation*> rows;
    for (const Operation& row : operation_table()) rows[row.name] = &row;
    for (const Operation& row : special_table()) rows[row.name] = &row;
    return rows;
  }();
  const auto found = by_name.find(name);
  if (found == by_name.end()) throw ValueError(text("there is no operation \"", name, "\""));
  return *found->second;
}

std::vector<OperationInfo> operations() {
  std::vector<OperationInfo> listed;
  for (const auto* table : {&operation_table(), &special_table()}) {
    for (const Operation& row : *table) {
      if (row.typing < Typing::draw) listed.push_back({row.name, row.arity});
    }
  }
  return listed;
}

}  // namespace gpula
