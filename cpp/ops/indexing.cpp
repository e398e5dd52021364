#include "gpula/indexing.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "array/storage.hpp"
#include "base/text.hpp"
#include "gpula/reductions.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/addresses.hpp"

namespace gpula {
namespace {

// kernels/ops/scatter.cl numbers the indices from 1 in 32 bits.
constexpr std::int64_t kMostContested = std::numeric_limits<cl_uint>::max() - 1;

// An unsigned type that moves elements of this size, so that all types of a size share a kernel.
const char* carrier_type(DType dtype) {
  const std::int64_t size = item_size(dtype);
  return size == 1   ? "uchar"
         : size == 2 ? "ushort"
         : size == 4 ? "uint"
         : size == 8 ? "ulong"
                     : "ulong2";
}

// One pass and one wait. The range is as long below zero as above, like that of valid indices.
Bounds measured_bounds(const Array& index) {
  const Array wide = ensure_dtype(index, DType::int64);
  // Intel's CPU driver miscompiles the shorter max(i, ~i).
  const Operand below = index.dtype() == DType::uint64
                            ? Operand(INT64_MAX)
                            : Operand(elementwise("bitwise_invert", {wide}));
  const Array distance = elementwise("where", {elementwise("less", {wide, 0}), below, wide});
  const std::int64_t most = item(reduce(Reduction::max, distance)).integer();
  return {index.dtype(), ~most, most};
}

// Loops use the same indices again, or further slices of them, and then need no wait.
void learn_bounds(const Array& index) {
  constexpr std::int64_t kFewElements = 1 << 16;
  Storage& storage = *index.storage();
  const std::lock_guard lock(storage.graph().mutex);
  const std::int64_t stored = storage.bytes() / item_size(index.dtype());
  const bool is_all = stored == index.size() && index.is_contiguous(index.nearest_order());
  if (storage.bounds() || storage.borrowers() > 0) return;
  if (is_all) {
    storage.set_bounds(measured_bounds(index));
  } else if (!storage.pending() && stored <= kFewElements + 256 * index.size()) {
    storage.set_bounds(measured_bounds({index.storage(), index.dtype(), {stored}, {1}, 0}));
  }
}

// Returns whether some indices may be negative.
bool require_in_bounds(const Array& index, int axis, std::int64_t extent) {
  learn_bounds(index);
  std::optional<Bounds> bounds = index.storage()->bounds();
  const auto fit = [&] { return bounds->least >= -extent && bounds->most < extent; };
  if (!bounds || bounds->dtype != index.dtype() || !fit()) bounds = measured_bounds(index);
  if (fit()) return bounds->least < 0;
  const Scalar lowest = item(reduce(Reduction::min, index));
  const std::int64_t highest = item(reduce(Reduction::max, index)).integer();
  const std::string bad = index.dtype() == DType::uint64 ? text(static_cast<std::uint64_t>(highest))
                          : lowest.integer() < -extent   ? text(lowest.integer())
                                                         : text(highest);
  throw IndexError(text("index ", bad, " is out of bounds for axis ", axis, " with size ", extent));
}

// Counted from 0. Under OutOfRange::missing it may still be out of range.
Array checked_index(const Array& array, int axis, const Array& index, OutOfRange policy) {
  require_same_device("indexing", array, index);
  if (!is_integer(index.dtype())) {
    throw IndexError(text("arrays used as indices must be of integer or boolean type, not ",
                          host_name_of(index.dtype())));
  }
  const std::int64_t extent = array.extent(axis);
  const bool wraps = policy != OutOfRange::missing && index.size() > 0 &&
                     (policy != OutOfRange::raise || require_in_bounds(index, axis, extent));
  Array wide = ensure_dtype(index, DType::int64);
  if (!wraps) return wide;
  return elementwise("where",
                     {elementwise("less", {wide, 0}), elementwise("add", {wide, extent}), wide});
}

// Where in the array's memory each indexed element is, or -1. The result is pending.
Array addresses_of(const Array& array, int first_axis, const std::vector<Array>& indices,
                   OutOfRange policy, bool trusted = false) {
  const int last_axis = first_axis + static_cast<int>(indices.size());
  if (indices.empty() || first_axis < 0 || last_axis > array.rank()) {
    throw IndexError(text("too many indices for an array of shape ", describe(array.shape())));
  }
  Shape common;
  for (const Array& index : indices) {
    try {
      common = broadcast_shapes(common, index.shape(), "indexing");
    } catch (const ValueError& mismatch) {
      throw IndexError(mismatch.what());
    }
  }
  Shape shape(array.shape().begin(), array.shape().begin() + first_axis);
  Strides strides(array.strides().begin(), array.strides().begin() + first_axis);
  shape.insert(shape.end(), common.begin(), common.end());
  strides.resize(shape.size(), 0);
  shape.insert(shape.end(), array.shape().begin() + last_axis, array.shape().end());
  strides.insert(strides.end(), array.strides().begin() + last_axis, array.strides().end());
  require_valid_shape("an indexed array", shape);

  Array addresses(iota(1, array.device()).storage(), DType::int64, shape, strides, array.offset());
  std::optional<Array> valid;
  for (int axis = first_axis; axis < last_axis; ++axis) {
    const Array& given = indices[axis - first_axis];
    Array index = trusted ? given : checked_index(array, axis, given, policy);
    for (int after = last_axis; after < array.rank(); ++after) index = expand_axis(index, -1);
    index = broadcast_to(index, shape);
    addresses =
        elementwise("add", {addresses, elementwise("multiply", {index, array.stride(axis)})});
    if (policy != OutOfRange::missing) continue;
    const Array inside = elementwise("less", {astype(index, DType::uint64), array.extent(axis)});
    valid = valid ? elementwise("logical_and", {*valid, inside}) : inside;
  }
  return valid ? elementwise("where", {*valid, addresses, -1}) : addresses;
}

void write_to_addresses(const Array& target, const Array& addresses, const Operand& value,
                        bool may_repeat) {
  require_distinct_elements("assignment", target);
  const Device& device = target.device();
  const auto* array = std::get_if<Array>(&value);
  const bool one_value = !array || array->size() == 1;
  // A copy, because the value may overlap the target.
  const Array values = empty(one_value ? Shape{} : addresses.shape(), target.dtype(), device);
  assign(values, value);
  const std::int64_t count = addresses.size();
  if (count == 0) return;
  const bool contested = may_repeat && !one_value;
  if (contested && count > kMostContested) {
    throw ValueError(text("assignment through ", count, " indices at once: the most is 2^32 - 2"));
  }
  const auto where = readable(copy(addresses, Order::row_major));
  // A slot for each element of the target, or a hash table at most half full if that is smaller.
  const std::int64_t elements = target.storage()->bytes() / item_size(target.dtype());
  const bool hashed = 2 * count < elements;
  const Array winners =
      full({contested ? std::min(2 * count, elements) : 0}, 0, DType::uint32, device);
  const Module module(device, Program("ops/scatter.cl").define("T", carrier_type(target.dtype())));
  Arguments arguments =
      Arguments::of(where, count, writable(winners), winners.size(), cl_int{hashed});
  Work work(ceil_div(count, module.group_size()), 16 * module.group_size());
  if (contested) module.kernel("elect_winners").launch(work, arguments);
  arguments.add(readable(values)).add(std::int64_t{one_value ? 0 : 1}).add(writable(target));
  work.interruptible = Interruptible::no;
  module.kernel("scatter").launch(work, arguments);
}

// The positions of a boolean vector's true elements, or the elements of `values` at them.
Array compacted(const Array& mask, const std::optional<Array>& values) {
  const Device& device = mask.device();
  const DType dtype = values ? values->dtype() : DType::int64;
  if (mask.size() == 0) return empty({0}, dtype, device);
  const std::int64_t words = ceil_div(mask.size(), 32);
  const Array bits = empty({words}, DType::uint32, device);
  const Array counts = empty({words}, DType::int64, device);
  Program program("ops/compact.cl");
  program.define("T", carrier_type(dtype)).define("VALUES", values.has_value());
  const Module module(device, program);
  const std::int64_t tile = 8 * module.group_size();
  const Array bytes = mask.offset() == 0 ? contiguous(mask) : copy(mask);
  module.kernel("pack_mask")
      .launch_items(words, 32,
                    Arguments::of(readable(bytes), mask.size(), writable(bits), writable(counts)));
  const Array ends = scan(Reduction::sum, counts, 0);
  Array out = empty({item(select(ends, 0, -1)).integer()}, dtype, device);
  const Array source = values ? contiguous(*values) : ends;
  module.kernel("compact").launch({ceil_div(mask.size(), tile), 4 * tile},
                                  Arguments::of(readable(bits), readable(ends), mask.size(),
                                                readable(source), source.offset(), writable(out)));
  if (!values) promise_bounds(out, 0, mask.size() - 1);
  return out;
}

Array flat_mask(const Array& array, Order order) {
  const Array mask = array.dtype() == DType::r_logical ? elementwise("equal", {array, true})
                                                       : ensure_dtype(array, DType::boolean);
  return reshape(mask, {array.size()}, order);
}

std::vector<Array> coordinates_of(Array positions, const Shape& shape, Order order) {
  std::vector<Array> coordinates;
  for (std::size_t i = 0; i + 1 < shape.size(); ++i) {
    const std::int64_t extent = shape[order == Order::row_major ? shape.size() - 1 - i : i];
    coordinates.push_back(elementwise("remainder", {positions, extent}));
    positions = elementwise("floor_divide", {positions, extent});
  }
  coordinates.push_back(positions);
  if (order == Order::row_major) std::reverse(coordinates.begin(), coordinates.end());
  return coordinates;
}

void require_mask_fits(const Array& array, int first_axis, const Array& mask) {
  require_same_device("indexing", array, mask);
  if (first_axis + mask.rank() > array.rank() ||
      !std::equal(mask.shape().begin(), mask.shape().end(), array.shape().begin() + first_axis)) {
    throw IndexError(text("a boolean index of shape ", describe(mask.shape()),
                          " does not match an array of shape ", describe(array.shape()),
                          " at axis ", first_axis));
  }
}

Array masked_addresses(const Array& array, int first_axis, const Array& mask, Order order) {
  if (mask.rank() == 0) {
    return masked_addresses(expand_axis(array, first_axis), first_axis, expand_axis(mask, 0),
                            order);
  }
  return addresses_of(array, first_axis,
                      coordinates_of(flat_nonzero(mask, order), mask.shape(), order),
                      OutOfRange::raise, true);
}

// `counts` is int64, converted from `given`.
void require_sensible_counts(const Array& counts, DType given) {
  const std::int64_t least = item(reduce(Reduction::min, counts)).integer();
  if (least < 0 && given != DType::uint64) {
    throw ValueError(text("repeat: a count is ", least, ", and none may be negative"));
  }
  const Array exact = ensure_dtype(counts, least < 0 ? given : DType::int64);
  const double most = item(reduce(Reduction::max, exact)).real();
  if (most * static_cast<double>(counts.size()) < 0x1p62) return;
  // Unlike their exact sum, this one cannot wrap.
  const double total = item(reduce(Reduction::sum, astype(exact, DType::float32))).real();
  if (total < 0x1p62) return;
  throw MemoryError(text("repeat: the counts add up to ", total, ", which fits on no device"));
}

}  // namespace

Array gather(const Array& array, int first_axis, const std::vector<Array>& indices,
             OutOfRange policy, Order order) {
  return look_up(array, addresses_of(array, first_axis, indices, policy), Scalar::na(array.dtype()),
                 order);
}

void scatter(const Array& target, int first_axis, const std::vector<Array>& indices,
             const Operand& value, OutOfRange policy) {
  write_to_addresses(target, addresses_of(target, first_axis, indices, policy), value, true);
}

Array indexed_addresses(const Array& array, int first_axis, const std::vector<Array>& indices,
                        OutOfRange policy) {
  return addresses_of(array, first_axis, indices, policy);
}

Array pick_along_axis(const Array& array, const Array& positions, int axis) {
  Shape shape = array.shape();
  shape[axis] = 1;
  const Array starts(iota(1, array.device()).storage(), DType::int64, shape, array.strides(),
                     array.offset());
  const Array addresses =
      elementwise("add", {starts, elementwise("multiply", {positions, array.stride(axis)})});
  return look_up(array, addresses, 0, positions.nearest_order());
}

void write_to_distinct(const Array& target, const Array& addresses, const Array& values) {
  write_to_addresses(target, addresses, values, false);
}

Array take_along_axis(const Array& array, const Array& indices, int axis) {
  axis = checked_axis("take_along_axis", axis, array.rank());
  if (indices.rank() != array.rank()) {
    throw ValueError(text("take_along_axis: the indices, of shape ", describe(indices.shape()),
                          ", need as many axes as the array, of shape ", describe(array.shape())));
  }
  return pick_along_axis(array, checked_index(array, axis, indices, OutOfRange::raise), axis);
}

Array flat_nonzero(const Array& array, Order order) {
  return compacted(flat_mask(array, order), std::nullopt);
}

std::vector<Array> nonzero(const Array& array) {
  if (array.rank() == 0) throw ValueError("nonzero needs an array with at least one axis");
  return coordinates_of(flat_nonzero(array), array.shape(), Order::row_major);
}

Array masked_select(const Array& array, int first_axis, const Array& mask, Order order) {
  require_mask_fits(array, first_axis, mask);
  if (mask.rank() == array.rank() && first_axis == 0) {
    return compacted(flat_mask(mask, order), reshape(array, {array.size()}, order));
  }
  return look_up(array, masked_addresses(array, first_axis, mask, order), 0, order);
}

void masked_assign(const Array& target, int first_axis, const Array& mask, const Operand& value,
                   Order order) {
  require_mask_fits(target, first_axis, mask);
  const auto* array = std::get_if<Array>(&value);
  if (array && array->size() != 1) {
    return write_to_addresses(target, masked_addresses(target, first_axis, mask, order), value,
                              false);
  }
  Array spread = mask.dtype() == DType::r_logical ? elementwise("equal", {mask, true}) : mask;
  while (first_axis + spread.rank() < target.rank()) spread = expand_axis(spread, -1);
  const Array single = empty({}, target.dtype(), target.device());
  assign(single, value);
  assign(target, elementwise("where", {spread, single, target}));
}

Array repeat(const Array& array, const Operand& counts, int axis) {
  axis = checked_axis("repeat", axis, array.rank());
  const Device& device = array.device();
  const auto* given = std::get_if<Array>(&counts);
  const Array each =
      given ? *given : full({}, std::get<Scalar>(counts), std::get<Scalar>(counts).dtype(), device);
  if (!is_integer(each.dtype())) throw TypeError("repeat: the counts must be integers");
  const Array spread = broadcast_to(ensure_dtype(each, DType::int64), {array.extent(axis)});
  if (spread.size() == 0) return copy(array);
  require_sensible_counts(spread, each.dtype());
  const Array ends = scan(Reduction::sum, spread, 0);
  const Array sources =
      search_sorted(ends, iota(item(select(ends, 0, -1)).integer(), device), true);
  return look_up(array, addresses_of(array, axis, {sources}, OutOfRange::raise, true), 0,
                 Order::row_major);
}

}  // namespace gpula
