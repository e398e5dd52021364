#pragma once

#include <complex>

#include "gpula/iterative.hpp"
#include "sparse/entries.hpp"

/// Vectors, blocks of columns and operators on them, real or complex.
namespace gpula {

using Number = std::complex<double>;

/// In row-major order.
std::vector<Number> fetch_numbers(const Array& array);
Array send_numbers(const std::vector<Number>& numbers, const Shape& shape, const Array& like);
/// Real unless `like` is complex.
Scalar scalar_like(Number number, const Array& like);

inline Array as_columns(const Array& x) { return x.rank() == 1 ? expand_axis(x, 1) : x; }
/// Undoes `as_columns(like)`.
inline Array shaped_like(const Array& like, const Array& columns) {
  return like.rank() == 1 ? select(columns, 1, 0) : columns;
}
/// A vector or a matrix with one row for each of those of `a`, as finite, floating columns.
Array checked_sides(std::string_view operation, const SparseMatrix& a, const Array& b);
/// The same for one vector of `length`, or one column, as a vector.
Array checked_vector(std::string_view operation, const char* name, const Array& vector,
                     std::int64_t length, const Device& device);

Array reduce_columns(Reduction reduction, const Array& block);
/// Without overflow.
Array column_lengths(const Array& block);
double length_of(const Array& vector);
/// The real part of each column's inner product with its partner.
Array column_products(const Array& a, const Array& b);
/// A' B.
Array overlaps(const Array& a, const Array& b);
/// Without its shares of the orthonormal columns of `basis`.
Array projected_off(const Array& basis, const Array& block);
/// For columns that are nearly orthogonal, each beside those before it. Unlike reflections, it puts
/// no new errors into their small elements.
Array orthonormalised(const Array& block);
/// The columns at these places.
Array chosen_columns(const Array& block, const std::vector<std::int64_t>& places);
/// The places of the values, the most wanted first. It takes one of the first four kinds.
std::vector<std::int64_t> ranked(const std::vector<double>& values, Wanted wanted);

/// Applies a map of one type to columns of any. A real map takes their two parts in turn.
Array map_in_dtype(const LinearMap& map, DType dtype, const Array& block);
/// Finite and floating, and wide enough for `dtype` if that is floating.
LinearOperator prepared(std::string_view operation, const LinearOperator& a,
                        DType dtype = DType::boolean);
/// Refuses an operator that is not square, or not Hermitian.
void require_hermitian(std::string_view operation, const LinearOperator& a);
/// From its products with two random vectors, if it has no entries to look at.
bool is_hermitian(const LinearOperator& a);
/// The relative residual that an eigenpair can be expected to reach.
double tightest_tolerance(DType dtype);
/// The geometric mean of the magnitudes that are not zero, which a few huge ones do not sway.
double typical_magnitude(const Array& values);

}  // namespace gpula
