// Two-sided reductions to a band: see kernels/spectral/band_reduction.cl.

#include <cmath>

#include "array/access.hpp"
#include "device/progress.hpp"
#include "factor/stack_kernels.hpp"
#include "factor/stacks.hpp"
#include "gemm/gemm.hpp"
#include "gpula/views.hpp"
#include "spectral/tridiagonal.hpp"

namespace gpula {
namespace {

// Columns of updates that are gathered for one product.
constexpr std::int64_t kDeferred = 32;

// `sides` is a symmetric matrix, or a matrix and a copy of its transpose: with both, every product
// with a vector runs along contiguous columns.
BandReduction reduce_to_band(const std::vector<Array>& sides) {
  const Array& a = sides[0];
  const bool symmetric = sides.size() == 1;
  const std::int64_t count = a.extent(0);
  const std::int64_t n = a.extent(1);
  BandReduction result{zero_stack(a, symmetric ? n : 2 * n, 2), {}};
  for (const Array& side : sides) result.reflectors.push_back(zero_stack(side, n, n));
  const std::array factors{new_stack(a, n, kDeferred), new_stack(a, n, kDeferred)};
  const Array products = new_stack(a, n + kDeferred, 1);
  const Array taus = empty({count}, a.dtype(), a.device());
  const auto program_for = [&](std::int64_t group) {
    return StackProgram(Program("spectral/band_reduction.cl")
                            .define("SYMMETRIC", symmetric)
                            .define("DEFERRED", kDeferred),
                        a, group);
  };
  const StackProgram per_matrix = program_for(column_group(a));
  const StackProgram per_column = program_for(std::min<std::int64_t>(128, column_group(a)));
  Progress progress("Reducing to a band");

  std::int64_t used = 0;
  for (std::int64_t column = 0; column < n; ++column) {
    const std::int64_t rest = n - column - 1;
    for (std::size_t side = 0; side < sides.size(); ++side) {
      const std::int64_t row = symmetric || side == 1 ? column + 1 : column;
      const Array& own = factors[side];
      const Array& other = factors[1 - side];
      per_matrix.kernel("find_reflector")
          .run({count, n * kDeferred}, sides[side], Written{own}, other,
               Written{result.reflectors[side]}, Written{result.band}, Written{taus}, to_int(n),
               to_int(row), to_int(column), to_int(used));
      if (rest == 0) break;
      per_column.kernel("multiply_columns")
          .run({count * (rest + used), rest}, sides[side], own, Written{products}, to_int(n),
               to_int(row), to_int(column), to_int(used));
      per_matrix.kernel("record_update")
          .run({count, n * kDeferred}, Written{own}, Written{other}, products, taus, to_int(n),
               to_int(column), to_int(used));
      used += symmetric ? 2 : 1;
    }
    if (used < kDeferred) continue;
    const auto remaining = [&](std::size_t side) {
      return block(factors[side], column + 1, rest, 0, kDeferred);
    };
    for (std::size_t side = 0; side < sides.size(); ++side) {
      multiply_add(block(sides[side], column + 1, rest, column + 1, rest), remaining(side),
                   matrix_transpose(remaining(1 - side)), -1, 1);
    }
    used = 0;
    progress.reach(1 - std::pow(static_cast<double>(rest) / static_cast<double>(n), 3));
  }
  result.reflectors.back() = block(result.reflectors.back(), 1, n - 1, 0, n - 1);
  return result;
}

}  // namespace

BandReduction tridiagonalise(const Array& a) { return reduce_to_band({a}); }

BandReduction bidiagonalise(const Array& a) {
  return reduce_to_band({a, working_copy(matrix_transpose(a))});
}

}  // namespace gpula
