#include "lazy/bounds.hpp"

#include <algorithm>

namespace gpula {
namespace {

constexpr Bounds kUnbounded{DType::int64, INT64_MIN, INT64_MAX};

Bounds range_of(const Expression& expression, int depth);

Bounds range_of(const Operand& operand, int depth) {
  if (const auto* scalar = std::get_if<Scalar>(&operand)) {
    return {DType::int64, scalar->integer(), scalar->integer()};
  }
  const auto& array = std::get<Array>(operand);
  if (array.dtype() != DType::int64) return kUnbounded;
  const std::optional<Bounds> known = array.storage()->bounds();
  if (known && known->dtype == DType::int64) return *known;
  const Expression* below = expression_of(*array.storage());
  return below && depth > 0 ? range_of(*below, depth - 1) : kUnbounded;
}

Bounds range_of(const Expression& expression, int depth) {
  const std::string_view name = expression.operation->name;
  if (expression.result_dtype != DType::int64 || expression.dialect != Dialect::numpy ||
      (name != "minimum" && name != "maximum" && name != "remainder")) {
    return kUnbounded;
  }
  const Bounds right = range_of(expression.operands[1], depth);
  if (name == "remainder") {
    return right.least > 0 ? Bounds{DType::int64, 0, right.most - 1} : kUnbounded;
  }
  const Bounds left = range_of(expression.operands[0], depth);
  if (name == "minimum") {
    return {DType::int64, std::min(left.least, right.least), std::min(left.most, right.most)};
  }
  return {DType::int64, std::max(left.least, right.least), std::max(left.most, right.most)};
}

}  // namespace

std::optional<Bounds> bounds_of(const Expression& expression) {
  const Bounds range = range_of(expression, 1);
  // Half a range would fit no axis, and would stop indexing from remembering what it measures.
  const bool is_closed = range.least > kUnbounded.least && range.most < kUnbounded.most - 1;
  return is_closed ? std::optional(range) : std::nullopt;
}

}  // namespace gpula
