#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpula/devices.hpp"
#include "gpula/dtype.hpp"
#include "gpula/error.hpp"
#include "gpula/scalar.hpp"

namespace gpula {

using Shape = std::vector<std::int64_t>;
/// In elements. A stride may be zero or negative.
using Strides = std::vector<std::int64_t>;
/// Negative axes count from the end.
using Axes = std::vector<int>;

inline constexpr int kMaxRank = 32;

/// `row_major` is NumPy's default and `column_major` is R's.
enum class Order : std::uint8_t { row_major, column_major };

class Storage;

/// A strided view of device memory, of any rank. Copies of an Array share that memory.
class Array {
 public:
  /// Never changed, so that copies of an array, and results laid out like it, can share one.
  struct Layout {
    Shape shape;
    Strides strides;
  };

  Array(std::shared_ptr<Storage> storage, DType dtype, Shape shape, Strides strides,
        std::int64_t offset);
  Array(std::shared_ptr<Storage> storage, DType dtype, std::shared_ptr<const Layout> layout,
        std::int64_t offset);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return layout_->shape; }
  const Strides& strides() const { return layout_->strides; }
  const std::shared_ptr<const Layout>& layout() const { return layout_; }
  std::int64_t offset() const { return offset_; }
  int rank() const { return static_cast<int>(shape().size()); }
  std::int64_t extent(int axis) const { return shape()[axis < 0 ? axis + rank() : axis]; }
  std::int64_t stride(int axis) const { return strides()[axis < 0 ? axis + rank() : axis]; }
  std::int64_t size() const;
  std::int64_t bytes() const { return size() * item_size(dtype_); }
  const Device& device() const;
  const std::shared_ptr<Storage>& storage() const { return storage_; }

  bool is_contiguous(Order order) const;
  /// `column_major` if the first axis runs faster than the last.
  Order nearest_order() const;

 private:
  std::shared_ptr<Storage> storage_;
  std::shared_ptr<const Layout> layout_;
  std::int64_t offset_;
  DType dtype_;
};

/// "2 x 3" in R and "(2, 3)" elsewhere, for messages.
std::string describe(const Shape& shape);

// Creation

/// The type for data whose type the user did not state: `dtype`, or its single-precision form,
/// with one warning, on a device without doubles.
DType default_dtype(DType dtype, const Device& device);

Array empty(const Shape& shape, DType dtype, const Device& device, Order order = Order::row_major);
Array full(const Shape& shape, const Scalar& value, DType dtype, const Device& device,
           Order order = Order::row_major);
/// The int64 vector 0, 1, ... Element-wise work on it, or on any view of it, takes no memory.
Array iota(std::int64_t length, const Device& device);

// Transfers. Each returns when the host's memory is no longer needed.

/// Uploads contiguous host data. If `stored` is given the data is converted to it on the way,
/// which is how doubles reach a device that has none.
Array upload(const void* data, const Shape& shape, DType dtype, Order order, const Device& device,
             std::optional<DType> stored = std::nullopt);
/// Fills contiguous host memory, converting to `wanted` if that is given.
void download(const Array& array, void* data, Order order,
              std::optional<DType> wanted = std::nullopt);
/// The value of an array of one element.
Scalar item(const Array& array);
/// `array` itself if it is on `device`, else a copy there.
Array to_device(const Array& array, const Device& device);

// Waiting

/// Computes the arrays and waits for their devices.
void synchronize(const std::vector<Array>& arrays);
/// Computes each pending result that no other consumes, and waits for every device in use.
void synchronize();

/// The `cl_mem` behind `array`, in which the array starts at element `offset()`. Outside code may
/// write to it through `native_queue`, so from now on work that reads it is not deferred.
void* native_buffer(const Array& array);

}  // namespace gpula
