// Hager's method with Higham's refinements, as in LAPACK, so that R's answers match.

#include "factor/condition.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <random>
#include <utility>

#include "gpula/elementwise.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

using Number = std::complex<double>;
using Column = std::vector<Number>;

// A NaN can only come of overflow.
double sum_of_magnitudes(const Column& x) {
  double sum = 0;
  for (const Number value : x) sum += std::abs(value);
  return std::isnan(sum) ? INFINITY : sum;
}

Column signs_of(Column x) {
  for (Number& value : x) value = value == 0.0 ? 1 : value / std::abs(value);
  return x;
}

std::size_t place_of_largest(const Column& x) {
  const auto smaller = [](Number a, Number b) { return std::abs(a) < std::abs(b); };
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
    if (place < n && gradient[place].real() == std::abs(gradient[steepest])) break;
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

Array column_sums(const Array& a) {
  ReduceOptions over_rows;
  over_rows.axes = Axes{1};
  return reduce(Reduction::sum, elementwise("abs", {a}), over_rows);
}

// NaN if any is.
double largest_of(const Array& sums) {
  double largest = 0;
  for (const double sum : fetch(sums)) largest = sum > largest || std::isnan(sum) ? sum : largest;
  return largest;
}

}  // namespace

double estimate_reciprocal_condition(const Array& a,
                                     const std::function<Array(const Array&, bool)>& solve) {
  const std::int64_t n = a.extent(1);
  if (n == 0) return 1;
  const double norm = largest_of(column_sums(a));
  const double inverse_norm = estimate_norm(n, [&](const Column& x, bool by_adjoint) {
    const Array sent =
        upload(x.data(), {1, 1, n}, DType::complex128, Order::row_major, a.device(), a.dtype());
    return fetch<Number>(solve(matrix_transpose(sent), by_adjoint), DType::complex128);
  });
  return norm == 0 ? 0 : 1 / inverse_norm / norm;
}

ConditionScreen::ConditionScreen(const Array& a) : a_(a), column_sums_(column_sums(a)) {}

Array ConditionScreen::probes() const {
  std::minstd_rand engine;
  std::vector<double> values(kProbes * a_.extent(1));
  for (double& value : values)
    value = 2.0 * static_cast<double>(engine()) / std::minstd_rand::max() - 1;
  return matrix_transpose(send(values, {1, kProbes, a_.extent(1)}, a_));
}

bool ConditionScreen::clears(const Array& solutions, double tolerance) const {
  constexpr double kMargin = 1000;
  return kMargin * largest_of(column_sums(solutions)) * largest_of(column_sums_) * tolerance < 1;
}

}  // namespace gpula
