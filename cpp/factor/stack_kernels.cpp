#include "factor/stack_kernels.hpp"

#include <algorithm>

namespace gpula {

#include "factor/layout.shared.cl"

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

StackProgram::StackProgram(Program program, const Array& like, std::int64_t group)
    : dtype_(like.dtype()),
      module_(like.device(),
              program.define("T", kernel_type(dtype_)).define("TILE", kTile).define("LEAF", kLeaf),
              like.device().type == DeviceType::cpu ? 1
              : group > 256                         ? group
                            : std::min(group, usual_group_size(like.device()))) {}

void StackKernel::add(Arguments& arguments, const Array& array, bool written) {
  written ? arguments.add(writable(array)) : arguments.add(readable(array));
  if (array.rank() != 3) return;
  arguments.add(StackLayout{array.offset(), array.stride(0), array.stride(1), array.stride(2)});
}

void StackKernel::add(Arguments& arguments, const Scalar& value) const {
  arguments.add_bytes(value.to(dtype_).data(), item_size(dtype_));
}

}  // namespace gpula
