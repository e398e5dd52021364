// CG, MINRES, BiCGStab and GMRES. Each only proposes a correction for a residual of norm near 1;
// whether the system is solved is judged from the true residual, never from their recurrences.

#include <algorithm>
#include <cmath>
#include <utility>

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
#include "sparse/blocks.hpp"
#include "sparse/scaling.hpp"

namespace gpula {
namespace {

Number inner_product(const Array& a, const Array& b) {
  const Scalar sum = item(reduce(Reduction::sum, times(conjugate_of(a), b)));
  return {sum.real(), holds_complex(a) ? sum.imaginary() : 0};
}

Array multiple_of(const Array& vector, Number factor) {
  return times(vector, scalar_like(factor, vector));
}

void add_multiple(const Array& target, Number factor, const Array& vector) {
  assign(target, plus(target, multiple_of(vector, factor)));
}

bool is_usable(Number step) { return std::isfinite(std::abs(step)) && step != 0.0; }

struct Attempt {
  const LinearMap& a;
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
  Number rho = inner_product(r, p);
  while (true) {
    const Array q = attempt.a(p);
    const Number alpha = rho / inner_product(p, q);
    if (!is_usable(alpha)) return;
    add_multiple(attempt.correction, alpha, p);
    add_multiple(r, -alpha, q);
    const double square = inner_product(r, r).real();
    if (!attempt.go_on(std::sqrt(square))) return;
    const Array z = preconditioned();
    const Number next = attempt.precondition ? inner_product(r, z) : square;
    assign(p, plus(z, multiple_of(p, next / rho)));
    rho = next;
  }
}

// Paige and Saunders (1975). A preconditioner must be positive definite.
void symmetric_minimal_residuals(const Attempt& attempt) {
  Array r = attempt.residual;
  Array z = attempt.precondition(r);
  double beta = std::sqrt(inner_product(r, z).real());
  const double length = std::sqrt(inner_product(r, r).real());
  const double first_beta = beta;
  Array earlier_r = full(r.shape(), 0, r.dtype(), r.device());
  Array w = earlier_r;
  Array earlier_w = earlier_r;
  double earlier_beta = 1, cosine = -1, sine = 0, above = 0, two_above = 0, left = beta, norm = 0;
  while (is_usable(beta)) {
    const Array v = divided(z, beta);
    const Array image = minus(attempt.a(v), times(earlier_r, beta / earlier_beta));
    const double alpha = inner_product(v, image).real();
    earlier_r = std::exchange(r, minus(image, times(r, alpha / beta)));
    readable(r);
    z = attempt.precondition(r);
    earlier_beta = std::exchange(beta, std::sqrt(inner_product(r, z).real()));

    const double diagonal = sine * above - cosine * alpha;
    const double delta = cosine * above + sine * alpha;
    const double epsilon = std::exchange(two_above, sine * beta);
    above = -cosine * beta;
    const double pivot = std::hypot(diagonal, beta);
    norm = std::max(norm, std::hypot(alpha, beta));
    // The residual then lies in the null space.
    if (!(std::hypot(diagonal, above) > 16 * machine_epsilon(r.dtype()) * norm)) return;
    cosine = diagonal / pivot;
    sine = beta / pivot;
    earlier_w = std::exchange(
        w, divided(minus(v, plus(times(earlier_w, epsilon), times(w, delta))), pivot));
    readable(w);
    add_multiple(attempt.correction, cosine * left, w);
    left *= sine;
    if (!attempt.go_on(left / first_beta * length)) return;
  }
}

void stabilised_biconjugate_gradients(const Attempt& attempt) {
  const Array& r = attempt.residual;
  const Array shadow = copy(r);
  const Array p = copy(r);
  Number rho = inner_product(shadow, r);
  while (true) {
    const Array first = attempt.precondition(p);
    const Array v = attempt.a(first);
    const Number alpha = rho / inner_product(shadow, v);
    if (!is_usable(alpha)) return;
    add_multiple(attempt.correction, alpha, first);
    add_multiple(r, -alpha, v);
    const Array second = attempt.precondition(r);
    const Array t = attempt.a(second);
    // It is 0 / 0 when the first half has solved the system, as for a multiple of the identity.
    const Number omega = inner_product(t, r) / inner_product(t, t);
    if (is_usable(omega)) {
      add_multiple(attempt.correction, omega, second);
      add_multiple(r, -omega, t);
    }
    if (!attempt.go_on(std::sqrt(inner_product(r, r).real()))) return;
    const Number next = inner_product(shadow, r);
    const Number beta = next / rho * alpha / omega;
    if (!is_usable(beta)) return;
    assign(p, plus(r, multiple_of(minus(p, multiple_of(v, omega)), beta)));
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
  bool append(std::vector<Number> column, double below) {
    for (std::size_t i = 0; i < rotations_.size(); ++i) rotate(rotations_[i], &column[i]);
    const double pivot = std::hypot(std::abs(column.back()), below);
    if (!is_usable(pivot)) return false;
    rotations_.push_back({column.back() / pivot, below / pivot});
    column.back() = pivot;
    columns_.push_back(std::move(column));
    right_.emplace_back(0);
    rotate(rotations_.back(), &right_[size() - 1]);
    return true;
  }

  std::vector<Number> solution() const {
    std::vector<Number> y(right_.begin(), right_.end() - 1);
    for (std::int64_t j = size() - 1; j >= 0; --j) {
      y[j] /= columns_[j][j];
      for (std::int64_t i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  struct Rotation {
    Number cosine;
    double sine;
  };

  static void rotate(Rotation by, Number* pair) {
    const Number first = std::conj(by.cosine) * pair[0] + by.sine * pair[1];
    pair[1] = by.cosine * pair[1] - by.sine * pair[0];
    pair[0] = first;
  }

  std::vector<std::vector<Number>> columns_;
  std::vector<Rotation> rotations_;
  std::vector<Number> right_;
};

// One cycle, preconditioned from the right so that its residual is the system's.
void minimal_residuals(const Attempt& attempt, std::int64_t restart) {
  Array w = attempt.residual;
  const Array basis = empty({restart, w.size()}, w.dtype(), w.device());
  double length = std::sqrt(inner_product(w, w).real());
  Hessenberg small(length);
  for (std::int64_t j = 0; j < restart; ++j) {
    assign(select(basis, 0, j), divided(w, length));
    w = attempt.a(attempt.precondition(select(basis, 0, j)));
    // Gram and Schmidt's method keeps orthogonality when it is done twice.
    const Array known = slice(basis, 0, 0, j + 1);
    const Array shares = conjugate_of(matmul(known, conjugate_of(w)));
    w = minus(w, matmul(shares, known));
    const Array corrections = conjugate_of(matmul(known, conjugate_of(w)));
    w = minus(w, matmul(corrections, known));
    length = std::sqrt(inner_product(w, w).real());
    if (!small.append(fetch_numbers(plus(shares, corrections)), length)) break;
    if (!attempt.go_on(small.residual())) break;
  }
  const Array y = send_numbers(small.solution(), {small.size()}, w);
  assign(attempt.correction, attempt.precondition(matmul(y, slice(basis, 0, 0, small.size()))));
}

// Without one, dividing by the matrix's scale keeps squares of its products in range.
LinearMap preconditioning_for(const LinearOperator& a, const KrylovOptions& options) {
  if (options.precondition) {
    return [&](const Array& vector) {
      const Array result = options.precondition(vector);
      if (result.shape() == vector.shape()) return ensure_dtype(result, vector.dtype());
      throw ValueError(text(options.method, ": the preconditioner turned a vector of ",
                            vector.size(), " into ", describe(result.shape())));
    };
  }
  if (options.method == "cg") return {};
  const double largest = a.matrix ? largest_magnitude(a.matrix->values()) : 0;
  const double scale = std::ldexp(1, largest > 0 ? std::ilogb(largest) : 0);
  return [scale](const Array& vector) { return divided(vector, scale); };
}

Solution iterate_to_tolerance(const LinearOperator& given, const Array& right_side,
                              const KrylovOptions& options) {
  const std::string& method = options.method;
  require_square_shape(method, given.shape);
  const LinearOperator a = prepared(method, given, right_side.dtype());
  const DType dtype = a.dtype;
  const auto checked = [&](const char* name, const Array& vector) {
    return ensure_dtype(checked_vector(method, name, vector, a.shape[0], *a.device), dtype);
  };
  const Array b = checked("b", right_side);
  const auto zeros = [&] { return full(b.shape(), 0, dtype, *a.device); };
  const Array guess = options.guess ? checked("x0", *options.guess) : zeros();
  const double size = length_of(b);
  if (size == 0) return {zeros(), true, 0, 0, method};

  const double target = std::max(options.relative_tolerance * size, options.absolute_tolerance);
  const std::int64_t most = options.most_iterations.value_or(10 * b.size());
  const LinearMap precondition = preconditioning_for(a, options);
  Progress progress(text("Solving by ", method));
  Array x = astype(guess, dtype);
  Array residual = options.guess ? minus(b, a.apply(x)) : b;
  double left = length_of(residual);
  std::int64_t iterations = 0;
  while (left > target && iterations < most) {
    const double scale = std::ldexp(1, std::ilogb(left));
    Attempt attempt{a.apply, precondition, divided(residual, scale), zeros(), {}};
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
    if (method == "minres") symmetric_minimal_residuals(attempt);
    if (method == "bicgstab") stabilised_biconjugate_gradients(attempt);
    if (method == "gmres") minimal_residuals(attempt, std::min({options.restart, b.size(), most}));
    if (options.on_iterate && method == "gmres") options.on_iterate(iterate());

    const Array next = iterate();
    residual = minus(b, a.apply(next));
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

void require_sensible(const KrylovOptions& options) {
  const std::string& method = options.method;
  if (method != "cg" && method != "minres" && method != "bicgstab" && method != "gmres") {
    throw ValueError(
        text("there is no method '", method, "'. Choose 'cg', 'minres', 'bicgstab' or 'gmres'."));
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

Solution solve_iteratively(const LinearOperator& a, const Array& b, const KrylovOptions& options) {
  require_sensible(options);
  if (options.method == "minres") require_hermitian("minres", prepared("minres", a));
  return solve_in_safe_range(a, b, options, iterate_to_tolerance);
}

}  // namespace gpula
