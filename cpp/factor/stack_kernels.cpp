#include "factor/stack_kernels.hpp"

#include <algorithm>

namespace gpula {

std::int64_t column_group(const Array& stack) {
  const Device& device = stack.device();
  const auto fits = [&](std::int64_t group) {
    return group <= std::min(device.max_group_size, device.max_item_sizes[0]) &&
           (group + 8) * kLeaf * item_size(stack.dtype()) <= device.local_memory_bytes;
  };
  std::int64_t group = stack.extent(1) > 2048 ? 1024 : stack.extent(1) > 64 ? 256 : 64;
  while (group > 1 && !fits(group)) group /= 2;
  return group;
}

StackProgram::StackProgram(std::string_view file, const Array& like, std::int64_t group)
    : context_(context_of(like)),
      program_(file),
      dtype_(like.dtype()),
      group_(like.device().type == DeviceType::cpu ? 1
             : group > 256                         ? group
                           : std::min(group, usual_group_size(like.device()))) {
  program_.define("T", kernel_type(dtype_)).define("GROUP", group_);
  program_.define("TILE", kTile).define("LEAF", kLeaf);
}

StackProgram& StackProgram::define(std::string_view name, std::int64_t value) {
  program_.define(name, value);
  return *this;
}

void StackProgram::add(Arguments& arguments, const Array& array, bool written) {
  arguments.add(written ? writable(array) : readable(array));
  if (array.rank() != 3) return;
  arguments.add(std::array{array.offset(), array.stride(0), array.stride(1), array.stride(2)});
}

void StackProgram::add(Arguments& arguments, const Scalar& value) const {
  arguments.add_bytes(value.to(dtype_).data(), item_size(dtype_));
}

}  // namespace gpula
