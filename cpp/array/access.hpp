#pragma once

#include <string_view>

#include "device/kernel.hpp"
#include "gpula/array.hpp"

/// What the code that launches kernels on arrays needs.
namespace gpula {

/// The memory behind `array`, computed if it was pending. The array starts at element `offset()`.
std::shared_ptr<const Buffer> readable(const Array& array);
/// The same for a kernel that writes: pending results that read this memory are computed first.
std::shared_ptr<Buffer> writable(const Array& array);

/// Spares indexing its check of a new array of integers, all of which lie from `least` to `most`.
void promise_bounds(const Array& integers, std::int64_t least, std::int64_t most);

inline Context& context_of(const Array& array) { return context_of(array.device()); }

/// The OpenCL C type. Booleans are `uchar`, R's types `int`, and complex numbers two-vectors.
const char* kernel_type(DType dtype);

// Each check throws an error whose message starts with `operation`.

/// Returns the axis counted from 0.
int checked_axis(std::string_view operation, int axis, int rank);
/// Also refuses an axis that is given twice.
Axes checked_axes(std::string_view operation, const Axes& axes, int rank);
void require_same_device(std::string_view operation, const Array& a, const Array& b);
void require_dtype_support(std::string_view operation, DType dtype, const Device& device);
/// Refuses a broadcast view, several of whose elements are one place in memory.
void require_distinct_elements(std::string_view operation, const Array& target);

/// Refuses a negative extent, too many axes, and more elements than 64 bits can count.
void require_valid_shape(std::string_view operation, const Shape& shape);

/// float64, or float32 on a device without doubles.
DType widest_real(const Device& device);
/// The name that the user would type: "double" in R, "float64" elsewhere.
const char* host_name_of(DType dtype);

std::int64_t element_count(const Shape& shape);
Strides contiguous_strides(const Shape& shape, Order order);

using SharedLayout = std::shared_ptr<const Array::Layout>;
SharedLayout new_layout(Shape shape, Strides strides);
SharedLayout dense_layout(Shape shape, Order order);

}  // namespace gpula
