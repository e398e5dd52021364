// Iterative refinement by the componentwise backward error (Oettli and Prager, 1964; Arioli, Demmel
// and Duff, 1989).

#include "sparse/refinement.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/hooks.hpp"
#include "gpula/creation.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

// The reciprocals of sizes, within the type's range. An empty row keeps its scale.
Array scales_for(const Array& sizes) {
  const double least = smallest_normal(sizes.dtype());
  const Array clamped = elementwise("minimum", {elementwise("maximum", {sizes, least}), 1 / least});
  return elementwise("where", {elementwise("greater", {sizes, 0}), divided(1.0, clamped), 1});
}

// Column scales that bring the entries' logarithms near zero, in the sense of least squares (Curtis
// and Reid, 1972).
Array geometric_scales(const SparseMatrix& given) {
  const SparseMatrix sizes = filtered(given, given.values());
  const SparseMatrix logarithms = sizes.with_values(elementwise("log2", {sizes.values()}));
  const SparseMatrix ones =
      sizes.with_values(full({sizes.entries()}, 1, sizes.dtype(), sizes.device()));
  const std::int64_t n = sizes.extent(0);
  const auto counts = [&](int axis) {
    return from_diagonals(sizes.shape(), {elementwise("maximum", {sum(ones, axis), 1})}, {0});
  };
  const SparseMatrix normal = concatenate(
      {concatenate({counts(1), ones}, 1), concatenate({ones.transposed(), counts(0)}, 1)}, 0);
  KrylovOptions options;
  options.relative_tolerance = 1e-5;
  options.most_iterations = 300;
  options.precondition = preconditioner(normal, "jacobi");
  const Array sums = concatenate({sum(logarithms, 1), sum(logarithms, 0)}, 0);
  return scales_for(
      elementwise("exp2", {slice(solve_iteratively(normal, sums, options).x, 0, n, n)}));
}

struct Scales {
  Array rows;
  Array columns;

  /// Sinkhorn and Knopp's iteration, from the scales of the columns.
  static Scales from(const SparseMatrix& sizes, const Array& start) {
    Scales scales{start, start};
    for (int sweep = 0; sweep < 4; ++sweep) {
      scales.rows = scales_for(matmul(sizes, scales.columns));
      scales.columns = scales_for(matmul(sizes.transposed(), scales.rows));
    }
    return scales;
  }

  /// What that iteration maximises, in bits for each row.
  double merit() const {
    const Array bits = plus(elementwise("log2", {rows}), elementwise("log2", {columns}));
    return item(reduce(Reduction::mean, bits)).real();
  }
};

// The iteration is slow to undo scales that its start has moved to the wrong side.
Scales best_scales(const SparseMatrix& sizes, const Array& ones) {
  Scales best = Scales::from(sizes, ones);
  if (!spans_many_magnitudes(sizes)) return best;
  const Scales by_columns = Scales::from(sizes, scales_for(matmul(sizes.transposed(), ones)));
  if (by_columns.merit() > best.merit()) best = by_columns;
  const Array scaled = times(times(sizes.values(), take(best.rows, rows_of_entries(sizes))),
                             take(best.columns, sizes.columns()));
  if (typical_magnitude(scaled) * static_cast<double>(sizes.entries()) >
      static_cast<double>(ones.size()) / 8)
    return best;
  const Scales by_both = Scales::from(sizes, geometric_scales(sizes));
  return by_both.merit() > best.merit() + 1 ? by_both : best;
}

Array column_peaks(const Array& block) { return reduce_columns(Reduction::max, absolute(block)); }

}  // namespace

bool spans_many_magnitudes(const SparseMatrix& a) {
  const Array sizes = absolute(a.values());
  const double floor = std::ldexp(largest_magnitude(sizes), -20);
  return holds_any(elementwise("logical_and", {sizes, elementwise("less", {sizes, floor})}));
}

Balanced Balanced::adjoint() const {
  const SparseMatrix turned = adjoint_of(matrix);
  return {turned, magnitudes_of(turned), column_scales, row_scales};
}

Balanced balanced(const SparseMatrix& a, Balancing how) {
  const SparseMatrix sizes = magnitudes_of(a);
  Array columns = full({a.extent(0)}, 1, sizes.dtype(), a.device());
  Array rows = columns;
  if (how == Balancing::none) return {a, sizes, expand_axis(rows, 1), expand_axis(columns, 1)};
  if (how == Balancing::by_diagonal) {
    rows = columns = scales_for(elementwise("sqrt", {diagonal(sizes)}));
  } else {
    const Scales found = how == Balancing::by_sums ? best_scales(sizes, rows)
                                                   : Scales::from(sizes, geometric_scales(sizes));
    rows = found.rows;
    columns = found.columns;
  }
  rows = power_of_two_below(rows);
  columns = power_of_two_below(columns);
  const SparseMatrix scaled = a.with_values(
      times(times(a.values(), take(rows, rows_of_entries(a))), take(columns, a.columns())));
  return {scaled, magnitudes_of(scaled), expand_axis(rows, 1), expand_axis(columns, 1)};
}

