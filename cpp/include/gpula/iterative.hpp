#pragma once

#include <functional>

#include "gpula/decompositions.hpp"
#include "gpula/sparse_factors.hpp"

/// Iterative methods, real and complex. All can be interrupted, and report progress.
namespace gpula {

/// Takes a vector to a new one, or each column of a matrix.
using LinearMap = std::function<Array(const Array&)>;

/// A matrix, or only its products.
struct LinearOperator {
  // Implicit, so that a matrix serves wherever an operator does.
  LinearOperator(const SparseMatrix& a);
  /// The maps get a matrix of one or more columns, and may write to it. What they return is
  /// checked. Only the methods for rectangular operators need `adjoint`.
  LinearOperator(Shape shape, DType dtype, const Device& device, LinearMap apply,
                 LinearMap adjoint = {});

  Shape shape;
  DType dtype;
  const Device* device;
  LinearMap apply;
  LinearMap adjoint;
  std::optional<SparseMatrix> matrix;
};

/// An approximate inverse: "jacobi", "ilu0", "ilut", "ichol0" or "amg". For "none" it is empty.
LinearMap preconditioner(const LinearOperator& a, std::string_view name);

struct KrylovOptions {
  /// "cg", "minres", "bicgstab" or "gmres".
  std::string method = "cg";
  /// The aim is |b - A x| <= max(relative_tolerance |b|, absolute_tolerance).
  double relative_tolerance = 1e-8;
  double absolute_tolerance = 0;
  /// Ten for each unknown if absent.
  std::optional<std::int64_t> most_iterations;
  /// The iterations between GMRES's restarts.
  std::int64_t restart = 30;
  std::optional<Array> guess;
  /// Gets vectors.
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
Solution solve_iteratively(const LinearOperator& a, const Array& b, const KrylovOptions& options);
/// Throws a `LinAlgError` unless the solution converged.
void require_convergence(std::string_view operation, const Solution& solution);

/// Tries the methods that suit the matrix, up to `options.most_iterations` each. If that is absent,
/// the last is "direct". Each row must meet the relative tolerance, or be as near as rounding
/// allows.
Solution solve_by_suitable_method(const SparseMatrix& a, const Array& b, KrylovOptions options);
/// By the names that users give. The method may also be "lsqr", or "auto": with the preconditioner
/// "none" that is `solve_by_suitable_method`, and with any other, CG if both are symmetric and else
/// BiCGStab. With "none", `options.precondition` serves.
Solution solve_by_named_method(const LinearOperator& a, const Array& b, KrylovOptions options,
                               std::string_view preconditioner_name);

/// With the meanings that Paige and Saunders (1982) give them.
struct LsqrOptions {
  double damping = 0;
  double matrix_tolerance = 1e-6;
  double side_tolerance = 1e-6;
  double most_condition = 1e8;
  /// Two for each unknown if absent.
  std::optional<std::int64_t> most_iterations;
  std::optional<Array> guess;
  bool wants_variances = false;
};

struct LsqrSolution {
  Array x;
  /// 0 for no work, 1 for a solution, 2 for a least-squares one, 3 for too large a condition
  /// number, 4 to 6 for the same at rounding's level, and 7 for too many iterations.
  int reason;
  std::int64_t iterations;
  /// The norms of b - A x, without and with damping, and of the gradient, computed from x.
  double residual, damped_residual, gradient;
  /// Estimates.
  double matrix_norm, condition;
  /// The norm of x less the guess.
  double distance;
  Array variances;
};

/// Minimises |b - A x|^2 + damping^2 |x - guess|^2.
LsqrSolution solve_least_squares(const LinearOperator& a, const Array& b,
                                 const LsqrOptions& options);

enum class Wanted : std::uint8_t {
  largest_magnitude,
  largest,
  smallest,
  smallest_magnitude,
  both_ends
};
/// By ARPACK's names: "LM", "LA", "SA", "SM" and "BE".
Wanted wanted_named(std::string_view name);

struct SpectrumOptions {
  /// Of each residual, relative to its own value. It is raised to what rounding allows.
  double tolerance = 0;
  std::int64_t most_restarts = 1000;
  /// A vector to start from.
  std::optional<Array> start = std::nullopt;
  /// With a shift, what is wanted is said of 1 / (value - shift).
  std::optional<double> shift = std::nullopt;
  /// Applies the inverse of A - shift B, in place of a factorisation.
  std::optional<LinearOperator> shifted_inverse = std::nullopt;
  /// A positive definite B, for the problem A x = value B x.
  std::optional<SparseMatrix> mass = std::nullopt;
};

/// `count` eigenpairs of a Hermitian matrix, the most wanted first.
Eigensystem leading_eigensystem(const LinearOperator& a, std::int64_t count, Wanted wanted,
                                const SpectrumOptions& options = {});
/// The largest singular values, or the smallest, descending. A start is as long as the shorter
/// side.
Svd leading_svd(const LinearOperator& a, std::int64_t count, const SpectrumOptions& options = {},
                Wanted wanted = Wanted::largest_magnitude);

struct LobpcgOptions {
  bool largest = true;
  /// Of each residual's norm. If absent, the root of epsilon relative to its own value.
  std::optional<double> tolerance;
  std::int64_t most_iterations = 500;
  /// A positive definite B, for the problem A x = value B x.
  std::optional<LinearOperator> mass;
  /// Gets matrices.
  LinearMap precondition;
  /// The vectors found are B-orthogonal to these columns.
  std::optional<Array> constraints;
};

struct LobpcgSolution {
  /// The most wanted first.
  Eigensystem pairs;
  bool converged;
  /// One row for each iteration.
  std::vector<std::vector<double>> values, residuals;
};

/// Knyazev's method (2001), for as many pairs as `start` has columns.
LobpcgSolution lobpcg(const LinearOperator& a, const Array& start, const LobpcgOptions& options);

struct PrincipalComponents {
  /// Descending.
  Array deviations;
  /// One column for each component, as in `scores`. Its largest element is positive.
  Array rotation;
  Array scores;
  /// What was subtracted from each column, and what it was then divided by.
  Array centres;
  Array scales;
  double total_variance;
};

/// Of the rows of `a`, which stays sparse. R refuses to scale a constant column; NumPy's dialect
/// leaves it alone.
PrincipalComponents principal_components(const SparseMatrix& a, std::int64_t count, bool centre,
                                         bool scale, const SpectrumOptions& options = {},
                                         Dialect dialect = Dialect::numpy);

}  // namespace gpula
