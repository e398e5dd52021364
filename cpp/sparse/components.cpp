// Principal components of a sparse matrix. Centring and scaling happen inside each product.

#include <cmath>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/linalg.hpp"
#include "ops/numerics.hpp"
#include "sparse/eigen_search.hpp"

namespace gpula {
namespace {

// The sum over each row's entries of a function of the value and the row's number.
Array row_totals(const SparseMatrix& a,
                 const std::function<Array(const Array&, const Array&)>& term) {
  Array totals = full({a.extent(0)}, 0, a.dtype(), a.device());
  for_each_portion(a, [&](const SparseMatrix& portion) {
    const Array terms = term(portion.values(), rows_of_entries(portion));
    assign(totals, plus(totals, sum(portion.with_values(terms), 1)));
  });
  return totals;
}

// A second pass makes a constant row's mean exact, so that its deviation is zero.
Array row_means(const SparseMatrix& a) {
  const auto width = static_cast<double>(a.extent(1));
  const Array rough = matmul(a, full({a.extent(1)}, 1 / width, a.dtype(), a.device()));
  const Array stored = row_totals(a, [&](const Array& values, const Array& rows) {
    return divided(minus(values, take(rough, rows)), width);
  });
  return plus(times(rough, divided(astype(row_lengths(a), a.dtype()), width)), stored);
}

// The root of each row's mean square about its centre, in units that keep the squares in range.
Array row_deviations(const SparseMatrix& a, const Array& centres) {
  const auto width = static_cast<double>(a.extent(1));
  const Array units = power_of_two_below(row_totals(
      a, [&](const Array& values, const Array&) { return divided(absolute(values), width); }));
  const auto square = [](const Array& x) { return elementwise("square", {x}); };
  const Array stored = row_totals(a, [&](const Array& values, const Array& rows) {
    return square(divided(minus(values, take(centres, rows)), take(units, rows)));
  });
  const Array zeros = astype(minus(a.extent(1), row_lengths(a)), a.dtype());
  const Array squares = plus(stored, times(zeros, square(divided(centres, units))));
  return times(elementwise("sqrt", {divided(squares, width - 1)}), units);
}

}  // namespace

PrincipalComponents principal_components(const SparseMatrix& given, std::int64_t count, bool centre,
                                         bool scale, const SpectrumOptions& options,
                                         Dialect dialect) {
  const char* name = in_host_language("prcomp", "pca");
  working_dtype(name, given.values());
  const SparseMatrix a = finite_floating(name, given);
  if (a.extent(0) < 2) {
    throw ValueError(text(name, ": a matrix of ", describe(a.shape()), " has fewer than 2 rows"));
  }
  const auto rows = static_cast<double>(a.extent(0));
  const SparseMatrix turned = a.transposed();
  const Array means = row_means(turned);
  const Array centres = times(means, centre ? 1.0 : 0.0);
  const Array spreads = row_deviations(turned, centres);
  Array scales = full(means.shape(), 1, a.dtype(), a.device());
  if (scale) {
    const Array deviations =
        centre || dialect == Dialect::r ? spreads : row_deviations(turned, means);
    const Array is_constant = elementwise(
        "less_equal", {deviations, times(absolute(means), 64 * machine_epsilon(a.dtype()))});
    if (dialect == Dialect::r && holds_any(is_constant)) {
      throw ValueError(text(
          "prcomp: cannot rescale a constant/zero column to unit variance. The first is column ",
          item(reduce(Reduction::argmax, is_constant)).integer() + 1));
    }
    scales = elementwise("where", {is_constant, scales, deviations});
  }
  const Array divisors = expand_axis(scales, 1);
  const Array offsets = expand_axis(centres, 1);
  LinearOperator standardised = a;
  standardised.matrix.reset();
  standardised.apply = [&](const Array& x) {
    const Array weights = divided(x, divisors);
    Array y = matmul(a, weights);
    assign(y, minus(y, column_products(offsets, weights)));
    return y;
  };
  standardised.adjoint = [&](const Array& y) {
    return divided(minus(matmul(turned, y), times(offsets, reduce_columns(Reduction::sum, y))),
                   divisors);
  };

  const Array vectors = leading_right_vectors(name, standardised, count, options, a.entries());
  const Array places = reduce_columns(Reduction::argmax, absolute(vectors));
  const Array rotation =
      times(vectors, elementwise("sign", {take_along_axis(vectors, expand_axis(places, 0), 0)}));
  const Array scores = standardised.apply(rotation);
  return {divided(column_lengths(scores), std::sqrt(rows - 1)), rotation, scores, centres, scales,
          std::pow(length_of(divided(spreads, scales)), 2)};
}

}  // namespace gpula
