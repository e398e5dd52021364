#include "gpula/views.hpp"

#include <algorithm>
#include <numeric>

#include "array/access.hpp"
#include "base/text.hpp"

namespace gpula {
namespace {

Array view_of(const Array& array, Shape shape, Strides strides, std::int64_t shift = 0) {
  const std::int64_t offset = element_count(shape) == 0 ? 0 : array.offset() + shift;
  return {array.storage(), array.dtype(), std::move(shape), std::move(strides), offset};
}

Axes axes_in_order(int rank) {
  Axes axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Shape completed_shape(const Array& array, Shape shape) {
  const Shape asked = shape;
  const auto unknown = std::find(shape.begin(), shape.end(), -1);
  if (unknown != shape.end()) *unknown = 1;
  require_valid_shape("reshape: an array", shape);
  const std::int64_t known = element_count(shape);
  if (unknown != shape.end() && known > 0) *unknown = array.size() / known;
  if (element_count(shape) != array.size() || (unknown != shape.end() && known == 0)) {
    throw ValueError(
        text("cannot reshape an array of size ", array.size(), " into shape ", describe(asked)));
  }
  return shape;
}

}  // namespace

Array slice(const Array& array, int axis, std::int64_t start, std::int64_t count,
            std::int64_t step) {
  axis = checked_axis("slice", axis, array.rank());
  const std::int64_t extent = array.extent(axis);
  if (count <= 1) step = 1;
  const double last =
      static_cast<double>(start) + static_cast<double>(count - 1) * static_cast<double>(step);
  if (count < 0 || (count > 0 && (start < 0 || start >= extent || last < 0 ||
                                  last >= static_cast<double>(extent)))) {
    throw IndexError(text("slice: ", count, " elements from ", start, " in steps of ", step,
                          " do not fit in an axis of size ", extent));
  }
  Shape shape = array.shape();
  Strides strides = array.strides();
  shape[axis] = count;
  strides[axis] *= step;
  return view_of(array, std::move(shape), std::move(strides),
                 count ? start * array.stride(axis) : 0);
}

Array select(const Array& array, int axis, std::int64_t index) {
  axis = checked_axis("index", axis, array.rank());
  const std::int64_t extent = array.extent(axis);
  if (index < -extent || index >= extent) {
    throw IndexError(
        text("index ", index, " is out of bounds for axis ", axis, " with size ", extent));
  }
  Shape shape = array.shape();
  Strides strides = array.strides();
  shape.erase(shape.begin() + axis);
  strides.erase(strides.begin() + axis);
  return view_of(array, std::move(shape), std::move(strides),
                 (index < 0 ? index + extent : index) * array.stride(axis));
}

Array permute_axes(const Array& array, const Axes& axes) {
  if (static_cast<int>(axes.size()) != array.rank()) {
    throw ValueError(text("transpose: ", axes.size(), " axes were given for an array of shape ",
                          describe(array.shape())));
  }
  Shape shape;
  Strides strides;
  for (const int axis : checked_axes("transpose", axes, array.rank())) {
    shape.push_back(array.extent(axis));
    strides.push_back(array.stride(axis));
  }
  return view_of(array, std::move(shape), std::move(strides));
}

Array transpose(const Array& array) {
  return view_of(array, {array.shape().rbegin(), array.shape().rend()},
                 {array.strides().rbegin(), array.strides().rend()});
}

Array swap_axes(const Array& array, int first, int second) {
  first = checked_axis("swap_axes", first, array.rank());
  second = checked_axis("swap_axes", second, array.rank());
  Shape shape = array.shape();
  Strides strides = array.strides();
  std::swap(shape[first], shape[second]);
  std::swap(strides[first], strides[second]);
  return view_of(array, std::move(shape), std::move(strides));
}

Array move_axis(const Array& array, int from, int to) {
  from = checked_axis("move_axis", from, array.rank());
  to = checked_axis("move_axis", to, array.rank());
  Axes axes = axes_in_order(array.rank());
  axes.erase(axes.begin() + from);
  axes.insert(axes.begin() + to, from);
  return permute_axes(array, axes);
}

Array flip(const Array& array, int axis) {
  const std::int64_t extent = array.extent(checked_axis("flip", axis, array.rank()));
  return slice(array, axis, extent - 1, extent, -1);
}

Array expand_axis(const Array& array, int axis) {
  axis = checked_axis("expand_dims", axis, array.rank() + 1);
  Shape shape = array.shape();
  Strides strides = array.strides();
  shape.insert(shape.begin() + axis, 1);
  strides.insert(strides.begin() + axis, 0);
  require_valid_shape("an array", shape);
  return view_of(array, std::move(shape), std::move(strides));
}

Array diagonal(const Array& array, std::int64_t above) {
  if (array.rank() < 2) {
    throw ValueError(text("diagonal needs two axes, not shape ", describe(array.shape())));
  }
  above = std::clamp(above, -array.extent(-2), array.extent(-1));
  const std::int64_t row = std::max<std::int64_t>(-above, 0);
  const std::int64_t column = std::max<std::int64_t>(above, 0);
  Shape shape(array.shape().begin(), array.shape().end() - 1);
  Strides strides(array.strides().begin(), array.strides().end() - 1);
  shape.back() = std::min(array.extent(-2) - row, array.extent(-1) - column);
  strides.back() += array.stride(-1);
  return view_of(array, std::move(shape), std::move(strides),
                 row * array.stride(-2) + column * array.stride(-1));
}

Shape broadcast_shapes(const Shape& a, const Shape& b, std::string_view operation) {
  Shape shape = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  auto extent = shape.rbegin();
  for (auto other = shorter.rbegin(); other != shorter.rend(); ++other, ++extent) {
    if (*extent == 1) *extent = *other;
    if (*other != 1 && *other != *extent) {
      throw ValueError(text(operation, ": shapes ", describe(a), " and ", describe(b),
                            " cannot be broadcast together. From the right, extents must be equal "
                            "or 1."));
    }
  }
  require_valid_shape("a broadcast array", shape);
  return shape;
}

Array broadcast_to(const Array& array, const Shape& shape) {
  require_valid_shape("a broadcast array", shape);
  const int added = static_cast<int>(shape.size()) - array.rank();
  Strides strides(shape.size(), 0);
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (added < 0 || (array.extent(axis) != 1 && array.extent(axis) != shape[axis + added])) {
      throw ValueError(text("cannot broadcast shape ", describe(array.shape()), " into shape ",
                            describe(shape)));
    }
    if (array.extent(axis) != 1) strides[axis + added] = array.stride(axis);
  }
  return view_of(array, shape, std::move(strides));
}

std::optional<Array> reshape_view(const Array& array, Shape shape, Order order) {
  shape = completed_shape(array, shape);
  if (array.is_contiguous(order)) return view_of(array, shape, contiguous_strides(shape, order));
  if (order == Order::row_major) {
    const auto reversed =
        reshape_view(transpose(array), {shape.rbegin(), shape.rend()}, Order::column_major);
    return reversed ? std::optional(transpose(*reversed)) : std::nullopt;
  }
  // Each new axis must lie within a run of old axes that step through memory as one.
  Strides strides(shape.size(), 0);
  int next = 0;
  std::int64_t left_in_run = 1;
  std::int64_t stride = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (; left_in_run % shape[axis] != 0; ++next) {
      if (array.extent(next) == 1) continue;
      if (left_in_run == 1) stride = array.stride(next);
      if (array.stride(next) != stride * left_in_run) return std::nullopt;
      left_in_run *= array.extent(next);
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left_in_run /= shape[axis];
  }
  return view_of(array, std::move(shape), std::move(strides));
}

Array reinterpret(const Array& array, DType dtype) {
  if (item_size(dtype) != item_size(array.dtype())) {
    throw TypeError(text("cannot view ", host_name_of(array.dtype()), " as ", host_name_of(dtype),
                         ": their sizes differ"));
  }
  require_dtype_support("a view", dtype, array.device());
  if (dtype != array.dtype()) readable(array);
  return {array.storage(), dtype, array.shape(), array.strides(), array.offset()};
}

Array complex_part(const Array& array, int part) {
  if (kind_of(array.dtype()) != Kind::complex) {
    throw TypeError(text(host_name_of(array.dtype()), " has no real and imaginary parts"));
  }
  Strides strides = array.strides();
  for (std::int64_t& stride : strides) stride *= 2;
  return {array.storage(), real_part_of(array.dtype()), array.shape(), std::move(strides),
          2 * array.offset() + part};
}

}  // namespace gpula
