#include "gpula/order_statistics.hpp"

#include <set>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "ops/addresses.hpp"
#include "ops/host_vectors.hpp"
#include "ops/sample_sort.hpp"

namespace gpula {

namespace {

// Marks what a stable sort puts before each row's pivot, which is given by value and by position.
Array precedes_pivot(const Array& rows, const Array& value, const Array& position) {
  const Array is_earlier = elementwise("less", {iota(rows.extent(1), rows.device()), position});
  Array precedes = elementwise("where", {is_earlier, elementwise("less_equal", {rows, value}),
                                         elementwise("less", {rows, value})});
  if (!is_floating(rows.dtype())) return precedes;
  const Array before_nan =
      elementwise("logical_or", {is_earlier, elementwise("equal", {rows, rows})});
  return elementwise("where", {elementwise("isnan", {value}), before_nan, precedes});
}

// `rows` is dense, with elements of 4 or 8 bytes.
Array partitioned_rows(const Array& rows, std::int64_t rank, bool as_positions) {
  const Device& device = rows.device();
  SortRequest request{false, Dialect::numpy, true, true, 0};
  request.ranks = send(std::vector{rank}, {1, 1}, rows);
  std::optional<Array> pivots;
  std::optional<Array> mask;
  {
    const Sorted selected = sample_sort(rows, 1, request);
    pivots = copy(slice(*selected.positions, 1, rank, 1));
    mask =
        copy(precedes_pivot(rows, slice(*selected.values, 1, rank, 1), *pivots), Order::row_major);
    readable(*pivots);
    readable(*mask);
  }
  const std::int64_t words = ceil_div(rows.size(), 32);
  const Array bits = empty({words}, DType::uint32, device);
  const Array counts = empty({words}, DType::int64, device);
  Array out = empty(rows.shape(), as_positions ? DType::int64 : rows.dtype(), device);
  Program program("ops/partition.cl");
  program.define("T", item_size(out.dtype()) == 8 ? "ulong" : "uint")
      .define("VALUES", !as_positions);
  const Module module(device, program);
  module.kernel("pack_mask")
      .launch_items(words, 32,
                    Arguments::of(readable(*mask), rows.size(), writable(bits), writable(counts)));
  module.kernel("partition")
      .launch_items(rows.size(), 4,
                    Arguments::of(readable(bits), readable(scan(Reduction::sum, counts, 0)),
                                  rows.size(), rows.extent(1), rank, readable(*pivots),
                                  readable(rows), rows.offset(), writable(out)));
  return out;
}

Array partitioned(const Array& array, const std::vector<std::int64_t>& ranks, int axis,
                  bool as_positions) {
  const char* operation = as_positions ? "argpartition" : "partition";
  axis = checked_axis(operation, axis, array.rank());
  const std::int64_t length = array.extent(axis);
  std::set<std::int64_t> distinct;
  for (const std::int64_t rank : ranks) {
    if ((rank < -length || rank >= length) && array.size() > 0) {
      throw ValueError(text(operation, ": kth(=", rank, ") out of bounds (", length, ")"));
    }
    distinct.insert(rank < 0 ? rank + length : rank);
  }
  // Sorted lines are partitioned too. Short ones are sorted in one pass, which nothing beats.
  constexpr std::int64_t kShort = 4096;
  if (length <= kShort || array.size() == 0 || distinct.size() != 1 ||
      kind_of(array.dtype()) == Kind::complex || item_size(array.dtype()) < 4) {
    return as_positions ? argsort(array, axis) : sort(array, axis);
  }
  const Array lines = contiguous(move_axis(array, axis, -1));
  Array rows = reshape(lines, {-1, length});
  // This puts NA last, as `sort` does.
  if (is_r_type(array.dtype())) {
    const Array keys = elementwise("subtract", {reinterpret(rows, DType::int32), 1});
    const Array order = partitioned_rows(keys, *distinct.begin(), true);
    rows = as_positions ? order : pick_along_axis(rows, order, 1);
  } else {
    rows = partitioned_rows(rows, *distinct.begin(), as_positions);
  }
  return move_axis(reshape(rows, lines.shape()), -1, axis);
}

}  // namespace

Top top_k(const Array& array, std::int64_t count, int axis, bool largest, Dialect dialect) {
  axis = checked_axis("top_k", axis, array.rank());
  if (count < 0 || count > array.extent(axis)) {
    throw ValueError(text("top_k: k is ", count, ", but must be from 0 to the axis's length, ",
                          array.extent(axis)));
  }
  const Array order =
      kind_of(array.dtype()) == Kind::complex
          ? argsort(array, axis, largest, dialect)
          : *sample_sort(array, axis, {largest, dialect, false, true, count}).positions;
  const Array positions = copy(slice(order, axis, 0, count));
  promise_bounds(positions, 0, array.extent(axis) - 1);
  return {pick_along_axis(array, positions, axis), positions};
}

Array partition(const Array& array, const std::vector<std::int64_t>& ranks, int axis) {
  return partitioned(array, ranks, axis, false);
}

Array argpartition(const Array& array, const std::vector<std::int64_t>& ranks, int axis) {
  Array order = partitioned(array, ranks, axis, true);
  promise_bounds(order, 0, array.extent(checked_axis("argpartition", axis, array.rank())) - 1);
  return order;
}

}  // namespace gpula
