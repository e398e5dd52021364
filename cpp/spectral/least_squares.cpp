// Least squares by singular values, as NumPy's `lstsq` and LAPACK's gelsd.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/build_ahead.hpp"
#include "factor/host_lapack.hpp"
#include "factor/qr.hpp"
#include "factor/stacks.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/indexing.hpp"
#include "gpula/linalg.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

// Up to their signs.
Array magnitudes(const Array& array) {
  return kind_of(array.dtype()) == Kind::complex ? elementwise("abs", {array}) : array;
}

LeastSquares least_squares_in_range(System system, double cutoff) {
  const char* complaint = "lstsq: SVD did not converge in Linear Least Squares";
  const std::int64_t n = system.a.extent(2);
  const std::int64_t columns = system.b.extent(2);
  if (system.a.extent(1) > 32 * n && columns <= n && is_all_finite(system.b)) {
    // The R of [A B] poses the same problem in few rows, and needs no reflectors kept.
    const Array r = factor_r(complaint, concatenate({system.a, system.b}, 2));
    system.a = slice(r, 2, 0, n);
    system.b = slice(r, 2, n, columns);
  }
  const std::int64_t m = system.a.extent(1);
  const std::int64_t k = std::min(m, n);
  const Qr found = factor_qr(complaint, system.a);
  const Array rotated = apply_q(found.reflectors, system.b, true);
  const Array top = block(rotated, 0, k, 0, columns);

  const Array values = select(singular_values(found.r), 0, 0);
  const std::vector<double> sizes = fetch(values);
  const std::int64_t rank = std::count_if(
      sizes.begin(), sizes.end(), [&](double size) { return size > cutoff * sizes.front(); });
  Array residuals =
      select(sum_of_squares(magnitudes(block(rotated, k, m - k, 0, columns)), 1), 0, 0);
  if (rank < n || m <= n) residuals = slice(residuals, 0, 0, 0);
  if (rank == n) {
    return {system.result(solve_triangular(found.r, top, Triangle::upper)), residuals, rank,
            values};
  }
  const Svd parts = svd(found.r);
  const Array shares =
      elementwise("divide", {matmul(conjugate_transpose(slice(parts.u, 2, 0, rank)), top),
                             expand_axis(slice(values, 0, 0, rank), 1)});
  return {system.result(matmul(slice(parts.v, 2, 0, rank), shares)), residuals, rank, values};
}

}  // namespace

LeastSquares least_squares(const Array& a, const Array& b, double cutoff) {
  const BuildAhead ahead("lstsq", {&a, &b},
                         [&](auto& like) { least_squares(like[0], like[1], cutoff); });
  require_one_matrix("lstsq", a);
  if (b.rank() != 1) require_one_matrix("lstsq", b);
  System system = System::of("lstsq", a, b);
  if (auto fit = host_lapack::least_squares(system, cutoff)) return *fit;
  const double a_scale = safe_scale(magnitudes(system.a));
  const double b_scale = safe_scale(magnitudes(system.b));
  system.a = divided_by_scale(system.a, a_scale);
  system.b = divided_by_scale(system.b, b_scale);
  const LeastSquares fit = least_squares_in_range(system, cutoff);
  return {divided_by_scale(fit.solution, a_scale / b_scale),
          divided_by_scale(divided_by_scale(fit.squared_residuals, 1 / b_scale), 1 / b_scale),
          fit.rank, divided_by_scale(fit.singular_values, 1 / a_scale)};
}

}  // namespace gpula
