#include "gpula/creation.hpp"

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/text.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "lazy/internal_operations.hpp"
#include "ops/numerics.hpp"

namespace gpula {
namespace {

// The column less the row, for each element of a matrix. It takes no memory.
Array distance_above_diagonal(std::int64_t rows, std::int64_t columns, const Device& device) {
  return {iota(1, device).storage(), DType::int64, {rows, columns}, {-1, 1}, 0};
}

Array triangle(const char* comparison, const Array& array, std::int64_t above) {
  if (array.rank() < 2) {
    throw ValueError(text("a triangle needs two axes, not shape ", describe(array.shape())));
  }
  const Array distance =
      distance_above_diagonal(array.extent(-2), array.extent(-1), array.device());
  return elementwise("where", {elementwise(comparison, {distance, above}), array, false});
}

// A divisor for both ends, where the distance between them would overflow or a step underflow.
double spacing_scale(const Scalar& start, const Scalar& stop, double gaps, DType dtype,
                     const Device& device) {
  const double size = std::max({std::abs(start.real()), std::abs(start.imaginary()),
                                std::abs(stop.real()), std::abs(stop.imaginary())});
  const DType working = widest_real(device);
  // A result that is narrower than the working type is near neither end of that type's range.
  if (real_part_of(dtype) != working) return 1;
  if (size > 1 / smallest_normal(working)) return 4;
  return size > 0 && size / gaps < smallest_safe(working) ? 0x1p-64 : 1;
}

}  // namespace

Array full(const Shape& shape, const Scalar& value, DType dtype, const Device& device,
           Order order) {
  Array array = empty(shape, dtype, device, order);
  assign(array, value);
  return array;
}

Array arange(const Scalar& start, const Scalar& step, std::int64_t length, DType dtype,
             const Device& device) {
  require_dtype_support("a sequence", dtype, device);
  const bool whole = !is_floating(start.dtype()) && !is_floating(step.dtype());
  DType working = whole ? DType::int64 : widest_real(device);
  if (kind_of(dtype) == Kind::complex) working = promote(working, dtype);
  if (needs_double(working) && !device.has_double) working = dtype;
  const Array steps =
      elementwise("multiply", {ensure_dtype(iota(length, device), working), step.to(working)});
  return ensure_dtype(elementwise("add", {steps, start.to(working)}), dtype);
}

Array linspace(const Scalar& start, const Scalar& stop, std::int64_t length, bool endpoint,
               DType dtype, const Device& device) {
  if (is_integer(dtype)) {
    const Array reals = linspace(start, stop, length, endpoint, widest_real(device), device);
    return astype(elementwise("floor", {reals}), dtype);
  }
  const auto gaps = static_cast<double>(std::max<std::int64_t>(endpoint ? length - 1 : length, 1));
  const double scale = spacing_scale(start, stop, gaps, dtype, device);
  const auto step = [&](double from, double to) { return (to / scale - from / scale) / gaps; };
  const Scalar first = Scalar::complex(start.real() / scale, start.imaginary() / scale);
  const Scalar steps =
      Scalar::complex(step(start.real(), stop.real()), step(start.imaginary(), stop.imaginary()));
  Array values = divided_by_scale(arange(first, steps, length, dtype, device), 1 / scale);
  if (length > 0) assign(select(values, 0, 0), start.to(dtype));
  if (endpoint && length > 1) assign(select(values, 0, -1), stop.to(dtype));
  return values;
}

Array eye(std::int64_t rows, std::int64_t columns, std::int64_t above, DType dtype,
          const Device& device, Order order) {
  require_valid_shape("a new array", {rows, columns});
  const Array distance = distance_above_diagonal(rows, columns, device);
  return contiguous(ensure_dtype(elementwise("equal", {distance, above}), dtype), order);
}

Array lower_triangle(const Array& array, std::int64_t above) {
  return triangle("less_equal", array, above);
}

Array upper_triangle(const Array& array, std::int64_t above) {
  return triangle("greater_equal", array, above);
}

Array concatenate(const std::vector<Array>& arrays, int axis, Dialect dialect) {
  if (arrays.empty()) throw ValueError("concatenate needs at least one array");
  const Array& first = arrays[0];
  if (first.rank() == 0) throw ValueError("zero-dimensional arrays cannot be concatenated");
  axis = checked_axis("concatenate", axis, first.rank());
  Shape shape = first.shape();
  shape[axis] = 0;
  DType dtype = first.dtype();
  for (const Array& array : arrays) {
    require_same_device("concatenate", first, array);
    Shape expected = first.shape();
    if (array.rank() == first.rank()) expected[axis] = array.extent(axis);
    if (array.shape() != expected) {
      throw ValueError(text("concatenate: shapes ", describe(first.shape()), " and ",
                            describe(array.shape()), " must match except along axis ", axis));
    }
    shape[axis] += array.extent(axis);
    require_valid_shape("concatenate: the result", shape);
    dtype = promote(dtype, array.dtype(), dialect);
  }
  Array joined = empty(shape, default_dtype(dtype, first.device()), first.device(),
                       dialect == Dialect::r ? Order::column_major : Order::row_major);
  std::int64_t start = 0;
  for (const Array& array : arrays) {
    assign(slice(joined, axis, start, array.extent(axis)), array);
    start += array.extent(axis);
  }
  return joined;
}

Array tile(const Array& array, const Shape& repetitions) {
  if (std::any_of(repetitions.begin(), repetitions.end(), [](auto count) { return count < 0; })) {
    throw ValueError(text("tile: repetitions must not be negative: ", describe(repetitions)));
  }
  Array source = array;
  while (source.rank() < static_cast<int>(repetitions.size())) source = expand_axis(source, 0);
  Shape counts(source.rank() - repetitions.size(), 1);
  counts.insert(counts.end(), repetitions.begin(), repetitions.end());
  Shape spread;
  Shape shape;
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    spread.insert(spread.end(), {counts[axis], source.extent(static_cast<int>(2 * axis))});
    source = expand_axis(source, static_cast<int>(2 * axis));
  }
  source = copy(broadcast_to(source, spread), Order::row_major);
  for (std::size_t i = 0; i < spread.size(); i += 2) shape.push_back(spread[i] * spread[i + 1]);
  return reshape(source, shape);
}

Array roll(const Array& array, std::int64_t shift, int axis) {
  axis = checked_axis("roll", axis, array.rank());
  if (array.size() == 0) return copy(array);
  const std::int64_t extent = array.extent(axis);
  const std::int64_t moved = (shift % extent + extent) % extent;
  const auto counting = [&](Strides strides, std::int64_t first) {
    return Array(iota(1, array.device()).storage(), DType::int64, array.shape(), std::move(strides),
                 first);
  };
  const auto addresses_from = [&](std::int64_t start) {
    return counting(array.strides(), array.offset() + start * array.stride(axis));
  };
  Strides along(array.rank(), 0);
  along[axis] = 1;
  const Array has_wrapped = elementwise("less", {counting(along, 0), moved});
  const Array addresses =
      elementwise("where", {has_wrapped, addresses_from(extent - moved), addresses_from(-moved)});
  return look_up(array, addresses, 0, array.nearest_order());
}

}  // namespace gpula
