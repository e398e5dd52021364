// Extremes and norms of sparse matrices.

#include "base/text.hpp"
#include "gpula/iterative.hpp"
#include "gpula/norms.hpp"
#include "gpula/sorting.hpp"
#include "ops/numerics.hpp"
#include "sparse/entries.hpp"

namespace gpula {
namespace {

// The first column of each row that holds no entry. Until then, an entry's column is its place.
Array first_gaps(const SparseMatrix& a) {
  const Array places = minus(iota(a.entries(), a.device()), take(a.starts(), rows_of_entries(a)));
  return sum(a.with_values(elementwise("equal", {places, a.columns()})), 1);
}

}  // namespace

Extremes extremes(const SparseMatrix& given, int axis, bool largest) {
  const SparseMatrix a = checked_axis("max", axis, 2) == 1 ? given : given.transposed();
  if (a.extent(1) == 0) {
    throw ValueError(text("a matrix of ", describe(given.shape()), " has no elements along axis ",
                          axis, ", and so no largest or smallest"));
  }
  const Device& device = a.device();
  const Array zeros = full({a.extent(0)}, 0, a.dtype(), device);
  if (a.entries() == 0) return {zeros, astype(zeros, DType::int64)};

  // Of the writes to one row the last wins, so the order is from the worst entry to the first best.
  Array order = argsort(a.values(), 0, largest);
  const Array is_number = elementwise("logical_not", {elementwise("isnan", {a.values()})});
  order = flip(take(order, argsort(take(is_number, order), 0)), 0);
  const Array best = full({a.extent(0)}, 0, DType::int64, device);
  scatter(best, 0, {take(rows_of_entries(a), order)}, order, OutOfRange::missing);

  const Array is_empty = elementwise("equal", {row_lengths(a), 0});
  const Array values = take(a.values(), best);
  const Array columns = astype(take(a.columns(), best), DType::int64);
  const Array gaps = first_gaps(a);
  const Array zero_is_better = elementwise(
      "where", {elementwise("equal", {values, zeros}), elementwise("less", {gaps, columns}),
                elementwise(largest ? "less" : "greater", {values, zeros})});
  const Array gap_wins = elementwise(
      "logical_or",
      {is_empty,
       elementwise("logical_and", {zero_is_better, elementwise("less", {gaps, a.extent(1)})})});
  return {elementwise("where", {gap_wins, zeros, values}),
          elementwise("where", {gap_wins, gaps, columns})};
}

Array matrix_norm(const SparseMatrix& given, std::string_view name, Dialect dialect) {
  const SparseMatrix a = in_dtype(given, factor_dtype(given.values()));
  const std::string kind =
      dialect == Dialect::r ? lower_case(std::string(name)) : std::string(name);
  const auto dense_norm = [&](const Array& matrix) { return matrix_norm(matrix, name, dialect); };
  const auto sums = [&](int axis) {
    const Array sizes = elementwise("abs", {a.values()}, dialect);
    return dense_norm(expand_axis(sum(a.with_values(sizes), axis, dialect), axis));
  };
  if (kind == "1" || kind == "-1" || kind == "o") return sums(0);
  if (kind == "inf" || kind == "-inf" || kind == "i") return sums(1);
  if (kind == "nuc" || kind == "-2") {
    throw ValueError(text("norm: the order ", name, " needs all the singular values, and so a ",
                          "dense matrix. Call toarray() first."));
  }
  if (kind == "2" && a.entries() > 0 && is_all_finite(a.values())) {
    return select(leading_svd(a, 1).values, 0, 0);
  }
  // The others depend on the values alone, and a wrong name gets the dense matrices' error.
  return dense_norm(expand_axis(a.values(), 1));
}

}  // namespace gpula
