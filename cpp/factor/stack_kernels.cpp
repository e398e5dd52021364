#include "factor/stack_kernels.hpp"

#include <algorithm>

namespace gpula {

#include "factor/layout.shared.cl"

namespace {

std::int64_t allowed_group(const Device& device, std::int64_t group) {
  if (device.type == DeviceType::cpu) return 1;
  while (group > std::min(device.max_group_size, device.max_item_sizes[0])) group /= 2;
  return group;
}

Module stack_module(Program program, const Array& like, std::int64_t group) {
  const DType dtype = like.dtype();
  program.define("T", kernel_type(dtype))
      .define("REAL", kernel_type(real_part_of(dtype)))
      .define("COMPLEX", kind_of(dtype) == Kind::complex)
      .define("TILE", kTile)
      .define("SIDES", kSides)
      .define("CAPABILITY", like.device().compute_capability);
  return {like.device(), program, allowed_group(like.device(), group)};
}

}  // namespace

StackProgram::StackProgram(Program program, const Array& like, std::int64_t group)
    : dtype_(like.dtype()), module_(stack_module(std::move(program), like, group)) {}

StackProgram::StackProgram(Program program, const Array& like, const GroupCheck& check,
                           std::int64_t group)
    : StackProgram(std::move(program), like,
                   trusted_group_size(like.device(), check, allowed_group(like.device(), group))) {}

void StackKernel::add(Arguments& arguments, const Array& array, bool written) {
  written ? arguments.add(writable(array)) : arguments.add(readable(array));
  if (array.rank() != 3) return;
  arguments.add(StackLayout{array.offset(), array.stride(0), array.stride(1), array.stride(2)});
}

void StackKernel::add(Arguments& arguments, const Scalar& value) const {
  arguments.add_bytes(value.to(dtype_).data(), item_size(dtype_));
}

}  // namespace gpula
