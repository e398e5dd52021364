// LSQR (Paige and Saunders, 1982).

#include <algorithm>
#include <cmath>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/progress.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/numerics.hpp"
#include "sparse/blocks.hpp"

namespace gpula {
namespace {

/// Golub and Kahan's bidiagonalisation, a step at a time.
struct Bidiagonalisation {
  const LinearOperator& a;
  Array u;
  Array v;
  double beta = 0;
  double alpha = 0;

  Bidiagonalisation(const LinearOperator& a, const Array& start) : a(a), u(start), v(start) {
    beta = normalise(u);
    v = a.adjoint(u);
    alpha = normalise(v);
  }

  void step() {
    u = minus(a.apply(v), times(u, alpha));
    beta = normalise(u);
    v = minus(a.adjoint(u), times(v, beta));
    alpha = normalise(v);
  }

  static double normalise(Array& vector) {
    const double length = length_of(vector);
    if (!std::isfinite(length)) refuse_non_finite("lsqr");
    if (length > 0) vector = divided(vector, length);
    readable(vector);
    return length;
  }
};

int reason_to_stop(const LsqrSolution& found, double side, const LsqrOptions& options) {
  const double epsilon = machine_epsilon(found.x.dtype());
  const double reach = found.matrix_norm * found.distance;
  const double slope = found.gradient / found.matrix_norm;
  if (found.damped_residual <= options.side_tolerance * side + options.matrix_tolerance * reach) {
    return 1;
  }
  if (slope <= options.matrix_tolerance) return 2;
  if (options.most_condition > 0 && found.condition >= options.most_condition) return 3;
  if (found.damped_residual <= epsilon / 2 * (side + reach)) return 4;
  if (slope <= epsilon / 2) return 5;
  return found.condition >= 2 / epsilon ? 6 : 0;
}

}  // namespace

LsqrSolution solve_least_squares(const LinearOperator& given, const Array& right_side,
                                 const LsqrOptions& options) {
  const double damping = options.damping;
  const std::int64_t most = options.most_iterations.value_or(2 * given.shape[1] + 1);
  if (!(damping >= 0 && std::isfinite(damping) && options.matrix_tolerance >= 0 &&
        options.side_tolerance >= 0 && most >= 1)) {
    throw ValueError(
        text("lsqr: the damping and tolerances must be at least 0, and the iterations ",
             "at least 1, not ", damping, ", ", options.matrix_tolerance, ", ",
             options.side_tolerance, " and ", most));
  }
  const LinearOperator a = prepared("lsqr", given, right_side.dtype());
  const auto checked = [&](const char* name, const Array& vector, int axis) {
    return ensure_dtype(checked_vector("lsqr", name, vector, a.shape[axis], *a.device), a.dtype);
  };
  const Array b = checked("b", right_side, 0);
  const Array step = full({a.shape[1]}, 0, a.dtype, *a.device);
  const Array guess = options.guess ? checked("x0", *options.guess, 1) : copy(step);
  const double side = length_of(b);
  Bidiagonalisation walk(a, options.guess ? minus(b, a.apply(guess)) : b);
  LsqrSolution found{step, 0, 0, 0, 0, 0, 0, 0, 0, absolute(copy(step))};
  const Array w = copy(walk.v);
  double diagonal = walk.alpha, left = walk.beta, damped_part = 0, inverse_norm = 0;

  Progress progress("Solving by lsqr");
  while (found.reason == 0 && (found.iterations > 0 || (walk.alpha > 0 && walk.beta > 0))) {
    check_interrupt();
    const double earlier_alpha = walk.alpha;
    walk.step();
    found.matrix_norm =
        std::hypot(found.matrix_norm, std::hypot(earlier_alpha, walk.beta, damping));
    if (damping > 0) {
      const double damped = std::hypot(diagonal, damping);
      damped_part = std::hypot(damped_part, damping / damped * left);
      left *= diagonal / damped;
      diagonal = damped;
    }
    const double pivot = std::hypot(diagonal, walk.beta);
    const double cosine = diagonal / pivot;
    const double sine = walk.beta / pivot;
    assign(step, plus(step, times(w, cosine * left / pivot)));
    inverse_norm = std::hypot(inverse_norm, length_of(w) / pivot);
    if (options.wants_variances) {
      assign(found.variances,
             plus(found.variances, elementwise("square", {divided(absolute(w), pivot)})));
    }
    assign(w, minus(walk.v, times(w, sine * walk.alpha / pivot)));
    diagonal = -cosine * walk.alpha;
    left *= sine;

    found.damped_residual = std::hypot(left, damped_part);
    // Relative to the residual, since the product of the two scales may be out of range.
    found.gradient = std::abs(diagonal) * (std::abs(left) / found.damped_residual);
    found.condition = found.matrix_norm * inverse_norm;
    found.distance = length_of(step);
    found.reason = reason_to_stop(found, side, options);
    if (++found.iterations == most && found.reason == 0) found.reason = 7;
    progress.reach(static_cast<double>(found.iterations) / static_cast<double>(most));
  }
  found.x = plus(guess, step);
  const Array residual = minus(b, a.apply(found.x));
  found.residual = length_of(residual);
  found.damped_residual = std::hypot(found.residual, damping * found.distance);
  found.gradient = length_of(minus(a.adjoint(residual), times(step, damping * damping)));
  return found;
}

}  // namespace gpula
