#pragma once

#include <functional>

#include "gpula/decompositions.hpp"
#include "gpula/sparse.hpp"

/// Iterative methods for real sparse matrices. All can be interrupted, and report progress.
namespace gpula {

/// Takes a vector to a new one.
using LinearMap = std::function<Array(const Array&)>;

/// An approximate inverse: "jacobi", "ilu0", "ilut", "ichol0" or "amg". For "none" it is empty.
LinearMap preconditioner(const SparseMatrix& a, std::string_view name);

struct KrylovOptions {
  /// "cg", "bicgstab" or "gmres".
  std::string method = "cg";
  /// The aim is |b - A x| <= max(relative_tolerance |b|, absolute_tolerance).
  double relative_tolerance = 1e-8;
  double absolute_tolerance = 0;
  /// Ten for each unknown if absent.
  std::optional<std::int64_t> most_iterations;
  /// The iterations between GMRES's restarts.
  std::int64_t restart = 30;
  std::optional<Array> guess;
  LinearMap precondition;
  /// Gets each iterate. GMRES has one for each restart.
  std::function<void(const Array&)> on_iterate;
  /// Gets each iteration's estimate of the relative residual.
  std::function<void(double)> on_estimate;
};

struct Solution {
  Array x;
  bool converged;
  std::int64_t iterations;
  /// |b - A x| / |b|, computed from x.
  double residual;
  std::string method;
};

/// For one right-hand side. The caller must look at `converged`.
Solution solve_iteratively(const SparseMatrix& a, const Array& b, const KrylovOptions& options);
/// Throws a `LinAlgError` unless the solution converged.
void require_convergence(std::string_view operation, const Solution& solution);

/// Tries the methods that suit the matrix, up to `options.most_iterations` each, until one
/// converges. A residual as small as rounding allows also counts.
Solution solve_by_suitable_method(const SparseMatrix& a, const Array& b, KrylovOptions options);
/// By the names that users give. The method may also be "auto": with the preconditioner "none" that
/// is `solve_by_suitable_method`, and with any other, CG if both are symmetric and else BiCGStab.
/// With "none" and a named method, `options.precondition` serves.
Solution solve_by_named_method(const SparseMatrix& a, const Array& b, KrylovOptions options,
                               std::string_view preconditioner_name);
/// For a vector or a matrix `b`. A small system is solved as a dense one, and any other by a
/// suitable method.
Array solve(const SparseMatrix& a, const Array& b);

enum class Wanted : std::uint8_t { largest_magnitude, largest, smallest };
/// By ARPACK's names: "LM", "LA" and "SA".
Wanted wanted_named(std::string_view name);

struct SpectrumOptions {
  /// Of each residual, relative to the matrix's norm. It is raised to what rounding allows.
  double tolerance = 0;
  std::int64_t most_restarts = 1000;
};

/// `count` eigenpairs of a symmetric matrix, the most wanted first.
Eigensystem leading_eigensystem(const SparseMatrix& a, std::int64_t count, Wanted wanted,
                                const SpectrumOptions& options = {});
Svd leading_svd(const SparseMatrix& a, std::int64_t count, const SpectrumOptions& options = {});

}  // namespace gpula
