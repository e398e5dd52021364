#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "device/pool.hpp"

namespace gpula {

/// As the structs of kernels/*/*.shared.cl spell OpenCL's `long`.
using int64 = std::int64_t;

/// A kernel's arguments, in order. OpenCL's `long` is std::int64_t.
class Arguments {
 public:
  struct BufferUse {
    std::shared_ptr<const Buffer> buffer;
    bool writes;
  };

  Arguments();

  Arguments& add_bytes(const void* value, std::size_t size);
  /// Each keeps the buffer out of the pool until the launch is enqueued.
  Arguments& add(std::shared_ptr<const Buffer> read) {
    return add_buffer({std::move(read), false});
  }
  Arguments& add(std::shared_ptr<Buffer> written) { return add_buffer({std::move(written), true}); }
  template <typename T, typename = std::enable_if_t<std::is_trivially_copyable_v<T>>>
  Arguments& add(const T& value) {
    static_assert(!std::is_same_v<T, bool>, "a kernel cannot take a bool");
    return add_bytes(&value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): cl_mem is a pointer
  }
  template <typename... Values>
  static Arguments of(const Values&... values) {
    Arguments arguments;
    (arguments.add(values), ...);
    return arguments;
  }

  std::int64_t bytes() const { return static_cast<std::int64_t>(bytes_.size()); }
  const std::vector<BufferUse>& buffers() const { return buffers_; }
  /// Sets the kernel's arguments from number `first` on.
  void bind(cl_kernel kernel, std::string_view kernel_name, cl_uint first) const;

 private:
  Arguments& add_buffer(BufferUse use);

  std::string bytes_;
  std::vector<std::size_t> sizes_;
  std::vector<BufferUse> buffers_;
};

}  // namespace gpula
