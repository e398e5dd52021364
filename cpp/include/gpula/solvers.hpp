#pragma once

#include "gpula/reductions.hpp"

/// Linear systems. Matrices are the last two axes, and leading axes are a stack. Integers become
/// doubles, and complex numbers are refused. A matrix that is singular, indefinite, not square or
/// not finite, where that matters, is a `LinAlgError`.
namespace gpula {

enum class Triangle : std::uint8_t { lower, upper };

/// Solves A X = B, reading one triangle of A. B is a vector or a stack of matrices.
Array solve_triangular(const Array& a, const Array& b, Triangle triangle,
                       bool unit_diagonal = false);

/// L with A = L L', or U with A = U' U. Only that triangle of A is read.
Array cholesky(const Array& a, Triangle triangle = Triangle::lower);
/// Solves A X = B, given the factor that `cholesky` returns.
Array cholesky_solve(const Array& factor, const Array& b, Triangle triangle);
/// The inverse of A likewise, exactly symmetric.
Array cholesky_inverse(const Array& factor, Triangle triangle);

/// By LU with partial pivoting. With a positive `tolerance`, which takes a single matrix, a
/// smaller reciprocal condition number is an error, as in R.
Array solve(const Array& a, const Array& b, double tolerance = 0);
Array inverse(const Array& a, double tolerance = 0);

struct Determinant {
  /// 0 for a singular matrix.
  Array sign;
  Array log_modulus;
  Array value;
};
/// Missing values propagate.
Determinant determinant(const Array& a);

/// An estimate of 1 / (|A| |inverse of A|) in the 1-norm, for one matrix or one triangle of it.
double reciprocal_condition(const Array& a, std::optional<Triangle> triangle = std::nullopt);

struct LeastSquares {
  Array solution;
  /// One for each column of B, if A has full rank and more rows than columns; else empty.
  Array squared_residuals;
  std::int64_t rank;
  Array singular_values;
};
/// The shortest X that minimises |A X - B|, for one matrix. Singular values up to `cutoff` times
/// the largest count as zero.
LeastSquares least_squares(const Array& a, const Array& b, double cutoff);

/// The matrix exponential. It is all NaN for a matrix whose 1-norm is not finite.
Array exponential(const Array& a);

}  // namespace gpula
