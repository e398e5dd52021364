#include <cstring>
#include <memory>
#include <utility>

#include "array/access.hpp"
#include "array/host_conversion.hpp"
#include "base/text.hpp"
#include "device/transfers.hpp"
#include "device/warning_flags.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "lazy/blockwise.hpp"
#include "lazy/expression.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {
namespace {

// Conversions pass through a buffer of this many elements, not through a second whole array.
constexpr std::int64_t kConversionBlock = std::int64_t{1} << 22;

void download_bytes(const Array& dense, void* data) {
  std::shared_ptr<const Buffer> buffer;
  try {
    buffer = readable(dense);
  } catch (const MemoryError&) {
    if (download_blockwise(dense, data)) return;
    throw;
  }
  context_of(dense).transfers().download(*buffer, dense.offset() * item_size(dense.dtype()), data,
                                         dense.bytes());
}

void download_dense(const Array& dense, void* data, DType wanted) {
  if (wanted == dense.dtype()) return download_bytes(dense, data);
  const std::int64_t size = item_size(dense.dtype());
  std::vector<char> block(std::min(dense.size(), kConversionBlock) * size);
  for (std::int64_t done = 0; done < dense.size(); done += kConversionBlock) {
    const std::int64_t count = std::min(kConversionBlock, dense.size() - done);
    download_bytes({dense.storage(), dense.dtype(), {count}, {1}, dense.offset() + done},
                   block.data());
    convert_on_host(block.data(), dense.dtype(),
                    static_cast<char*>(data) + done * item_size(wanted), wanted, count);
  }
}

// One element that is a pending copy of another, as x[i] is, is read where it stands.
bool download_uncopied(const Array& element, void* data, std::optional<DType> wanted) {
  Context& context = context_of(element);
  // The wait is made with the graph's lock held, so it must be short.
  if (!context.main_queue().is_nearly_idle() || context.is_queue_shared()) return false;
  {
    const std::lock_guard lock(element.storage()->graph().mutex);
    const Expression* copy = expression_of(*element.storage());
    if (!copy || copy->operation->name != "convert" || element_count(copy->shape()) != 1)
      return false;
    const Array source = std::get<Array>(copy->operands[0]);
    const bool is_plain = source.dtype() == element.dtype() && source.dtype() != DType::boolean;
    if (!is_plain || source.dtype() != copy->result_dtype || source.storage()->pending())
      return false;
    download_dense(source, data, wanted.value_or(source.dtype()));
  }
  context.warnings().deliver();
  return true;
}

// Downloads all the memory that a view spans, and picks its elements out, first axis fastest, on
// the host. That needs no room on the device.
void download_span(const Array& view, void* data, DType wanted) {
  std::int64_t first = view.offset();
  std::int64_t count = 1;
  for (int axis = 0; axis < view.rank(); ++axis) {
    const std::int64_t reach = (view.extent(axis) - 1) * view.stride(axis);
    first += std::min<std::int64_t>(reach, 0);
    count += std::abs(reach);
  }
  const std::int64_t size = item_size(wanted);
  std::vector<char> span(count * size);
  download_dense({view.storage(), view.dtype(), {count}, {1}, first}, span.data(), wanted);
  Shape index(view.rank(), 0);
  std::int64_t at = view.offset() - first;
  for (std::int64_t done = 0, all = view.size(); done < all; ++done) {
    std::memcpy(static_cast<char*>(data) + done * size, &span[at * size], size);
    for (int axis = 0; axis < view.rank(); ++axis) {
      at += view.stride(axis);
      if (++index[axis] < view.extent(axis)) break;
      at -= std::exchange(index[axis], 0) * view.stride(axis);
    }
  }
}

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
  if (array.size() == 1 && download_uncopied(array, data, wanted)) return;
  const DType dtype = wanted.value_or(array.dtype());
  std::optional<Array> dense;
  try {
    dense = contiguous(array, order);
    readable(*dense);
  } catch (const MemoryError&) {
    dense.reset();
  }
  if (dense) {
    download_dense(*dense, data, dtype);
  } else {
    download_span(order == Order::column_major ? array : transpose(array), data, dtype);
  }
  context_of(array).warnings().deliver();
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
  return send(values, shape, like.dtype(), like.device());
}

Array send(const std::vector<std::int64_t>& values, const Shape& shape, const Array& like) {
  return upload(values.data(), shape, DType::int64, Order::row_major, like.device());
}

}  // namespace gpula
