#include <algorithm>

#include "array/access.hpp"
#include "array/build_ahead.hpp"
#include "gpula/creation.hpp"
#include "gpula/indexing.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/addresses.hpp"
#include "ops/sample_sort.hpp"

namespace gpula {

namespace {

// Orders the rows of a matrix as words are, by their first column first.
Array order_of_rows(const Array& rows) {
  if (rows.extent(1) == 0) return copy(iota(rows.extent(0), rows.device()));
  std::vector<Array> keys;
  for (std::int64_t i = rows.extent(1) - 1; i >= 0; --i) keys.push_back(select(rows, 1, i));
  return lexsort(keys, 0);
}

// Whether each element of a vector, or row of a matrix, is the first or differs from the one
// before.
Array starts_run(const Array& sorted, bool equal_nan) {
  const std::int64_t count = sorted.extent(0);
  Array is_first = full({count}, true, DType::boolean, sorted.device());
  if (count < 2) return is_first;
  const Array later = slice(sorted, 0, 1, count - 1);
  const Array earlier = slice(sorted, 0, 0, count - 1);
  Array differs = elementwise("not_equal", {later, earlier});
  if (equal_nan && is_floating(sorted.dtype())) {
    const Array both = elementwise(
        "logical_and", {elementwise("isnan", {later}), elementwise("isnan", {earlier})});
    differs = elementwise("greater", {std::move(differs), both});
  }
  if (sorted.rank() > 1)
    differs = reduce(Reduction::any, differs, {Axes{1}, false, false, std::nullopt});
  assign(slice(is_first, 0, 1, count - 1), std::move(differs));
  return is_first;
}

// `starts` are where the runs of `count` elements begin.
Array run_lengths(const Array& starts, std::int64_t count) {
  const std::int64_t runs = starts.size();
  if (runs == 0) return copy(starts);
  const Array next = elementwise("add", {iota(runs, starts.device()), 1});
  const Array ends =
      look_up(starts, elementwise("where", {elementwise("less", {next, runs}), next, -1}), count,
              Order::row_major);
  return elementwise("subtract", {ends, starts});
}

// The vector that `order` rearranges into `values`.
Array unsorted(const Array& values, const Array& order) {
  Array out = empty(order.shape(), values.dtype(), order.device());
  write_to_distinct(out, order, values);
  return out;
}

}  // namespace

std::vector<Array> unique_parts(const Array& array, const UniqueOptions& options) {
  const BuildAhead ahead("unique", {&array}, [&](auto& like) { unique_parts(like[0], options); });
  const int axis = options.axis ? checked_axis("unique", *options.axis, array.rank()) : 0;
  const Array items = options.axis ? move_axis(array, axis, 0) : reshape(array, {array.size()});
  const std::int64_t count = items.extent(0);
  const auto at = [](const Array& x, const Array& places) {
    return gather(x, 0, {places}, OutOfRange::impossible);
  };
  Sorted sorted;
  if (items.rank() > 1 || kind_of(array.dtype()) == Kind::complex) {
    const Array rows =
        reshape(items, {count, element_count({items.shape().begin() + 1, items.shape().end()})});
    sorted.positions = order_of_rows(rows);
    sorted.values = at(items.rank() > 1 ? rows : items, *sorted.positions);
  } else {
    sorted =
        sample_sort(items, 0, {false, Dialect::numpy, true, options.positions || options.inverse});
  }
  // NumPy never takes two slices with NaN for equal.
  const Array is_first = starts_run(*sorted.values, options.equal_nan && items.rank() == 1);
  if (items.rank() == 1 && !options.positions && !options.inverse && !options.counts) {
    return {masked_select(*sorted.values, 0, is_first)};
  }
  const Array starts = flat_nonzero(is_first);
  Shape shape = items.shape();
  shape[0] = starts.size();
  std::vector<Array> parts{move_axis(reshape(at(*sorted.values, starts), shape), 0, axis)};
  if (options.positions) parts.push_back(at(*sorted.positions, starts));
  if (options.inverse) {
    const Array inverse = unsorted(elementwise("subtract", {scan(Reduction::sum, is_first, 0), 1}),
                                   *sorted.positions);
    promise_bounds(inverse, 0, starts.size() - 1);
    parts.push_back(options.axis ? inverse : reshape(inverse, array.shape()));
  }
  if (options.counts) parts.push_back(run_lengths(starts, count));
  return parts;
}

Unique unique(const Array& array) {
  const std::vector<Array> parts = unique_parts(array, {true, true, true});
  return {parts[0], parts[1], parts[2], parts[3]};
}

}  // namespace gpula
