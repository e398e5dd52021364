// Reading and replacing parts of sparse matrices.

#include <algorithm>

#include "base/text.hpp"
#include "gpula/creation.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "sparse/entries.hpp"

namespace gpula {
namespace {

// As int64 from 0. Indexing the positions themselves gives the errors of dense arrays.
Array checked_positions(const SparseMatrix& a, int axis, const Array& positions) {
  const Array all = iota(a.extent(axis), a.device());
  return axis == 0 ? gather(all, 0, {positions})
                   : select(gather(expand_axis(all, 0), 1, {positions}), 0, 0);
}

Array checked_line_positions(const SparseMatrix& a, int axis, const Array& positions) {
  if (positions.rank() != 1) {
    throw IndexError(text("rows and columns of a sparse matrix are chosen by a vector, not by ",
                          describe(positions.shape())));
  }
  require_indexable({positions.size(), 0}, 0);
  return checked_positions(a, axis, positions);
}

Array checked_keys(const SparseMatrix& a, const Array& rows, const Array& columns) {
  try {
    broadcast_shapes(rows.shape(), columns.shape(), "indexing");
  } catch (const ValueError& mismatch) {
    throw IndexError(mismatch.what());
  }
  return plus(times(checked_positions(a, 0, rows), a.extent(1)), checked_positions(a, 1, columns));
}

/// Ranges of integers, laid end to end.
struct JoinedRanges {
  Array starts;
  /// For each member, which range it is in, and its value.
  Array ranges;
  Array members;
};

JoinedRanges joined_ranges(const Array& begins, const Array& ends) {
  const Device& device = begins.device();
  const Array starts = full({begins.size() + 1}, 0, DType::int64, device);
  assign(all_but_first(starts), scan(Reduction::sum, minus(ends, begins), 0, DType::int64));
  const std::int64_t total = item(select(starts, 0, -1)).integer();
  require_indexable({0, 0}, total);
  const Array places = iota(total, device);
  const Array ranges = search_sorted(all_but_first(starts), places, true);
  return {starts, ranges, plus(take(minus(begins, all_but_last(starts)), ranges), places)};
}

SparseMatrix taken_rows(const SparseMatrix& a, const Array& rows) {
  const JoinedRanges found =
      joined_ranges(take(a.starts(), rows), take(all_but_first(a.starts()), rows));
  return {{rows.size(), a.extent(1)},
          astype(found.starts, DType::int32),
          take(a.columns(), found.members),
          take(a.values(), found.members)};
}

SparseMatrix taken_columns(const SparseMatrix& a, const Array& columns) {
  const Array order = argsort(columns, 0);
  const Array sorted = astype(take(columns, order), DType::int32);
  const JoinedRanges found =
      joined_ranges(search_sorted(sorted, a.columns()), search_sorted(sorted, a.columns(), true));
  SparseMatrix picked(
      {a.extent(0), columns.size()}, astype(take(found.starts, a.starts()), DType::int32),
      astype(take(order, found.members), DType::int32), take(a.values(), found.ranges));
  const bool ascends =
      !holds_any(elementwise("not_equal", {order, iota(order.size(), a.device())}));
  if (ascends) return picked;
  return compressed(picked.shape(),
                    merged({keys_of_entries(picked), picked.values()}, Dialect::numpy));
}

// Where in `positions` each row or column comes last, or -1.
Array last_places(const Array& positions, std::int64_t extent) {
  Array places = full({extent}, -1, DType::int64, positions.device());
  scatter(places, 0, {positions}, iota(positions.size(), positions.device()), OutOfRange::missing);
  return places;
}

SparseMatrix overwritten(const SparseMatrix& a, const Array& keys, const Array& values) {
  const std::int64_t count = a.entries() + keys.size();
  if (keys.size() == 0) return a;
  require_indexable(a.shape(), count);
  const Array all = concatenate({keys_of_entries(a), keys}, 0);
  const Array order = argsort(all, 0);
  const Array sorted = take(all, order);
  const Array is_last = full({count}, true, DType::boolean, a.device());
  assign(all_but_last(is_last),
         elementwise("not_equal", {all_but_first(sorted), all_but_last(sorted)}));
  const Array winners = take(order, flat_nonzero(is_last));
  return compressed(
      a.shape(),
      without_zeros({take(all, winners), take(concatenate({a.values(), values}, 0), winners)}));
}

}  // namespace

SparseMatrix filtered(const SparseMatrix& a, const Array& keep) {
  require_same_device("sparse matrix", a.values(), keep);
  const Array kept = flat_nonzero(broadcast_to(keep, {a.entries()}));
  return {a.shape(), astype(search_sorted(kept, astype(a.starts(), DType::int64)), DType::int32),
          take(a.columns(), kept), take(a.values(), kept)};
}

SparseMatrix band(const SparseMatrix& a, std::int64_t lowest, std::int64_t highest) {
  const Array above = minus(a.columns(), rows_of_entries(a));
  return filtered(a, elementwise("logical_and", {elementwise("greater_equal", {above, lowest}),
                                                 elementwise("less_equal", {above, highest})}));
}

SparseMatrix slice_rows(const SparseMatrix& a, std::int64_t start, std::int64_t count) {
  if (start < 0 || count < 0 || count > a.extent(0) - start) {
    throw IndexError(
        text(count, " rows from row ", start, " are not all in ", describe(a.shape())));
  }
  const Array starts = slice(a.starts(), 0, start, count + 1);
  const std::int64_t first = item(select(starts, 0, 0)).integer();
  const std::int64_t entries = item(select(starts, 0, -1)).integer() - first;
  return {{count, a.extent(1)},
          minus(starts, first),
          copy(slice(a.columns(), 0, first, entries)),
          copy(slice(a.values(), 0, first, entries))};
}

SparseMatrix take_along(const SparseMatrix& a, int axis, const Array& positions) {
  axis = checked_axis("indexing", axis, 2);
  const Array checked = checked_line_positions(a, axis, positions);
  return axis == 0 ? taken_rows(a, checked) : taken_columns(a, checked);
}

Array elements_at(const SparseMatrix& a, const Array& rows, const Array& columns) {
  const Array keys = checked_keys(a, rows, columns);
  if (keys.size() != 1) return values_at(a, keys);
  const std::int64_t row = item(keys).integer() / a.extent(1);
  return values_at(slice_rows(a, row, 1), minus(keys, row * a.extent(1)));
}

SparseMatrix with_elements(const SparseMatrix& a, const Array& rows, const Array& columns,
                           const Array& values) {
  const Array keys = checked_keys(a, rows, columns);
  const Array spread = empty(keys.shape(), a.dtype(), a.device());
  assign(spread, values);
  return overwritten(a, reshape(keys, {keys.size()}), reshape(spread, {keys.size()}));
}

SparseMatrix with_block(const SparseMatrix& a, const Array& rows, const Array& columns,
                        const SparseMatrix& block) {
  require_same_device("assignment", a.values(), block.values());
  const Array down = checked_line_positions(a, 0, rows);
  const Array across = checked_line_positions(a, 1, columns);
  if (block.shape() != Shape{down.size(), across.size()}) {
    throw ValueError(text("assignment: a matrix of ", describe(block.shape()),
                          " does not fit a block of ", describe({down.size(), across.size()})));
  }
  const Array row_places = last_places(down, a.extent(0));
  const Array column_places = last_places(across, a.extent(1));
  const Array nearest = elementwise(
      "minimum", {take(row_places, rows_of_entries(a)), take(column_places, a.columns())});
  const auto is_last = [](const Array& places, const Array& positions, const Array& at) {
    return elementwise("equal", {take(take(places, positions), at), at});
  };
  const SparseMatrix winners = filtered(
      block, elementwise("logical_and", {is_last(row_places, down, rows_of_entries(block)),
                                         is_last(column_places, across, block.columns())}));
  return overwritten(filtered(a, elementwise("less", {nearest, 0})),
                     plus(times(take(down, rows_of_entries(winners)), a.extent(1)),
                          take(across, winners.columns())),
                     astype(winners.values(), a.dtype()));
}

}  // namespace gpula
