#include "factor/refinement.hpp"

#include <algorithm>
#include <cmath>

#include "factor/condition.hpp"
#include "factor/lu.hpp"
#include "factor/stacks.hpp"
#include "factor/triangular.hpp"
#include "gemm/by_int8.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/linalg.hpp"
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

constexpr int kMostCorrections = 20;

Array scaled_by(const Array& array, const Array& factors) {
  return elementwise("multiply", {array, factors});
}

Array magnitudes_of(const Array& array) { return elementwise("abs", {array}); }

// The powers of two that bring the largest magnitudes along an axis to between 1 and 2.
Array equilibrating(const Array& array, int axis) {
  Array factors = elementwise("divide", {1.0, binary_scale(array, {axis})});
  return working_copy(std::move(factors));
}

// Rows and columns are scaled first, so that their units need not fit a float.
class FloatFactors {
 public:
  explicit FloatFactors(const Array& a)
      : dtype_(a.dtype()),
        rows_(equilibrating(a, 2)),
        columns_(equilibrating(scaled_by(a, rows_), 1)),
        lu_(getrf([&] { return narrowed(scaled_by(scaled_by(a, rows_), columns_)); },
                  a.extent(1))) {}

  bool have_failed() const { return item(lu_.faults).integer() != 0; }

  /// Right-hand sides for A, from those for the scaled matrix.
  Array in_units_of_rows(const Array& sides) const { return elementwise("divide", {sides, rows_}); }

  /// The largest magnitude in each solution, as the scaled matrix sees it.
  std::vector<double> sizes_of(const Array& solutions) const {
    ReduceOptions by_column;
    by_column.axes = Axes{1};
    return fetch(reduce(
        Reduction::max,
        magnitudes_of(elementwise("divide", {solutions, matrix_transpose(columns_)})), by_column));
  }

  Array rough_solution(const Array& sides) const {
    const Array balanced = working_copy(scaled_by(sides, rows_));
    const Array sizes = binary_scale(balanced, {1});
    const Array rough = narrowed(elementwise("divide", {balanced, sizes}));
    const Array x = take_rows(rough, lu_.order, rough);
    solve_lower(lu_.factors, x, kUnitDiagonal);
    solve_upper(lu_.factors, x);
    return scaled_by(scaled_by(astype(x, dtype_), sizes), matrix_transpose(columns_));
  }

 private:
  Array narrowed(const Array& array) const {
    return working_copy(
        astype(array, dtype_ == DType::float64 ? DType::float32 : DType::complex64));
  }

  DType dtype_;
  Array rows_;
  Array columns_;
  LuFactors lu_;
};

Array residuals_of(const Array& a, const Array& x, const Array& b) {
  return working_copy(elementwise("subtract", {b, matmul(a, x)}));
}

// Oettli and Prager's: the least relative change to each element of A and B that makes X exact.
double backward_error(const Array& a, const Array& x, const Array& b, const Array& residuals) {
  const Array bound =
      elementwise("add", {matmul(magnitudes_of(a), magnitudes_of(x)), magnitudes_of(b)});
  const Array floored = elementwise("maximum", {bound, smallest_normal(DType::float64)});
  // The second term is NaN where the bound has overflowed.
  const Array errors =
      elementwise("add", {elementwise("divide", {magnitudes_of(residuals), floored}),
                          elementwise("multiply", {floored, 0.0})});
  return item(reduce(Reduction::max, errors)).real();
}

// A singular matrix may well have a solution for B, but its corrections for random sides never
// shrink.
bool is_well_conditioned(const Array& a, const FloatFactors& factors, double tolerance) {
  const ConditionScreen screen(a);
  const Array probes = screen.probes();
  const Array sides = concatenate({factors.in_units_of_rows(probes), probes}, 2);
  const Array first = working_copy(factors.rough_solution(sides));
  const Array scaled_first = slice(first, 2, 0, ConditionScreen::kProbes);
  const Array corrections = factors.rough_solution(
      residuals_of(a, scaled_first, slice(sides, 2, 0, ConditionScreen::kProbes)));
  const std::vector<double> before = factors.sizes_of(scaled_first);
  const std::vector<double> after = factors.sizes_of(corrections);
  const auto shrinks = [](double size, double correction) { return correction < size / 4; };
  return std::equal(before.begin(), before.end(), after.begin(), shrinks) &&
         (tolerance <= 0 ||
          screen.clears(slice(first, 2, ConditionScreen::kProbes, ConditionScreen::kProbes),
                        tolerance));
}

}  // namespace

bool suits_refinement(const Array& a, const Array& b) {
  const Device& device = a.device();
  const std::int64_t n = a.extent(1);
  if (!device.has_slow_double || !needs_double(a.dtype()) || a.extent(0) != 1) return false;
  if (n < 256 || b.extent(2) > n / 128) return false;
  // All the steps together took this long for each row on an H200. Most of it is the wait of one
  // row of a triangular solve for another, which is much the same on any card.
  constexpr double kSecondsForARow = 5.5e-6;
  // An estimate, since narrow updates stay native.
  constexpr double kGainOfInt8Units = 3;
  constexpr double kLanesToADouble = 64;
  const double rate = 1e6 * device.clock_mhz * device.float_lanes / kLanesToADouble *
                      (serves_updates(a) ? kGainOfInt8Units : 1);
  const double multiply_adds =
      std::pow(static_cast<double>(n), 3) / 3 * (a.dtype() == DType::complex128 ? 4 : 1);
  return multiply_adds / rate > 1.2 * kSecondsForARow * static_cast<double>(n);
}

std::optional<Array> refined_solution(const Array& a, const Array& b, double tolerance) {
  synchronize({a, b});
  const FloatFactors factors(a);
  if (factors.have_failed() || !is_well_conditioned(a, factors, tolerance)) return std::nullopt;
  const double epsilon = machine_epsilon(DType::float64);
  Array x = working_copy(factors.rough_solution(b));
  double before = INFINITY;
  for (int step = 0; step <= kMostCorrections; ++step) {
    const Array residuals = residuals_of(a, x, b);
    const double error = backward_error(a, x, b, residuals);
    if (error <= 2 * epsilon) return x;
    if (!(error < before / 2)) {
      // The rounding of the residuals themselves can stall it there.
      const bool is_noise = error <= std::sqrt(static_cast<double>(a.extent(1))) * epsilon / 2;
      return is_noise ? std::optional(x) : std::nullopt;
    }
    before = error;
    x = working_copy(elementwise("add", {x, factors.rough_solution(residuals)}));
  }
  return std::nullopt;
}

}  // namespace gpula
