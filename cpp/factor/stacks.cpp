#include "factor/stacks.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/numerics.hpp"

namespace gpula {

Shape leading_shape(std::string_view operation, const Array& array) {
  if (array.rank() < 2) {
    throw LinAlgError(text(operation, ": ", array.rank(),
                           "-dimensional array given. Array must be at least two-dimensional."));
  }
  return {array.shape().begin(), array.shape().end() - 2};
}

Array to_stack(std::string_view operation, const Array& array) {
  const std::int64_t count = element_count(leading_shape(operation, array));
  constexpr std::int64_t kLongestSide = 2'000'000'000;
  if (std::max(array.extent(-2), array.extent(-1)) > kLongestSide) {
    throw ValueError(text(operation, ": a matrix of ", describe(array.shape()), " has a side over ",
                          kLongestSide, ". Work on it in parts."));
  }
  return reshape(ensure_dtype(array, factor_dtype(array)),
                 {count, array.extent(-2), array.extent(-1)});
}

Array from_stack(const Array& stack, Shape leading) {
  leading.insert(leading.end(), stack.shape().begin() + 1, stack.shape().end());
  return reshape(stack, leading);
}

System System::of(std::string_view operation, const Array& a, const Array& b) {
  require_same_device(operation, a, b);
  const Array columns = b.rank() == 1 ? expand_axis(b, 1) : b;
  const Shape leading =
      broadcast_shapes(leading_shape(operation, a), leading_shape(operation, columns), operation);
  if (a.extent(-2) != columns.extent(-2)) {
    throw ValueError(text(operation, ": 'b' (", describe(b.shape()),
                          ") must be compatible with 'a' (", describe(a.shape()),
                          "): they need the same number of rows"));
  }
  const DType dtype = promote(factor_dtype(a), factor_dtype(b));
  const auto stacked = [&](const Array& matrices) {
    Shape shape = leading;
    shape.insert(shape.end(), {matrices.extent(-2), matrices.extent(-1)});
    return to_stack(operation, broadcast_to(ensure_dtype(matrices, dtype), shape));
  };
  return {stacked(a), stacked(columns), leading, b.rank() == 1};
}

Array System::result(const Array& x) const {
  return from_stack(b_is_vector ? select(x, 2, 0) : x, leading);
}

void require_square(std::string_view operation, const Array& matrices) {
  leading_shape(operation, matrices);
  if (matrices.extent(-2) == matrices.extent(-1)) return;
  throw LinAlgError(text(operation, ": ",
                         in_host_language("'a' must be a square matrix",
                                          "Last 2 dimensions of the array must be square"),
                         ", not ", describe(matrices.shape())));
}

void require_one_matrix(std::string_view operation, const Array& array) {
  if (array.rank() == 2) return;
  throw LinAlgError(
      text(operation, " takes one matrix, not an array of shape ", describe(array.shape())));
}

Array block(const Array& stack, std::int64_t row, std::int64_t rows, std::int64_t column,
            std::int64_t columns) {
  return {stack.storage(),
          stack.dtype(),
          {stack.extent(0), rows, columns},
          stack.strides(),
          stack.offset() + row * stack.stride(1) + column * stack.stride(2)};
}

Array new_stack(const Array& like, std::int64_t rows, std::int64_t columns) {
  return matrix_transpose(empty({like.extent(0), columns, rows}, like.dtype(), like.device()));
}

Array zero_stack(const Array& like, std::int64_t rows, std::int64_t columns) {
  return matrix_transpose(full({like.extent(0), columns, rows}, 0, like.dtype(), like.device()));
}

Array identity_stack(const Array& like, std::int64_t rows, std::int64_t columns) {
  Array identity = zero_stack(like, rows, columns);
  assign(diagonal(identity), 1);
  return identity;
}

Array working_copy(Array stack) {
  Array copied = new_stack(stack, stack.extent(1), stack.extent(2));
  assign(copied, std::move(stack));
  return copied;
}

Array conjugate_transpose(const Array& stack) {
  const Array transposed = matrix_transpose(stack);
  return kind_of(stack.dtype()) == Kind::complex ? elementwise("conj", {transposed}) : transposed;
}

}  // namespace gpula
