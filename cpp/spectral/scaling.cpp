#include "spectral/scaling.hpp"

#include <algorithm>

#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {

namespace {

#include "spectral/exponents.shared.cl"

constexpr std::int64_t kStrip = 8;

StackKernel scaling_kernel(std::string_view name, const Array& stack) {
  return StackProgram(Program("spectral/scaling.cl").define("STRIP", kStrip), stack).kernel(name);
}

std::int64_t cells_of(const Array& stack) {
  return ceil_div(stack.extent(1), kStrip) * kStrip * stack.extent(2);
}

Array least_exponents(const Array& stack) {
  const std::vector<int> least(stack.extent(0), kAllZero);
  return upload(least.data(), {stack.extent(0)}, DType::int32, Order::row_major, stack.device());
}

}  // namespace

Scaling::Scaling(std::string_view complaint, const Array& stack, bool is_hermitian)
    : stack_(stack), is_hermitian_(is_hermitian), exponents_(least_exponents(stack)) {
  // Each ends with an atomic operation on its matrix's exponent, and those take turns.
  constexpr std::int64_t kMostReaders = 1 << 16;
  const std::int64_t count = stack.extent(0);
  const std::int64_t cells = cells_of(stack);
  const std::int64_t readers = std::min(kStrip * ceil_div(cells, 8 * kStrip), kMostReaders);
  scaling_kernel("find_exponents", stack)
      .run_items(count * readers, cells / readers + 1, stack, count, to_int(stack.extent(1)),
                 to_int(stack.extent(2)), int{is_hermitian}, cells, readers, Written{exponents_});
  const std::vector<int> found = fetch<int>(exponents_, DType::int32);
  if (std::count(found.begin(), found.end(), kNotFinite) > 0) refuse_non_finite(complaint);
}

Array Scaling::working_copy() const {
  const std::int64_t count = stack_.extent(0);
  Array scaled = new_stack(stack_, stack_.extent(1), stack_.extent(2));
  scaling_kernel("copy_scaled", stack_)
      .run_items(count * cells_of(stack_), 2, stack_, count, to_int(stack_.extent(1)),
                 to_int(stack_.extent(2)), int{is_hermitian_}, cells_of(stack_), exponents_,
                 Written{scaled});
  return scaled;
}

}  // namespace gpula
