#include "lazy/kernel_text.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/text.hpp"

namespace gpula {
namespace {

std::string na_text(DType dtype) { return std::string("NA_") + kernel_type(dtype); }

std::string is_na_text(const std::string& value, DType dtype) {
  return std::string("is_na_") + kernel_type(dtype) + '(' + value + ')';
}

// NA, or any other NaN.
std::string is_missing_text(const std::string& value, DType dtype) {
  if (kind_of(dtype) == Kind::complex) return "any(isnan(" + value + "))";
  return is_floating(dtype) ? "isnan(" + value + ')' : is_na_text(value, dtype);
}

bool can_be_na(DType dtype) { return is_floating(dtype) || is_r_type(dtype); }

template <typename Test>
std::string any_operand(const Application& expression, Test test) {
  std::string condition = test("a", expression.operand_dtype);
  for (int i = 1; i < expression.operation->arity; ++i) {
    condition += " || " + test({static_cast<char>('a' + i)}, expression.operand_dtype);
  }
  return condition;
}

std::string plain_conversion(const std::string& value, DType from, DType to) {
  const std::string type = kernel_type(to);
  const std::string real = kind_of(from) == Kind::complex ? value + ".x" : value;
  if (kind_of(to) == Kind::boolean) {
    return kind_of(from) == Kind::complex ? "any(" + value + " != 0)" : value + " != 0";
  }
  if (kind_of(to) == Kind::complex) {
    if (kind_of(from) == Kind::complex) return "convert_" + type + '(' + value + ')';
    return '(' + type + ")((" + kernel_type(real_part_of(to)) + ')' + value + ", 0)";
  }
  if (to == DType::r_integer && is_floating(from)) {
    return "fabs(" + real + ") < 0x1p31f ? (int)" + real + " : NA_int";
  }
  if (to == DType::r_integer) return "int_or_na((long)" + value + ')';
  if (is_integer(to) && is_floating(from)) {
    const std::string whole = '(' + type + ")convert_long_sat(" + real + ')';
    return to == DType::uint64 ? real + " < 0 ? " + whole + " : convert_ulong_sat(" + real + ')'
                               : whole;
  }
  return '(' + type + ')' + real;
}

}  // namespace

DType operand_dtype(const Application& expression, std::size_t operand) {
  if (expression.operation->typing == Typing::draw && operand < 3) return DType::uint64;
  if (operand > 0 || expression.operation->typing != Typing::selection) {
    return expression.operand_dtype;
  }
  return expression.dialect == Dialect::r ? DType::r_logical : DType::boolean;
}

std::string conversion_text(const std::string& value, DType from, DType to) {
  std::string plain = plain_conversion(value, from, to);
  const bool keeps_na = can_be_na(to) || (to == DType::int64 && is_r_type(from));
  if (!can_be_na(from) || !keeps_na) return plain;
  const std::string missing =
      is_r_type(to) ? is_missing_text(value, from) : is_na_text(value, from);
  return missing + " ? " + na_text(to) + " : (" + plain + ')';
}

std::string operation_text(const Application& expression) {
  const Operation& operation = *expression.operation;
  const DType dtype = expression.operand_dtype;
  std::string plain;
  for (const char letter : std::string_view(operation.formula(dtype).text)) {
    if (letter == '$' || letter == '@') {
      plain += kernel_type(letter == '$' ? dtype : real_part_of(dtype));
    } else {
      plain += letter;
    }
  }
  if (expression.dialect != Dialect::r) return plain;
  const std::string otherwise = " ? " + na_text(expression.result_dtype) + " : (" + plain + ')';
  if (operation.typing == Typing::selection) return "a == NA_int" + otherwise;
  if (operation.na_rule == NaRule::own || !can_be_na(dtype)) return plain;
  // A comparison with NaN is NA too.
  const bool compares = operation.typing == Typing::comparison;
  return any_operand(expression, compares ? is_missing_text : is_na_text) + otherwise;
}

std::string warning_condition(const Application& expression, const std::string& result) {
  if (expression.operation->warns_if) {
    std::string condition = expression.operation->warns_if;
    const std::size_t at = condition.find('#');
    return at == std::string::npos ? condition : condition.replace(at, 1, result);
  }
  return is_missing_text(result, expression.result_dtype) + " && !(" +
         any_operand(expression, is_missing_text) + ')';
}

void add_helpers(std::vector<Helper>& helpers, const Application& expression) {
  const Formula& formula = expression.operation->formula(expression.operand_dtype);
  const DType dtype = is_r_type(expression.operand_dtype) ? DType::int32 : expression.operand_dtype;
  const auto add = [&](std::string_view file) {
    const Helper helper{file, dtype};
    if (std::find(helpers.begin(), helpers.end(), helper) == helpers.end()) {
      helpers.push_back(helper);
    }
  };
  if (formula.needs_helpers) {
    add(is_integer(dtype)              ? "lazy/math_integer.cl"
        : kind_of(dtype) == Kind::real ? "lazy/math_real.cl"
                                       : "lazy/math_complex.cl");
  }
  for (const std::string_view file : formula.helper_files) add(file);
}

std::string helper_text(const Helper& helper) {
  std::string text;
  append(text, "#define T ", kernel_type(helper.second), "\n#define T_PART ",
         kernel_type(real_part_of(helper.second)), "\n#include \"", helper.first,
         "\"\n#undef T\n#undef T_PART");
  return text;
}

void describe_value_type(Program& program, DType dtype, Dialect dialect) {
  const bool has_na = dialect == Dialect::r && (can_be_na(dtype) || dtype == DType::int64);
  program.define("VALUE", kernel_type(dtype))
      .define("PART", kernel_type(real_part_of(dtype)))
      .define("FLOATING", is_floating(dtype))
      .define("COMPLEX", kind_of(dtype) == Kind::complex)
      .define("R_RULES", has_na);
}

}  // namespace gpula
