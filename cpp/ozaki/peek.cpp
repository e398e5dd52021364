// A look at a few elements. It needs no kernel, so ordinary data costs one small read and no build.

#include <algorithm>
#include <cmath>

#include "device/context.hpp"
#include "discovery/stand_in.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ozaki/ozaki.hpp"

namespace gpula::ozaki {
namespace {

// Neighbours in memory, from a place that is given in fifths of the extents.
std::vector<double> run_at(const Array& matrix, int down, int across) {
  constexpr std::int64_t kRun = 256;
  if (matrix.stride(1) != 1 && matrix.stride(0) == 1) {
    return run_at(swap_axes(matrix, 0, 1), across, down);
  }
  const std::int64_t first = matrix.extent(1) * across / 5;
  const std::int64_t count = matrix.stride(1) == 1 ? std::min(kRun, matrix.extent(1) - first) : 1;
  return fetch(slice(select(matrix, 0, matrix.extent(0) * down / 5), 0, first, count));
}

}  // namespace

bool looks_short(const Array& matrix) {
  // A rehearsal reads zeros, and should prepare for ordinary data.
  if (is_stand_in(matrix.device())) return false;
  const Uncounted uncounted;
  const int most_bits = matrix.dtype() == DType::float64 ? 21 : 13;
  const auto is_short = [&](double value) {
    int exponent = 0;
    const double digits = std::ldexp(std::frexp(value, &exponent), most_bits);
    return std::isfinite(digits) && digits == std::floor(digits);
  };
  // Both triangles, since one may be all zeros.
  for (const auto& [down, across] : {std::pair(1, 3), std::pair(3, 1)}) {
    const std::vector<double> run = run_at(matrix, down, across);
    if (!std::all_of(run.begin(), run.end(), is_short)) return false;
  }
  return true;
}

}  // namespace gpula::ozaki
