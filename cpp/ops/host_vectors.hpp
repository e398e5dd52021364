#pragma once

#include <vector>

#include "gpula/array.hpp"

/// Small results that the host works on, and its answers to them.
namespace gpula {

/// In row-major order.
template <typename Value = double>
std::vector<Value> fetch(const Array& array, DType dtype = DType::float64) {
  std::vector<Value> values(array.size());
  download(array, values.data(), Order::row_major, dtype);
  return values;
}
inline Array send(const std::vector<double>& values, const Shape& shape, DType dtype,
                  const Device& device) {
  return upload(values.data(), shape, DType::float64, Order::row_major, device, dtype);
}
/// Row-major `values` with the type and device of `like`.
Array send(const std::vector<double>& values, const Shape& shape, const Array& like);
Array send(const std::vector<std::int64_t>& values, const Shape& shape, const Array& like);

}  // namespace gpula
