#include "sparse/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "ops/numerics.hpp"
#include "sparse/entries.hpp"

namespace gpula {

SparseMatrix divided_by_scale(const SparseMatrix& a, double scale) {
  return scale == 1 ? a : a.with_values(divided_by_scale(a.values(), scale));
}

Solution solve_in_safe_range(const SparseMatrix& a, const Array& b, KrylovOptions options,
                             const SparseSolver& solver) {
  const double a_scale = safe_scale(a.values());
  const double b_scale = safe_scale(b);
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
  const SparseMatrix matrix = divided_by_scale(a, a_scale);
  const Array side = divided_by_scale(b, b_scale);
  Solution found = solver(matrix, side, options);

  const auto length = [](const Array& vector) { return item(euclidean_norm(vector, 0)).real(); };
  const Array vector = reshape(side, {-1});
  const double size = length(vector);
  found.x = restored(found.x);
  if (size == 0) return found;
  const double allowed =
      std::max({options.relative_tolerance, options.absolute_tolerance / size, found.residual});
  found.residual = length(minus(vector, matmul(matrix, divided_by_scale(found.x, x_scale)))) / size;
  found.converged = found.converged && found.residual <= allowed;
  return found;
}

}  // namespace gpula
