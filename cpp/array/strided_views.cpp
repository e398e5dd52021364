#include "gpula/strided_views.hpp"

#include "array/access.hpp"
#include "array/storage.hpp"
#include "base/text.hpp"
#include "gpula/views.hpp"

namespace gpula {

Array as_strided(const Array& array, const Shape& shape, const Strides& strides) {
  require_valid_shape("as_strided", shape);
  if (shape.size() != strides.size()) {
    throw ValueError(text("as_strided: the shape ", describe(shape), " needs ", shape.size(),
                          " strides, not ", strides.size()));
  }
  // In doubles, which cannot overflow, and are exact within any storage.
  auto lowest = static_cast<double>(array.offset());
  double highest = lowest;
  Strides steps = strides;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] <= 1 || element_count(shape) == 0) steps[axis] = 1;
    const double span = static_cast<double>(shape[axis] - 1) * static_cast<double>(steps[axis]);
    (span < 0 ? lowest : highest) += span;
  }
  const std::int64_t stored = array.storage()->bytes() / item_size(array.dtype());
  if (element_count(shape) > 0 && (lowest < 0 || highest >= static_cast<double>(stored))) {
    throw ValueError(text("as_strided: with these strides, shape ", describe(shape),
                          " reaches outside the memory of the array, which has shape ",
                          describe(array.shape())));
  }
  readable(array);
  return {array.storage(), array.dtype(), shape, std::move(steps), array.offset()};
}

Array reinterpret_bytes(const Array& array, DType dtype) {
  const std::int64_t from = item_size(array.dtype());
  const std::int64_t to = item_size(dtype);
  if (from == to) return reinterpret(array, dtype);
  const auto resized = [&](std::int64_t count, const char* problem) {
    if (count * from % to == 0 && array.rank() > 0 &&
        (array.stride(-1) == 1 || array.extent(-1) <= 1)) {
      return count * from / to;
    }
    throw ValueError(text("cannot view ", host_name_of(array.dtype()), " as ", host_name_of(dtype),
                          " in shape ", describe(array.shape()), ": ", problem));
  };
  constexpr const char* kUnaligned = "the elements would not be aligned. View a copy.";
  Shape shape = array.shape();
  Strides strides = array.strides();
  const std::int64_t last =
      resized(shape.empty() ? 1 : shape.back(),
              "the last axis must be contiguous and hold whole elements of the new type");
  shape.back() = last;
  strides.back() = 1;
  for (std::size_t axis = 0; axis + 1 < shape.size(); ++axis) {
    strides[axis] = shape[axis] > 1 ? resized(strides[axis], kUnaligned) : 1;
  }
  const std::int64_t offset = resized(array.offset(), kUnaligned);
  require_dtype_support("a view", dtype, array.device());
  readable(array);
  return {array.storage(), dtype, std::move(shape), std::move(strides), offset};
}

}  // namespace gpula
