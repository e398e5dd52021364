// Hager's method with Higham's refinements, as in LAPACK, so that R's answers match.

#include "factor/condition.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gpula/elementwise.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

using Column = std::vector<double>;

// A NaN can only come of overflow.
double sum_of_magnitudes(const Column& x) {
  double sum = 0;
  for (const double value : x) sum += std::abs(value);
  return std::isnan(sum) ? INFINITY : sum;
}

Column signs_of(Column x) {
  for (double& value : x) value = value >= 0 ? 1 : -1;
  return x;
}

std::size_t place_of_largest(const Column& x) {
  const auto smaller = [](double a, double b) { return std::abs(a) < std::abs(b); };
  return std::max_element(x.begin(), x.end(), smaller) - x.begin();
}

double estimate_norm(std::size_t n, const std::function<Column(const Column&, bool)>& times) {
  const auto count = static_cast<double>(n);
  Column x = times(Column(n, 1 / count), false);
  double estimate = sum_of_magnitudes(x);
  if (n == 1 || std::isinf(estimate)) return estimate;

  std::size_t place = n;
  for (int round = 0; round < 4; ++round) {
    const Column signs = signs_of(x);
    const Column gradient = times(signs, true);
    const std::size_t steepest = place_of_largest(gradient);
    if (place < n && gradient[place] == std::abs(gradient[steepest])) break;
    place = steepest;
    Column axis(n, 0);
    axis[place] = 1;
    x = times(axis, false);
    const double previous = std::exchange(estimate, sum_of_magnitudes(x));
    if (signs_of(x) == signs || estimate <= previous) break;
  }
  for (std::size_t i = 0; i < n; ++i) {
    x[i] = (i % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(i) / (count - 1));
  }
  return std::max(estimate, 2 * sum_of_magnitudes(times(x, false)) / (3 * count));
}

}  // namespace

double estimate_reciprocal_condition(const Array& a,
                                     const std::function<Array(const Array&, bool)>& solve) {
  const std::int64_t n = a.extent(1);
  if (n == 0) return 1;
  ReduceOptions over_rows;
  over_rows.axes = Axes{1};
  const double norm =
      item(reduce(Reduction::max, reduce(Reduction::sum, elementwise("abs", {a}), over_rows)))
          .real();
  const double inverse_norm = estimate_norm(n, [&](const Column& x, bool transposed) {
    return fetch(solve(matrix_transpose(send(x, {1, 1, n}, a)), transposed));
  });
  return norm == 0 ? 0 : 1 / inverse_norm / norm;
}

}  // namespace gpula
