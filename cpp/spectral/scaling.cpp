#include "spectral/scaling.hpp"

#include <algorithm>

#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "ops/host_vectors.hpp"
#include "ops/numerics.hpp"

namespace gpula {

#include "spectral/exponents.shared.cl"

Scaled scaled_copy(std::string_view complaint, const Array& stack, bool is_hermitian) {
  constexpr std::int64_t kStrip = 8;
  constexpr std::int64_t kMostReaders = 1 << 17;
  const std::int64_t count = stack.extent(0);
  const std::int64_t n = stack.extent(1);
  const std::int64_t cells = ceil_div(n, kStrip) * kStrip * n;
  const std::int64_t readers = std::min(kStrip * ceil_div(cells, 8 * kStrip), kMostReaders);
  const StackProgram program(Program("spectral/scaling.cl").define("STRIP", kStrip), stack);

  const std::vector<int> least(count, kAllZero);
  const Scaled scaled{new_stack(stack, n, n), upload(least.data(), {count}, DType::int32,
                                                     Order::row_major, stack.device())};
  program.kernel("find_exponents")
      .run_items(count * readers, cells / readers + 1, stack, count, to_int(n), int{is_hermitian},
                 cells, readers, Written{scaled.exponents});
  program.kernel("copy_scaled")
      .run_items(count * cells, 2, stack, count, to_int(n), int{is_hermitian}, cells,
                 scaled.exponents, Written{scaled.matrices});
  const std::vector<int> exponents = fetch<int>(scaled.exponents, DType::int32);
  if (std::count(exponents.begin(), exponents.end(), kNotFinite) > 0) refuse_non_finite(complaint);
  return scaled;
}

}  // namespace gpula