Refined refined_solution(const Balanced& system, const Array& b, const Corrector& correct,
                         double tolerance, const std::optional<Array>& guess) {
  constexpr int kMostPasses = 16;
  const double epsilon = machine_epsilon(b.dtype());
  const double least = smallest_normal(b.dtype());
  const Array& column_scales = system.column_scales;
  // Each column is brought near 1 before and after the rows' scales, so that nothing overflows.
  const Array first_sizes = binary_scale(b, {0});
  const Array unit_b = divided(b, first_sizes);
  const Array second_sizes = binary_scale(times(unit_b, system.row_scales), {0});
  const Array side = divided(times(unit_b, system.row_scales), second_sizes);
  readable(side);
  const Array row_sums = expand_axis(sum(system.magnitudes, 1), 1);
  const Array given_row_sums = matmul(system.magnitudes, divided(1.0, column_scales));
  const auto rows = static_cast<double>(b.extent(0));
  const Array norm_share = times(divided(system.row_scales, second_sizes),
                                 times(column_lengths(unit_b), tolerance / std::sqrt(rows)));

  // A row whose terms all vanish can only be judged against the other unknowns. One with a
  // right-hand side is, too, once that is beyond any use.
  const double share = std::max(epsilon, tolerance);
  const Array reach_shares = elementwise(
      "where",
      {elementwise("equal", {side, 0}), Scalar(share).to(row_sums.dtype()), share * share * share});

  Array y = full(b.shape(), 0, b.dtype(), b.device());
  Array residual = side;
  Array terms = absolute(side);
  Array reach = times(terms, 0);
  const auto move_to = [&](const Array& next) {
    y = next;
    residual = minus(side, matmul(system.matrix, y));
    terms = plus(matmul(system.magnitudes, absolute(y)), absolute(side));
    reach = elementwise("fmin", {times(row_sums, column_peaks(y)),
                                 times(given_row_sums, column_peaks(times(y, column_scales)))});
  };
  if (guess) {
    const Array start = divided(divided(divided(*guess, first_sizes), second_sizes), column_scales);
    // One that is further off than zero would only add its rounding errors.
    if (largest_magnitude(minus(side, matmul(system.matrix, start))) < 1) move_to(start);
  }
  double excess = INFINITY;
  double missed = INFINITY;
  for (int pass = 0;; ++pass) {
    const Array own = plus(plus(terms, times(reach, reach_shares)), least / epsilon);
    const Array limits = elementwise(
        "maximum",
        {times(own, 16 * epsilon), elementwise("fmin", {times(own, tolerance), norm_share})});
    const Array ratios = divided(absolute(residual), limits);
    // The rows that are done would drown the others in their rounding errors.
    const Array wanted =
        elementwise("where", {elementwise("greater", {ratios, 0.25}), residual, 0});
    const double earlier_excess = std::exchange(excess, largest_magnitude(ratios));
    if (!(excess > 1) || pass == kMostPasses) break;
    const double earlier_missed = std::exchange(missed, largest_magnitude(wanted));
    if (!(excess < earlier_excess / 2 || missed < earlier_missed / 2)) break;

    check_interrupt();
    const std::optional<Array> correction = correct(wanted, 0.25 / excess);
    if (!correction) break;
    move_to(plus(y, *correction));
  }
  const double unexplained = largest_magnitude(plus(absolute(residual), times(terms, epsilon)));
  // A long row's sum may err by more than the limit that is aimed for.
  const bool is_exact =
      excess <= (tolerance > 256 * epsilon ? 1 : 16) ||
      largest_magnitude(divided(absolute(residual), plus(terms, least))) <= 256 * epsilon;
  const bool is_stable =
      is_exact || largest_magnitude(divided(absolute(residual), plus(plus(terms, reach), least))) <=
                      256 * epsilon;

  // As exponents, the scales cannot overflow where the solution does not.
  const auto exponents = [](const Array& powers) {
    return elementwise("round", {elementwise("log2", {powers})});
  };
  const Array total =
      plus(exponents(column_scales), plus(exponents(first_sizes), exponents(second_sizes)));
  const Array x = empty(y.shape(), y.dtype(), y.device());
  const auto part_of = [](const Array& z, int part) {
    return holds_complex(z) ? complex_part(z, part) : z;
  };
  for (int part = 0; part < (holds_complex(y) ? 2 : 1); ++part) {
    assign(part_of(x, part), elementwise("ldexp", {part_of(y, part), total}));
  }
  return {x, is_exact, is_stable, unexplained};
}

}  // namespace gpula
