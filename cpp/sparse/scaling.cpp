#include "sparse/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "ops/numerics.hpp"
#include "sparse/blocks.hpp"

namespace gpula {

double safe_scale_of(const Array& values) {
  return safe_scale(holds_complex(values) ? absolute(values) : values);
}

double safe_scale_of(const LinearOperator& a) {
  return a.matrix ? safe_scale_of(a.matrix->values()) : 1;
}

LinearOperator divided_by_scale(const LinearOperator& a, double scale) {
  if (scale == 1) return a;
  if (a.matrix) return a.matrix->with_values(divided_by_scale(a.matrix->values(), scale));
  LinearOperator scaled = a;
  for (LinearMap* map : {&scaled.apply, &scaled.adjoint}) {
    *map = [scale, given = *map](const Array& x) { return divided_by_scale(given(x), scale); };
  }
  return scaled;
}

Solution solve_in_safe_range(const LinearOperator& a, const Array& b, KrylovOptions options,
                             const SparseSolver& solver) {
  const double a_scale = safe_scale_of(a);
  const double b_scale = safe_scale_of(b);
  if (a_scale == 1 && b_scale == 1) return solver(a, b, std::move(options));

  const double x_scale = b_scale / a_scale;
  const auto restored = [=](const Array& x) { return divided_by_scale(x, 1 / x_scale); };
  options.absolute_tolerance /= b_scale;
  if (options.guess) {
    const Array guess = divided_by_scale(*options.guess, x_scale);
    // One that overflows is further from the solution than zero is.
    const bool overflows = is_all_finite(*options.guess) && !is_all_finite(guess);
    options.guess = overflows ? std::nullopt : std::optional(guess);
  }
  if (options.precondition) {
    options.precondition = [=, given = options.precondition](const Array& vector) {
      return given(divided_by_scale(vector, 1 / a_scale));
    };
  }
  if (options.on_iterate) {
    options.on_iterate = [=, given = options.on_iterate](const Array& x) { given(restored(x)); };
  }
  const LinearOperator matrix = divided_by_scale(a, a_scale);
  const Array side = divided_by_scale(b, b_scale);
  Solution found = solver(matrix, side, options);

  const Array vector = reshape(side, {-1});
  const double size = length_of(vector);
  found.x = restored(found.x);
  if (size == 0) return found;
  const double allowed =
      std::max({options.relative_tolerance, options.absolute_tolerance / size, found.residual});
  found.residual =
      length_of(minus(vector, matrix.apply(divided_by_scale(found.x, x_scale)))) / size;
  found.converged = found.converged && found.residual <= allowed;
  return found;
}

}  // namespace gpula
