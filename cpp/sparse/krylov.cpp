// CG, BiCGStab and GMRES. Each only proposes a correction for a residual of norm near 1; whether
// the system is solved is judged from the true residual, never from their recurrences.

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/progress.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/iterative.hpp"
#include "gpula/linalg.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"
#include "sparse/entries.hpp"
#include "sparse/scaling.hpp"

namespace gpula {
namespace {

double inner_product(const Array& a, const Array& b) {
  return item(reduce(Reduction::sum, times(a, b))).real();
}

double length_of(const Array& vector) { return item(euclidean_norm(vector, 0)).real(); }

void add_multiple(const Array& target, double factor, const Array& vector) {
  assign(target, plus(target, times(vector, factor)));
}

bool is_usable(double step) { return std::isfinite(step) && step != 0; }

struct Attempt {
  const SparseMatrix& a;
  LinearMap precondition;
  /// The method may overwrite it.
  Array residual;
  /// Starts at zero.
  Array correction;
  /// Counts an iteration, given the residual's estimated norm. False ends the attempt.
  std::function<bool(double)> go_on;
};

void conjugate_gradients(const Attempt& attempt) {
  const Array& r = attempt.residual;
  const auto preconditioned = [&] { return attempt.precondition ? attempt.precondition(r) : r; };
  const Array p = copy(preconditioned());
  double rho = inner_product(r, p);
  while (true) {
    const Array q = matmul(attempt.a, p);
    const double alpha = rho / inner_product(p, q);
    if (!is_usable(alpha)) return;
    add_multiple(attempt.correction, alpha, p);
    add_multiple(r, -alpha, q);
    const double square = inner_product(r, r);
    if (!attempt.go_on(std::sqrt(square))) return;
    const Array z = preconditioned();
    const double next = attempt.precondition ? inner_product(r, z) : square;
    assign(p, plus(z, times(p, next / rho)));
    rho = next;
  }
}

void stabilised_biconjugate_gradients(const Attempt& attempt) {
  const Array& r = attempt.residual;
  const Array shadow = copy(r);
  const Array p = copy(r);
  double rho = inner_product(shadow, r);
  while (true) {
    const Array first = attempt.precondition(p);
    const Array v = matmul(attempt.a, first);
    const double alpha = rho / inner_product(shadow, v);
    if (!is_usable(alpha)) return;
    add_multiple(attempt.correction, alpha, first);
    add_multiple(r, -alpha, v);
    const Array second = attempt.precondition(r);
    const Array t = matmul(attempt.a, second);
    // It is 0 / 0 when the first half has solved the system, as for a multiple of the identity.
    const double omega = inner_product(t, r) / inner_product(t, t);
    if (is_usable(omega)) {
      add_multiple(attempt.correction, omega, second);
      add_multiple(r, -omega, t);
    }
    if (!attempt.go_on(std::sqrt(inner_product(r, r)))) return;
    const double next = inner_product(shadow, r);
    const double beta = next / rho * alpha / omega;
    if (!is_usable(beta)) return;
    assign(p, plus(r, times(minus(p, times(v, omega)), beta)));
    rho = next;
  }
}

/// GMRES's small least-squares problem, kept triangular by Givens's rotations.
class Hessenberg {
 public:
  explicit Hessenberg(double residual) : right_{residual} {}

  std::int64_t size() const { return static_cast<std::int64_t>(columns_.size()); }
  double residual() const { return std::abs(right_.back()); }

  /// False, and no change, if the column adds nothing.
  bool append(std::vector<double> column, double below) {
    for (std::size_t i = 0; i < rotations_.size(); ++i) rotate(rotations_[i], &column[i]);
    const double pivot = std::hypot(column.back(), below);
    if (!is_usable(pivot)) return false;
    rotations_.push_back({column.back() / pivot, below / pivot});
    column.back() = pivot;
    columns_.push_back(std::move(column));
    right_.push_back(0);
    rotate(rotations_.back(), &right_[size() - 1]);
    return true;
  }

