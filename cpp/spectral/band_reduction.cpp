// LAPACK's sytrd, hetrd and gebrd: see kernels/spectral/band_reduction.cl.

#include <algorithm>
#include <cmath>

#include "device/progress.hpp"
#include "factor/cooperation.hpp"
#include "factor/panels.hpp"
#include "factor/stacks.hpp"
#include "gemm/gemm.hpp"
#include "gpula/elementwise.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "spectral/tridiagonal.hpp"

namespace gpula {

namespace {

// Columns of updates that are gathered for one product.
constexpr std::int64_t kDeferred = 64;
// As the kernel's enum lists them.
constexpr std::int64_t kVectors = 4;

bool reduces_to_band_correctly(const Device& device);

const GroupCheck kBandCheck{"reductions to a band", reduces_to_band_correctly};

// Enough for each to have a round of columns, and one alone where sharing costs more than it saves.
std::int64_t groups_to_a_matrix(const Array& a, std::int64_t columns) {
  if (columns <= 64) return 1;
  const std::int64_t most = ceil_div(a.device().multiprocessors, a.extent(0));
  return std::min(most, ceil_div(columns + kDeferred, 8));
}

// With both a matrix and a copy of its adjoint, every product with a vector runs along contiguous
// columns.
BandReduction reduce_by_panels(const Array& a, bool symmetric, Cooperation& cooperation) {
  const std::int64_t n = a.extent(1);
  std::vector<Array> sides{a};
  if (!symmetric) sides.push_back(working_copy(conjugate_transpose(a)));
  const std::int64_t band_rows = symmetric ? n : 2 * n;
  const Array band =
      matrix_transpose(full({a.extent(0), 2, band_rows}, 0, real_part_of(a.dtype()), a.device()));
  const std::array factors{new_stack(a, n, kDeferred), new_stack(a, n, kDeferred)};
  const Array vectors = new_stack(a, n + kDeferred + 1, kVectors);
  Program program("spectral/band_reduction.cl");
  program.define("DEFERRED", kDeferred).define("BATCH", a.dtype() == DType::complex128 ? 8 : 16);
  const StackKernel kernel =
      StackProgram(program, a, kBandCheck, panel_group(a, 512)).kernel("reduce_to_band");

  Progress progress("Reducing to a band");
  const std::int64_t reflections = band_rows - 1;
  const std::int64_t run = symmetric ? kDeferred / 2 : kDeferred;
  const auto column_of = [&](std::int64_t reflection) {
    return symmetric ? reflection : reflection / 2;
  };
  for (std::int64_t first = 0; first == 0 || first < reflections; first += run) {
    const std::int64_t count = std::min(run, reflections - first);
    const std::int64_t columns = n - column_of(first);
    const std::int64_t parts = groups_to_a_matrix(a, columns);
    cooperation.run(kernel,
                    {a.extent(0), parts, 2 * count + (first == 0 ? 1 : 0),
                     columns * (columns + kDeferred) / parts, 0},
                    Written{a}, Written{sides.back()}, Written{factors[0]}, Written{factors[1]},
                    Written{vectors}, Written{reshape(matrix_transpose(band), {-1})},
                    to_int(band_rows), to_int(n), int{symmetric}, to_int(first));
    if (first + count == reflections) break;
    const std::int64_t next = column_of(first + count);
    const auto remaining = [&](std::size_t side) {
      return block(factors[side], next, n - next, 0, kDeferred);
    };
    for (std::size_t side = 0; side < sides.size(); ++side) {
      multiply_add(block(sides[side], next, n - next, next, n - next), remaining(side),
                   adjoint(remaining(1 - side)), -1, 1);
    }
    progress.reach(share_factored(next, n));
  }
  sides.back() = block(sides.back(), 1, n - 1, 0, n - 1);
  return {band, sides};
}

// A wait that is given up spoils the matrix, so groups that share one work on a copy.
BandReduction reduce_to_band(const Array& a, bool symmetric) {
  const bool is_shared = groups_to_a_matrix(a, a.extent(1)) > 1;
  BandReduction reduced = cooperatively(a.device(), [&](Cooperation& cooperation) {
    return reduce_by_panels(is_shared ? working_copy(a) : a, symmetric, cooperation);
  });
  if (is_shared) {
    Array& first = reduced.reflectors.front();
    const Array home = symmetric ? block(a, 1, first.extent(1), 0, first.extent(2)) : a;
    assign(home, first);
    first = home;
  }
  return reduced;
}

// An orthogonal similarity keeps the trace and the sum of squares.
bool reduces_to_band_correctly(const Device& device) {
  constexpr std::int64_t kSide = 33;
  std::vector<double> a = check_values(kSide * kSide);
  double trace = 0;
  double squares = 0;
  for (std::int64_t i = 0; i < kSide; ++i) {
    for (std::int64_t j = 0; j <= i; ++j) {
      const double value = a[j * kSide + i] = a[i * kSide + j];
      trace += i == j ? value : 0;
      squares += (i == j ? 1 : 2) * value * value;
    }
  }
  const Array matrix = matrix_transpose(send(a, {1, kSide, kSide}, widest_real(device), device));
  const std::vector<double> band = fetch(matrix_transpose(tridiagonalise(matrix).band));
  for (std::int64_t i = 0; i < kSide; ++i) {
    trace -= band[i];
    squares -= band[i] * band[i] + 2 * band[kSide + i] * band[kSide + i];
  }
  return std::abs(trace) < 0.01 && std::abs(squares) < 1;
}

}  // namespace

BandReduction tridiagonalise(const Array& a) { return reduce_to_band(a, true); }

BandReduction bidiagonalise(const Array& a) { return reduce_to_band(a, false); }

}  // namespace gpula
