#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// `start + i * step` for i below `length`.
Array arange(const Scalar& start, const Scalar& step, std::int64_t length, DType dtype,
             const Device& device);
Array linspace(const Scalar& start, const Scalar& stop, std::int64_t length, bool endpoint,
               DType dtype, const Device& device);
/// Ones on the diagonal that lies `above` places above the main one.
Array eye(std::int64_t rows, std::int64_t columns, std::int64_t above, DType dtype,
          const Device& device, Order order = Order::row_major);
/// Copies with zeros above, or below, a diagonal of the last two axes.
Array lower_triangle(const Array& array, std::int64_t above = 0);
Array upper_triangle(const Array& array, std::int64_t above = 0);

/// Joins along an existing axis, promoting types. R's results are column-major.
Array concatenate(const std::vector<Array>& arrays, int axis, Dialect dialect = Dialect::numpy);
/// Repeats the whole array along each axis, as NumPy's `tile`.
Array tile(const Array& array, const Shape& repetitions);
Array roll(const Array& array, std::int64_t shift, int axis);

}  // namespace gpula
