#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// The powers of two that bring the largest element of each matrix to between 1 and 2.
class Scaling {
 public:
  /// If `is_hermitian`, of the matrices that the lower triangles stand for. `complaint` starts the
  /// error for values that are not finite.
  Scaling(std::string_view complaint, const Array& stack, bool is_hermitian);

  /// One int32 for each matrix.
  const Array& exponents() const { return exponents_; }
  /// A new copy of the scaled matrices, with contiguous columns.
  Array working_copy() const;

 private:
  Array stack_;
  bool is_hermitian_;
  Array exponents_;
};

}  // namespace gpula
