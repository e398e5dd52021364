// R's `qr()`, which sets aliased columns aside as LINPACK's dqrdc2 does.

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
#include "gpula/reductions.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {

namespace {

using Columns = std::vector<std::int64_t>;

Array chosen_columns(const Array& stack, const Columns& columns) {
  return gather(stack, 2, {send(columns, {static_cast<std::int64_t>(columns.size())}, stack)});
}

std::vector<double> column_norms(const Array& stack) { return fetch(euclidean_norm(stack, 1)); }

// The columns that LINPACK keeps, given R: each leaves at least `tolerance` of its norm unexplained
// by those kept before it.
Columns independent_columns(Array r, double tolerance) {
  std::vector<double> least = column_norms(r);
  for (double& norm : least) norm = tolerance * (norm == 0 ? 1 : norm);
  Columns kept;
  Columns open(least.size());
  std::iota(open.begin(), open.end(), 0);
  while (true) {
    const std::vector<double> pivots = fetch(diagonal(r));
    const auto size = static_cast<std::int64_t>(pivots.size());
    std::int64_t j = 0;
    while (j < size && std::abs(pivots[j]) >= least[open[j]]) kept.push_back(open[j++]);
    if (j == size) return kept;

    // What is unexplained only shrinks, so every column that has too little left can go at once.
    const Array rest = block(r, j, r.extent(1) - j, j, r.extent(2) - j);
    const std::vector<double> left = column_norms(rest);
    Columns places;
    Columns still_open;
    for (std::int64_t place = 1; place < rest.extent(2); ++place) {
      if (left[place] < least[open[j + place]]) continue;
      places.push_back(place);
      still_open.push_back(open[j + place]);
    }
    open = still_open;
    r = factor_r("qr", chosen_columns(rest, places));
  }
}

// Those kept, those that LINPACK never reaches in a wide matrix, and those set aside.
Columns linpack_order(const Columns& kept, std::int64_t rows, std::int64_t columns) {
  const bool stopped_early = rows > 0 && static_cast<std::int64_t>(kept.size()) == rows;
  const auto class_of = [&](std::int64_t column) {
    if (std::binary_search(kept.begin(), kept.end(), column)) return 0;
    return stopped_early && column > kept.back() ? 1 : 2;
  };
  Columns order(columns);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::int64_t a, std::int64_t b) { return class_of(a) < class_of(b); });
  return order;
}

}  // namespace

CompactQr compact_qr(const Array& a, double tolerance) {
  const BuildAhead ahead("compact qr", {&a},
                         [&](auto& like) { qr(like[0], NonFinite::propagate); });
  require_one_matrix("qr", a);
  const char* complaint = "qr: NA/NaN/Inf in foreign function call (arg 1)";
  working_dtype("qr", a);
  if (auto found = host_lapack::compact_qr(a, tolerance)) return *found;
  const Array stack = to_stack("qr", a);
  const std::int64_t m = a.extent(0);
  const std::int64_t n = a.extent(1);
  const std::int64_t k = std::min(m, n);
  Qr found = factor_qr(complaint, stack, Dialect::r);
  const Columns kept = independent_columns(found.r, tolerance);
  const Columns order = linpack_order(kept, m, n);
  if (!std::is_sorted(order.begin(), order.end())) {
    found = factor_qr(complaint, chosen_columns(stack, order), Dialect::r);
  }

  // LINPACK stores tau v, and so tau in place of v's leading 1.
  const Array squares = sum_of_squares(found.reflectors, 1);
  const Array taus = elementwise("where", {squares, elementwise("divide", {2.0, squares}), 0});
  const Array compact = zero_stack(stack, m, n);
  assign(block(compact, 0, m, 0, k),
         elementwise("multiply", {lower_triangle(found.reflectors, -1), expand_axis(taus, 1)}));
  const Array top = block(compact, 0, k, 0, n);
  assign(top, elementwise("add", {top, found.r}));
  const Array qraux = full({n}, 0, stack.dtype(), a.device());
  assign(slice(qraux, 0, 0, k), select(taus, 0, 0));
  if (m > 0 && m <= n) {
    // The last row needs no reflection, and there LINPACK leaves the columns' remaining norms.
    const Array last_row = select(select(block(found.r, m - 1, 1, m - 1, n - m + 1), 0, 0), 0, 0);
    assign(slice(qraux, 0, m - 1, n - m + 1), elementwise("abs", {last_row}));
  }
  return {select(compact, 0, 0), qraux, order, static_cast<std::int64_t>(kept.size())};
}

Array compact_reflectors(const Array& qr, const Array& qraux, std::int64_t count) {
  count = std::max<std::int64_t>(0, std::min(count, qr.extent(0) - 1));
  const Array taus = slice(qraux, 0, 0, count);
  const Array tails = elementwise("divide", {lower_triangle(slice(qr, 1, 0, count), -1), taus});
  const Array heads = eye(qr.extent(0), count, 0, qr.dtype(), qr.device(), Order::column_major);
  return elementwise("where", {taus, elementwise("add", {tails, heads}), 0});
}

}  // namespace gpula
