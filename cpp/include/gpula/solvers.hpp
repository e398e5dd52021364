#pragma once

#include "gpula/reductions.hpp"

/// Linear systems. Matrices are the last two axes, and leading axes are a stack. Integers become
/// doubles, and A' is the adjoint of a complex matrix. A matrix that is singular, indefinite, not
/// square or not finite, where that matters, is a `LinAlgError`.
namespace gpula {

enum class Triangle : std::uint8_t { lower, upper };

/// What NaN and infinities in a matrix lead to: an error as in R, or NaN as in NumPy.
enum class NonFinite : std::uint8_t { refuse, propagate };

/// Solves A X = B, reading one triangle of A. B is a vector or a stack of matrices.
Array solve_triangular(const Array& a, const Array& b, Triangle triangle,
                       bool unit_diagonal = false);

/// L with A = L L', or U with A = U' U. Only that triangle of A is read.
Array cholesky(const Array& a, Triangle triangle = Triangle::lower);
/// Solves A X = B, given the factor that `cholesky` returns.
Array cholesky_solve(const Array& factor, const Array& b, Triangle triangle);
/// The inverse of A likewise, exactly symmetric.
Array cholesky_inverse(const Array& factor, Triangle triangle);

/// A's rows and columns, in the order `pivots`, are L L' or U' U (LAPACK's pstrf).
struct PivotedCholesky {
  /// Past the rank, L's columns are zero.
  Array factor;
  /// int32.
  Array pivots;
  /// int32, one for each matrix.
  Array rank;
};
/// Stops at a pivot of `tolerance` or less; a negative one stands for n epsilon / 2 times the
/// first. With `Dialect::r`, a matrix that is indefinite or not finite is no error, and stops it
/// early.
PivotedCholesky pivoted_cholesky(const Array& a, Triangle triangle, double tolerance = -1,
                                 Dialect dialect = Dialect::numpy);

/// By LU with partial pivoting. With a positive `tolerance`, which takes a single matrix, a
/// smaller reciprocal condition number is an error, as in R.
Array solve(const Array& a, const Array& b, double tolerance = 0,
            NonFinite non_finite = NonFinite::refuse);
Array inverse(const Array& a, double tolerance = 0, NonFinite non_finite = NonFinite::refuse);

/// The rows of A, in the order `rows`, are L U (LAPACK's getrf).
struct Lu {
  /// U, and below its diagonal L without its ones.
  Array factors;
  /// int32: row i was swapped with row `pivots[i]`, for i = 0, 1, ... in turn.
  Array pivots;
  /// int32.
  Array rows;
};
/// For matrices of any shape. A singular one is no error, and has a zero on U's diagonal.
Lu lu_factor(const Array& a);

/// Its place on the diagonal, in the first matrix that has one.
std::optional<std::int64_t> first_zero_pivot(const Array& factors);

struct ExplicitLu {
  Array l;
  Array u;
};
ExplicitLu explicit_lu(const Array& factors);
/// The P of A = P L U, in the real form of `dtype`.
Array permutation_matrix(const Array& rows, DType dtype);

enum class Transposition : std::uint8_t { none, transposed, adjoint };
/// Solves A X = B, or the same for A's transpose or adjoint (LAPACK's getrs).
Array lu_solve(const Array& factors, const Array& pivots, const Array& b,
               Transposition transposition = Transposition::none);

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
