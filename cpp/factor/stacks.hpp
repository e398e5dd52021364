#pragma once

#include "gpula/array.hpp"

/// Factorisations work on stacks. A stack is a real or complex array with the axes (matrix, row,
/// column).
namespace gpula {

// From the user's arrays to stacks, and back

/// The axes before the last two. Refuses an array that has fewer.
Shape leading_shape(std::string_view operation, const Array& array);
Array to_stack(std::string_view operation, const Array& array);
/// Replaces the first axis by `leading`.
Array from_stack(const Array& stack, Shape leading);

/// A X = B as two stacks of one type and length.
struct System {
  Array a;
  Array b;
  Shape leading;
  bool b_is_vector;

  static System of(std::string_view operation, const Array& a, const Array& b);
  /// `x` in the shape that the user expects.
  Array result(const Array& x) const;
};

void require_square(std::string_view operation, const Array& matrices);
void require_one_matrix(std::string_view operation, const Array& array);

// Views and copies

Array block(const Array& stack, std::int64_t row, std::int64_t rows, std::int64_t column,
            std::int64_t columns);
/// As many matrices as `like` has, of its type, with contiguous columns.
Array new_stack(const Array& like, std::int64_t rows, std::int64_t columns);
Array zero_stack(const Array& like, std::int64_t rows, std::int64_t columns);
Array identity_stack(const Array& like, std::int64_t rows, std::int64_t columns);
Array working_copy(Array stack);
/// A view for a real stack, and a pending result for a complex one.
Array conjugate_transpose(const Array& stack);

}  // namespace gpula
