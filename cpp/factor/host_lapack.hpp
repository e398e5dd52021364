#pragma once

#include "factor/stacks.hpp"
#include "gpula/decompositions.hpp"

/// The public functions of the same names, by the LAPACK that the host has lent. Each gives
/// nothing where the kernels are to serve, or to refuse the arguments.
namespace gpula::host_lapack {

std::optional<Array> solve(const System& system, double tolerance);
std::optional<Array> inverse(const Array& a, double tolerance);
std::optional<Determinant> determinant(const Array& a);
std::optional<Array> cholesky(const Array& a, Triangle triangle);
std::optional<ExplicitQr> explicit_qr(const Array& a, bool complete);
std::optional<Array> triangular_factor(const Array& a);
std::optional<CompactQr> compact_qr(const Array& a, double tolerance);
std::optional<LeastSquares> least_squares(const System& system, double cutoff);
std::optional<Eigensystem> symmetric_eigensystem(const Array& a, Triangle triangle);
std::optional<Array> symmetric_eigenvalues(const Array& a, Triangle triangle);
std::optional<Svd> svd(const Array& a, bool complete);
std::optional<Array> singular_values(const Array& a);

}  // namespace gpula::host_lapack
