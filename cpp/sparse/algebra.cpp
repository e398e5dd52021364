// Work on the entries of sparse matrices, by sorting and searching their keys.

#include <algorithm>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "device/progress.hpp"
#include "gpula/creation.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "ops/numerics.hpp"
#include "sparse/entries.hpp"

namespace gpula {
namespace {

SparseMatrix as_dialect_keeps(const Shape& shape, const Entries& entries, Dialect dialect) {
  return compressed(shape, dialect == Dialect::r ? entries : without_zeros(entries));
}

}  // namespace

Array to_dense(const SparseMatrix& a, Order order) {
  Array dense = full(a.shape(), 0, a.dtype(), a.device(), order);
  scatter(dense, 0, {rows_of_entries(a), a.columns()}, a.values(), OutOfRange::missing);
  return dense;
}

Array diagonal(const SparseMatrix& a, std::int64_t above) {
  above = std::clamp(above, -a.extent(0), a.extent(1));
  const std::int64_t row = std::max<std::int64_t>(-above, 0);
  const std::int64_t column = row + above;
  const Array steps = iota(std::min(a.extent(0) - row, a.extent(1) - column), a.device());
  return values_at(a, plus(times(steps, a.extent(1) + 1), row * a.extent(1) + column));
}

Array at_entries(const Array& dense, const SparseMatrix& a) {
  require_same_device("sparse matrix", a.values(), dense);
  return gather(broadcast_to(dense, a.shape()), 0, {rows_of_entries(a), a.columns()},
                OutOfRange::missing);
}

SparseMatrix combine(std::string_view operation, const SparseMatrix& a, const SparseMatrix& b,
                     Dialect dialect) {
  require_same_device(operation, a.values(), b.values());
  if (a.shape() != b.shape()) {
    throw ValueError(text(operation, ": ",
                          in_host_language("non-conformable matrices", "inconsistent shapes"), ", ",
                          describe(a.shape()), " and ", describe(b.shape())));
  }
  const Array keys = unique_parts(concatenate({keys_of_entries(a), keys_of_entries(b)}, 0), {})[0];
  const Array values = elementwise(operation, {values_at(a, keys), values_at(b, keys)}, dialect);
  return as_dialect_keeps(a.shape(), {keys, values}, dialect);
}

bool is_symmetric(const SparseMatrix& a) {
  if (a.extent(0) != a.extent(1)) return false;
  if (a.entries() == 0) return true;
  const SparseMatrix floating = in_dtype(a, factor_dtype(a.values()));
  const Array& values = floating.values();
  const Array rows = rows_of_entries(a);
  const Array mirrored = conjugate_of(
      values_at(floating, plus(times(astype(a.columns(), DType::int64), a.extent(1)), rows)));
  const auto is_missing = [](const Array& x) { return elementwise("isnan", {x}); };
  const Array differs = elementwise(
      "logical_and",
      {elementwise("not_equal", {values, mirrored}),
       elementwise("logical_not",
                   {elementwise("logical_and", {is_missing(values), is_missing(mirrored)})})});
  if (!holds_any(differs)) return true;
  // One slack for the whole matrix would let a huge entry hide all the others.
  const Array sizes =
      elementwise("where", {elementwise("isfinite", {values}), absolute(values), 0});
  const Array slacks = sum(a.with_values(times(sizes, 100 * machine_epsilon(values.dtype()))), 1);
  const Array is_near = elementwise(
      "less_equal", {absolute(minus(values, mirrored)),
                     elementwise("minimum", {take(slacks, rows), take(slacks, a.columns())})});
  return !holds_any(elementwise("logical_and", {differs, elementwise("logical_not", {is_near})}));
}

// Every pair of entries that meet gives a term. The terms are listed and merged a batch at a time,
// so memory follows the result's entries and not the far larger number of terms.
SparseMatrix matmul(const SparseMatrix& a, const SparseMatrix& b, Dialect dialect) {
  require_same_device("matmul", a.values(), b.values());
  require_conformable(a.shape(), b.shape());
  constexpr std::int64_t kBatch = std::int64_t{1} << 23;
  const Device& device = a.device();
  const Array last_partners = take(all_but_first(b.starts()), a.columns());
  const Array ends =
      scan(Reduction::sum, minus(last_partners, take(b.starts(), a.columns())), 0, DType::int64);
  const std::int64_t terms = a.entries() == 0 ? 0 : item(select(ends, 0, -1)).integer();
  const Array partner_shifts = minus(last_partners, ends);
  const Array row_keys = times(rows_of_entries(a), b.extent(1));

  Progress progress("Sparse product");
  std::vector<Array> keys;
  std::vector<Array> values;
  std::int64_t done = 0;
  do {
    const Array term = plus(iota(std::min(kBatch, terms - done), device), done);
    const Array left = search_sorted(ends, term, true);
    const Array right = plus(term, take(partner_shifts, left));
    const Entries batch = merged(
        {plus(take(row_keys, left), take(b.columns(), right)),
         elementwise("multiply", {take(a.values(), left), take(b.values(), right)}, dialect)},
        dialect);
    keys.push_back(batch.keys);
    values.push_back(batch.values);
    done += kBatch;
    progress.reach(static_cast<double>(done) / static_cast<double>(terms + 1));
  } while (done < terms);
  const Entries all{concatenate(keys, 0), concatenate(values, 0)};
  return as_dialect_keeps({a.extent(0), b.extent(1)}, keys.size() == 1 ? all : merged(all, dialect),
                          dialect);
}

}  // namespace gpula
