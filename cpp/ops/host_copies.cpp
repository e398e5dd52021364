#include <memory>

#include "array/access.hpp"
#include "array/host_conversion.hpp"
#include "base/text.hpp"
#include "device/transfers.hpp"
#include "gpula/elementwise.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

// Conversions pass through a buffer of this many elements, not through a second whole array.
constexpr std::int64_t kConversionBlock = std::int64_t{1} << 22;

}  // namespace

Array upload(const void* data, const Shape& shape, DType dtype, Order order, const Device& device,
             std::optional<DType> stored) {
  Array array = empty(shape, stored.value_or(dtype), device, order);
  Transfers& transfers = context_of(device).transfers();
  const std::shared_ptr<Buffer> buffer = writable(array);
  if (array.dtype() == dtype) {
    transfers.upload(*buffer, 0, data, array.bytes());
    return array;
  }
  const std::int64_t size = item_size(array.dtype());
  std::vector<char> block(std::min(array.size(), kConversionBlock) * size);
  for (std::int64_t done = 0; done < array.size(); done += kConversionBlock) {
    const std::int64_t count = std::min(kConversionBlock, array.size() - done);
    convert_on_host(static_cast<const char*>(data) + done * item_size(dtype), dtype, block.data(),
                    array.dtype(), count);
    transfers.upload(*buffer, done * size, block.data(), count * size);
  }
  return array;
}

void download(const Array& array, void* data, Order order, std::optional<DType> wanted) {
  if (array.size() == 0) return;
  const Array dense = contiguous(array, order);
  Transfers& transfers = context_of(dense).transfers();
  const std::shared_ptr<Buffer> buffer = readable(dense);
  const std::int64_t size = item_size(dense.dtype());
  if (!wanted || wanted == dense.dtype()) {
    return transfers.download(*buffer, dense.offset() * size, data, dense.bytes());
  }
  std::vector<char> block(std::min(dense.size(), kConversionBlock) * size);
  for (std::int64_t done = 0; done < dense.size(); done += kConversionBlock) {
    const std::int64_t count = std::min(kConversionBlock, dense.size() - done);
    transfers.download(*buffer, (dense.offset() + done) * size, block.data(), count * size);
    convert_on_host(block.data(), dense.dtype(),
                    static_cast<char*>(data) + done * item_size(*wanted), *wanted, count);
  }
}

Scalar item(const Array& array) {
  if (array.size() != 1) {
    throw ValueError(text("only an array of one element can become a number, not one of shape ",
                          describe(array.shape())));
  }
  std::array<double, 2> element{};
  download(array, element.data(), Order::row_major);
  return {array.dtype(), element.data()};
}

Array to_device(const Array& array, const Device& device) {
  if (&device == &array.device()) return array;
  require_dtype_support("the moved array", array.dtype(), device);
  const Order order = array.nearest_order();
  std::vector<char> bytes(array.bytes());
  download(array, bytes.data(), order);
  return upload(bytes.data(), array.shape(), array.dtype(), order, device);
}

Array send(const std::vector<double>& values, const Shape& shape, const Array& like) {
  return upload(values.data(), shape, DType::float64, Order::row_major, like.device(),
                like.dtype());
}

Array send(const std::vector<std::int64_t>& values, const Shape& shape, const Array& like) {
  return upload(values.data(), shape, DType::int64, Order::row_major, like.device());
}

}  // namespace gpula
