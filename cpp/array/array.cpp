#include "gpula/array.hpp"

#include <algorithm>
#include <numeric>

#include "array/access.hpp"
#include "array/storage.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "discovery/doubles.hpp"

namespace gpula {

Array::Array(std::shared_ptr<Storage> storage, DType dtype, Shape shape, Strides strides,
             std::int64_t offset)
    : Array(std::move(storage), dtype, new_layout(std::move(shape), std::move(strides)), offset) {}

Array::Array(std::shared_ptr<Storage> storage, DType dtype, std::shared_ptr<const Layout> layout,
             std::int64_t offset)
    : storage_(std::move(storage)), layout_(std::move(layout)), offset_(offset), dtype_(dtype) {}

SharedLayout new_layout(Shape shape, Strides strides) {
  return std::make_shared<const Array::Layout>(Array::Layout{std::move(shape), std::move(strides)});
}

SharedLayout dense_layout(Shape shape, Order order) {
  Strides strides = contiguous_strides(shape, order);
  return new_layout(std::move(shape), std::move(strides));
}

std::int64_t Array::size() const { return element_count(shape()); }

const Device& Array::device() const { return storage_->device(); }

bool Array::is_contiguous(Order order) const {
  if (size() == 0) return true;
  std::int64_t dense = 1;
  for (int i = 0; i < rank(); ++i) {
    const int axis = order == Order::column_major ? i : rank() - 1 - i;
    if (extent(axis) > 1 && stride(axis) != dense) return false;
    dense *= extent(axis);
  }
  return true;
}

Order Array::nearest_order() const {
  std::int64_t first = 0;
  std::int64_t last = 0;
  for (int axis = 0; axis < rank(); ++axis) {
    if (extent(axis) < 2 || stride(axis) == 0) continue;
    last = std::abs(stride(axis));
    if (first == 0) first = last;
  }
  return first < last ? Order::column_major : Order::row_major;
}

std::string describe(const Shape& shape) {
  std::vector<std::string> extents;
  for (const std::int64_t extent : shape) extents.push_back(std::to_string(extent));
  if (host().language == Dialect::r) return shape.empty() ? "1" : join(extents, " x ");
  return '(' + join(extents) + (shape.size() == 1 ? ",)" : ")");
}

std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

Strides contiguous_strides(const Shape& shape, Order order) {
  Strides strides(shape.size());
  std::int64_t stride = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = order == Order::column_major ? i : shape.size() - 1 - i;
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

DType widest_real(const Device& device) {
  return device.has_double ? DType::float64 : DType::float32;
}

DType default_dtype(DType dtype, const Device& device) {
  if (device.has_double || !needs_double(dtype)) return dtype;
  warn_once(text(device.id, " has no double precision, so data of unstated type is held there as ",
                 host_name_of(DType::float32), ", which has about 7 digits. For doubles, ",
                 how_to_get_doubles(device), "."));
  return dtype == DType::float64 ? DType::float32 : DType::complex64;
}

Array empty(const Shape& shape, DType dtype, const Device& device, Order order) {
  require_valid_shape("a new array", shape);
  require_dtype_support("a new array", dtype, device);
  return {Storage::allocate(device, element_count(shape) * item_size(dtype)), dtype, shape,
          contiguous_strides(shape, order), 0};
}

}  // namespace gpula
