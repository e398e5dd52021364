#include "gpula/sorting.hpp"

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/creation.hpp"
#include "gpula/indexing.hpp"
#include "gpula/scans.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/group_checks.hpp"

namespace gpula {
namespace {

struct SortedKeys {
  Array keys;
  std::optional<Array> positions;
};

DType count_dtype(std::int64_t count) { return count >> 32 ? DType::uint64 : DType::uint32; }

// Sorts by the low `bits` of dense unsigned keys. The arrays given are overwritten.
SortedKeys radix_sorted(SortedKeys data, std::int64_t bits) {
  const Device& device = data.keys.device();
  const std::int64_t count = data.keys.size();
  // The tile and its tables need 9 KiB of local memory for each batch of 4 keys to an item.
  constexpr std::int64_t kTeam = 32;
  const std::int64_t usual = group_size_for(device);
  const std::int64_t group = trusted_group_size(device, kSortCheck, usual < kTeam ? 1 : usual);
  const std::int64_t batch = group == 1 ? 16384 : device.local_memory_bytes >= 48 * 1024 ? 20 : 4;
  Program program("ops/sort.cl");
  program.define("KEY", kernel_type(data.keys.dtype()))
      .define("COUNT", kernel_type(count_dtype(count)))
      .define("POSITIONS", data.positions.has_value())
      .define("WARPS", device.compute_capability >= 70)
      .define("BATCH", batch);
  const Module module(device, program, group, std::min(group, kTeam));
  const Kernel count_digits = module.kernel("count_digits");
  const Kernel move_keys = module.kernel("move_keys");
  const std::int64_t tile = module.group_size() * batch;
  const std::int64_t tiles = ceil_div(count, tile);
  const Array counts = empty({256 * tiles}, count_dtype(count), device);
  SortedKeys spare{empty({count}, data.keys.dtype(), device), std::nullopt};
  if (data.positions) spare.positions = empty({count}, data.positions->dtype(), device);

  for (cl_int shift = 0; shift < bits; shift += 8) {
    count_digits.launch({tiles, 4 * tile},
                        Arguments::of(readable(data.keys), count, shift, writable(counts)));
    const Array ends = scan(Reduction::sum, counts, 0, counts.dtype());
    move_keys.launch(
        {tiles, 16 * tile},
        Arguments::of(readable(data.keys), readable(data.positions.value_or(data.keys)), count,
                      shift, readable(ends), writable(spare.keys),
                      writable(spare.positions.value_or(spare.keys))));
    std::swap(data.keys, spare.keys);
    if (data.positions && spare.positions) std::swap(*data.positions, *spare.positions);
  }
  return data;
}

// Unsigned integers in the order that the values should take. Equal values get equal keys.
Array sort_keys(const Array& values, bool descending, Dialect dialect) {
  const DType dtype = values.dtype();
  const DType key_dtype = item_size(dtype) == 8 ? DType::uint64 : DType::uint32;
  const std::uint64_t sign = std::uint64_t{1} << (8 * item_size(dtype) - 1);
  const std::uint64_t ones = 2 * sign - 1;
  Array keys = astype(is_floating(dtype) ? reinterpret(values, key_dtype) : values, key_dtype);
  if (is_floating(dtype)) {
    const Array negative = elementwise("greater", {keys, sign});
    keys = elementwise("where", {negative, elementwise("bitwise_invert", {keys}),
                                 elementwise("bitwise_or", {keys, sign})});
  } else if (kind_of(dtype) == Kind::signed_integer || is_r_type(dtype)) {
    keys = elementwise("add", {keys, sign});
  }
  if (descending) keys = elementwise("bitwise_invert", {keys});
  if (!is_floating(dtype) && !is_r_type(dtype)) return keys;
  const bool missing_last = !descending || dialect == Dialect::r;
  // For R's integers, leaving NA out frees the lowest key; the shift frees the highest.
  if (is_r_type(dtype) && !descending) keys = elementwise("subtract", {keys, 1});
  return elementwise("where", {elementwise("isnan", {values}), missing_last ? ones : 0, keys});
}

// The row-major positions in `lines` that sort each line of its last axis.
Array sorting_positions(const Array& lines, bool descending, Dialect dialect) {
  const std::int64_t count = lines.size();
  const Array flat = reshape(contiguous(lines), {count});
  Array positions = astype(iota(count, lines.device()), count_dtype(count));
  const auto in_order = [&](const Array& keys) {
    return look_up(keys, positions, 0, Order::row_major);
  };
  // Complex numbers go by their real parts, then their imaginary ones.
  if (kind_of(lines.dtype()) == Kind::complex) {
    const std::int64_t bits = 4 * item_size(lines.dtype());
    positions =
        *radix_sorted({sort_keys(complex_part(flat, 1), descending, dialect), positions}, bits)
             .positions;
    const Array keys = in_order(sort_keys(complex_part(flat, 0), descending, dialect));
    positions = *radix_sorted({keys, positions}, bits).positions;
  } else {
    positions = *radix_sorted({sort_keys(flat, descending, dialect), positions},
                              8 * item_size(lines.dtype()))
                     .positions;
  }
  // Being stable, a sort by line number keeps each line in order.
  const std::int64_t line_count = count / lines.extent(-1);
  if (line_count > 1) {
    const Array line = elementwise("floor_divide", {positions, lines.extent(-1)});
    positions = *radix_sorted({line, positions}, std::ilogb(line_count - 1) + 1).positions;
  }
  return reshape(positions, lines.shape());
}

// A real vector with no NaN or -0 can be rebuilt from its keys, which saves moving positions.
std::optional<Array> sorted_by_keys_alone(const Array& vector, bool descending) {
  const DType key_dtype = item_size(vector.dtype()) == 8 ? DType::uint64 : DType::uint32;
  const std::uint64_t sign = std::uint64_t{1} << (8 * item_size(key_dtype) - 1);
  const Array minus_zero = elementwise("equal", {reinterpret(vector, key_dtype), sign});
  const Array lossy = elementwise("logical_or", {elementwise("isnan", {vector}), minus_zero});
  if (item(reduce(Reduction::any, lossy)).integer()) return std::nullopt;
  Array keys =
      radix_sorted({sort_keys(vector, descending, Dialect::numpy), {}}, 8 * item_size(key_dtype))
          .keys;
  if (descending) keys = elementwise("bitwise_invert", {keys});
  return reinterpret(elementwise("where", {elementwise("less", {keys, sign}),
                                           elementwise("bitwise_invert", {keys}),
                                           elementwise("bitwise_xor", {keys, sign})}),
                     vector.dtype());
}

}  // namespace

Array sort(const Array& array, int axis, bool descending, Dialect dialect) {
  axis = checked_axis("sort", axis, array.rank());
  if (array.size() == 0) return copy(array);
  if (array.rank() == 1 && kind_of(array.dtype()) == Kind::real) {
    if (std::optional<Array> sorted = sorted_by_keys_alone(array, descending)) return *sorted;
  }
  const Array lines = contiguous(move_axis(array, axis, -1));
  const Array positions = astype(sorting_positions(lines, descending, dialect), DType::int64);
  return move_axis(
      look_up(lines, elementwise("add", {positions, lines.offset()}), 0, Order::row_major), -1,
      axis);
}

Array argsort(const Array& array, int axis, bool descending, Dialect dialect) {
  axis = checked_axis("argsort", axis, array.rank());
  if (array.size() == 0) return empty(array.shape(), DType::int64, array.device());
  const Array lines = move_axis(array, axis, -1);
  Array positions = sorting_positions(lines, descending, dialect);
  if (lines.size() > lines.extent(-1))
    positions = elementwise("remainder", {positions, lines.extent(-1)});
  return move_axis(astype(positions, DType::int64), -1, axis);
}

Array search_sorted(const Array& sorted, const Array& values, bool after_equals) {
  require_same_device("searchsorted", sorted, values);
  DType dtype = default_dtype(promote(sorted.dtype(), values.dtype()), sorted.device());
  // The kernel compares bytes, and a true one may be any but zero.
  if (dtype == DType::boolean) dtype = DType::uint8;
  if (sorted.rank() != 1 || kind_of(dtype) == Kind::complex) {
    throw ValueError(text("searchsorted needs a real vector to search, not ", host_name_of(dtype),
                          " of shape ", describe(sorted.shape())));
  }
  const Array table = contiguous(ensure_dtype(sorted, dtype));
  const Array sought = contiguous(ensure_dtype(values, dtype));
  Array places = empty(values.shape(), DType::int64, values.device());
  const Module module(values.device(), Program("ops/search.cl").define("T", kernel_type(dtype)));
  module.kernel("search").launch_items(
      values.size(), 4 * (std::ilogb(table.size() + 1) + 1),
      Arguments::of(readable(table), table.offset(), table.size(), readable(sought),
                    sought.offset(), values.size(), cl_int{after_equals}, writable(places)));
  return places;
}

Unique unique(const Array& array) {
  const Device& device = array.device();
  const std::int64_t count = array.size();
  const Array flat = reshape(array, {count});
  const Array order = argsort(flat, 0);
  const Array sorted = gather(flat, 0, {order});
  const Array is_first = full({count}, true, DType::boolean, device);
  if (count > 1) {
    assign(
        slice(is_first, 0, 1, count - 1),
        elementwise("not_equal", {slice(sorted, 0, 1, count - 1), slice(sorted, 0, 0, count - 1)}));
  }
  const Array starts = flat_nonzero(is_first);
  const Array ends =
      slice(concatenate({starts, full({1}, count, DType::int64, device)}, 0), 0, 1, starts.size());
  const Array inverse = empty({count}, DType::int64, device);
  scatter(inverse, 0, {order}, elementwise("subtract", {scan(Reduction::sum, is_first, 0), 1}));
  return {gather(sorted, 0, {starts}), gather(order, 0, {starts}), reshape(inverse, array.shape()),
          elementwise("subtract", {ends, starts})};
}

}  // namespace gpula