  std::vector<double> solution() const {
    std::vector<double> y(right_.begin(), right_.end() - 1);
    for (std::int64_t j = size() - 1; j >= 0; --j) {
      y[j] /= columns_[j][j];
      for (std::int64_t i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  struct Rotation {
    double cosine, sine;
  };

  static void rotate(Rotation by, double* pair) {
    const double first = by.cosine * pair[0] + by.sine * pair[1];
    pair[1] = by.cosine * pair[1] - by.sine * pair[0];
    pair[0] = first;
  }

  std::vector<std::vector<double>> columns_;
  std::vector<Rotation> rotations_;
  std::vector<double> right_;
};

// One cycle, preconditioned from the right so that its residual is the system's.
void minimal_residuals(const Attempt& attempt, std::int64_t restart) {
  Array w = attempt.residual;
  const Array basis = empty({restart, w.size()}, w.dtype(), w.device());
  double length = std::sqrt(inner_product(w, w));
  Hessenberg small(length);
  for (std::int64_t j = 0; j < restart; ++j) {
    assign(select(basis, 0, j), divided(w, length));
    w = matmul(attempt.a, attempt.precondition(select(basis, 0, j)));
    // Gram and Schmidt's method keeps orthogonality when it is done twice.
    const Array known = slice(basis, 0, 0, j + 1);
    const Array shares = matmul(known, w);
    w = minus(w, matmul(shares, known));
    const Array corrections = matmul(known, w);
    w = minus(w, matmul(corrections, known));
    length = std::sqrt(inner_product(w, w));
    if (!small.append(fetch(plus(shares, corrections)), length)) break;
    if (!attempt.go_on(small.residual())) break;
  }
  const Array y = send(small.solution(), {small.size()}, w);
  assign(attempt.correction, attempt.precondition(matmul(y, slice(basis, 0, 0, small.size()))));
}

Array checked_vector(const std::string& method, const char* name, const Array& vector,
                     const SparseMatrix& a) {
  require_same_device(method, a.values(), vector);
  if (vector.shape() != Shape{a.extent(0)} && vector.shape() != Shape{a.extent(0), 1}) {
    throw ValueError(text(method, ": ", name, " must be a vector of ", a.extent(0),
                          " to suit the matrix, not ", describe(vector.shape())));
  }
  working_dtype(method, vector);
  if (!is_all_finite(vector)) {
    throw LinAlgError(text(method, ": ", name, " holds values that are not finite. Replace them."));
  }
  return reshape(vector, {a.extent(0)});
}

void require_sensible(const KrylovOptions& options) {
  const std::string& method = options.method;
  if (method != "cg" && method != "bicgstab" && method != "gmres") {
    throw ValueError(
        text("there is no method '", method, "'. Choose 'cg', 'bicgstab' or 'gmres'."));
  }
  if (!(options.relative_tolerance >= 0 && options.absolute_tolerance >= 0)) {
    throw ValueError(text(method, ": tolerances must be at least 0, not ",
                          options.relative_tolerance, " and ", options.absolute_tolerance));
  }
  if (const auto least = std::min(options.restart, options.most_iterations.value_or(1));
      least < 1) {
    throw ValueError(text(method, ": counts of iterations must be at least 1, not ", least));
  }
}

// Without one, dividing by the matrix's scale keeps squares of its products in range.
LinearMap preconditioning_for(const SparseMatrix& a, const KrylovOptions& options) {
  if (options.precondition) {
    return [&](const Array& vector) {
      const Array result = options.precondition(vector);
      if (result.shape() == vector.shape()) return ensure_dtype(result, vector.dtype());
      throw ValueError(text(options.method, ": the preconditioner turned a vector of ",
                            vector.size(), " into ", describe(result.shape())));
    };
  }
  if (options.method == "cg") return {};
  const double largest = largest_magnitude(a.values());
  const double scale = std::ldexp(1, largest > 0 ? std::ilogb(largest) : 0);
  return [scale](const Array& vector) { return divided(vector, scale); };
}

Solution iterate_to_tolerance(const SparseMatrix& given, const Array& right_side,
                              const KrylovOptions& options) {
  const std::string& method = options.method;
  SparseMatrix a = checked_operator(method, given);
  Array b = checked_vector(method, "b", right_side, a);
  const DType dtype = is_floating(b.dtype()) ? promote(a.dtype(), b.dtype()) : a.dtype();
  if (a.dtype() != dtype) a = a.with_values(astype(a.values(), dtype));
  b = ensure_dtype(b, dtype);
  const auto zeros = [&] { return full(b.shape(), 0, dtype, a.device()); };
  const Array guess = options.guess ? checked_vector(method, "x0", *options.guess, a) : zeros();
  const double size = length_of(b);
  if (size == 0) return {zeros(), true, 0, 0, method};

  const double target = std::max(options.relative_tolerance * size, options.absolute_tolerance);
  const std::int64_t most = options.most_iterations.value_or(10 * b.size());
  const LinearMap precondition = preconditioning_for(a, options);
  Progress progress(text("Solving by ", method));
  Array x = astype(guess, dtype);
  Array residual = minus(b, matmul(a, x));
  double left = length_of(residual);
  std::int64_t iterations = 0;
  while (left > target && iterations < most) {
    const double scale = std::ldexp(1, std::ilogb(left));
    Attempt attempt{a, precondition, divided(residual, scale), zeros(), {}};
    const auto iterate = [&] { return plus(x, times(attempt.correction, scale)); };
    attempt.go_on = [&](double estimate) {
      ++iterations;
      check_interrupt();
      progress.reach(std::max(static_cast<double>(iterations) / static_cast<double>(most),
                              std::log(estimate * scale / size) / std::log(target / size)));
      if (options.on_estimate) options.on_estimate(estimate * scale / size);
      if (options.on_iterate && method != "gmres") options.on_iterate(iterate());
      // Below rounding's level, the estimate falls while the true residual does not.
      return estimate > std::max(target / scale, machine_epsilon(dtype)) && iterations < most;
    };
    if (method == "cg") conjugate_gradients(attempt);
    if (method == "bicgstab") stabilised_biconjugate_gradients(attempt);
    if (method == "gmres") minimal_residuals(attempt, std::min({options.restart, b.size(), most}));
    if (options.on_iterate && method == "gmres") options.on_iterate(iterate());

    const Array next = iterate();
    residual = minus(b, matmul(a, next));
    const double now = length_of(residual);
    const bool improved = now < left;
    if (improved || (iterations == most && std::isfinite(now))) {
      x = next;
      left = now;
    }
    if (!improved) break;
  }
  return {x, left <= target, iterations, left / size, method};
}

}  // namespace

Solution solve_iteratively(const SparseMatrix& a, const Array& b, const KrylovOptions& options) {
  require_sensible(options);
  return solve_in_safe_range(a, b, options, iterate_to_tolerance);
}

}  // namespace gpula
