#include "device/arguments.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace gpula {

// Growing step by step would be a good part of a tiny operation's time.
Arguments::Arguments() {
  bytes_.reserve(256);
  sizes_.reserve(24);
  buffers_.reserve(6);
}

Arguments& Arguments::add_bytes(const void* value, std::size_t size) {
  bytes_.append(static_cast<const char*>(value), size);
  sizes_.push_back(size);
  return *this;
}

Arguments& Arguments::add_buffer(BufferUse use) {
  add(use.buffer->handle());
  buffers_.push_back(std::move(use));
  return *this;
}

void Arguments::bind(cl_kernel kernel, std::string_view kernel_name, cl_uint first) const {
  std::size_t position = 0;
  for (cl_uint index = 0; index < sizes_.size(); position += sizes_[index++]) {
    // Drivers read the value as its own type, so it must be aligned.
    alignas(cl_double16) std::array<char, sizeof(cl_double16)> aligned;
    const std::size_t size = sizes_[index];
    const char* value = &bytes_[position];
    if (size <= aligned.size()) {
      std::copy_n(value, size, aligned.data());
      value = aligned.data();
    }
    const cl_int status = cl().clSetKernelArg(kernel, first + index, size, value);
    if (status != CL_SUCCESS) {
      check_status(status, text("setting argument ", index + 1, " of kernel ", kernel_name));
    }
  }
}

}  // namespace gpula
