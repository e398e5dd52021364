#pragma once

#include <string_view>

#include "gpula/reductions.hpp"

/// Norms. One that the type can hold is found even where its powers would overflow or underflow.
namespace gpula {

/// The `order`-norm over `options.axes`, as in NumPy: 0 counts the elements that are not zero, and
/// the infinities give the largest and the smallest magnitude.
Array vector_norm(const Array& array, double order, const ReduceOptions& options = {});

/// A norm of each matrix in a stack (LAPACK's lange). NumPy's names are "fro", "nuc", and "1", "2"
/// and "inf" with either sign. R's are "O" or "1", "I", "F" or "E", "M" and "2", in either case.
/// In R, a missing value makes the 2-norm NA.
Array matrix_norm(const Array& matrices, std::string_view name, Dialect dialect = Dialect::numpy);

}  // namespace gpula
