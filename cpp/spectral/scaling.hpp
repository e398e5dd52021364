#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// Matrices whose largest element is from 1 to 2, unless they are zero.
struct Scaled {
  Array matrices;
  /// The powers of two that were taken out, as int32.
  Array exponents;
};

/// A working copy of square matrices; if `is_hermitian`, of those that the lower triangles stand
/// for. `complaint` starts the error for values that are not finite.
Scaled scaled_copy(std::string_view complaint, const Array& stack, bool is_hermitian);

}  // namespace gpula
