#pragma once

#include <string_view>

#include "gpula/array.hpp"

/// On a CPU device the host's LAPACK is faster than kernels, so the host may lend it to the core.
/// `GPULA_HOST_LAPACK=0` declines the loan.
namespace gpula {

/// Contiguous matrices in the host's memory, with the axes (matrix, row, column).
struct HostStack {
  std::shared_ptr<const void> data;
  /// float64 or complex128.
  DType dtype;
  Shape shape;
  /// Within each matrix.
  Order order;
};

struct LentLapack {
  /// Gives a routine's results, or none if it fails or the host lacks it. Then the kernels serve,
  /// and raise any error. Operands are finite and not empty. A vector or a number is one column.
  ///
  ///     routine              operands  option            results
  ///     "solve"              A, B      tolerance         X
  ///     "inverse"            A         tolerance         X
  ///     "determinant"        A                           sign, log modulus, value
  ///     "cholesky"           A                           L, from the lower triangle
  ///     "qr"                 A         1 if complete     Q, R
  ///     "triangular_factor"  A                           R
  ///     "compact_qr"         A         tolerance         qr, qraux, rank, pivot from 0
  ///     "least_squares"      A, B      cutoff            X, singular values, rank, residuals
  ///     "eigensystem"        A         1 to read upper   ascending values, vectors
  ///     "eigenvalues"        A         1 to read upper   ascending values
  ///     "svd"                A         1 if complete     U, values, V
  ///     "singular_values"    A                           values
  std::vector<HostStack> (*run)(std::string_view routine, const std::vector<HostStack>& operands,
                                double option) = nullptr;
  /// The kernels serve a matrix that has both more rows and more columns.
  std::int64_t longest_side = INT64_MAX;
};

/// Call before any factorisation.
void lend_lapack(const LentLapack& lapack);

}  // namespace gpula
