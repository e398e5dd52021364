#include "ozaki/costs.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "device/kernel.hpp"
#include "discovery/vendors.hpp"

namespace gpula::ozaki {
namespace {

// A few launches and a read.
constexpr double kSecondsToAsk = 5e-5;
// To reduce a sum, and to add it in when its entry is rebuilt.
constexpr double kInstructionsPerResidue = 25;

// Multiply-adds of doubles on one multiprocessor in one cycle.
double double_rate(const Device& device, double lanes) {
  if (device.has_slow_double) {
    if (device.compute_capability >= 75) return 2;
    if (device.compute_capability > 0) return lanes / 32;
    return lanes / (device.vendor_id == kIntelVendor ? 8
                    : contains(device.name, "gfx10") ? 16
                                                     : 32);
  }
  const int capability = device.compute_capability;
  const bool has_tensor_cores = capability == 80 || capability == 90 || capability == 100;
  return lanes * (has_tensor_cores ? 0.87 : 0.4);
}

double native_rate(const Device& device, DType dtype) {
  const double lanes = static_cast<double>(device.float_lanes) / device.multiprocessors;
  if (dtype == DType::float64) return double_rate(device, lanes);
  if (dtype != DType::float32) return lanes / (item_size(dtype) == 8 ? 10 : 2.5);
  return lanes * (device.compute_capability >= 80 && !device.has_slow_double ? 1.4 : 0.6);
}

struct Sizes {
  /// In a second, on all multiprocessors together.
  double cycles, bandwidth;
  /// The depth, C's entries, the operands' elements, and the bytes of one.
  double k, entries, elements, bytes_each;

  Sizes(const Device& device, DType dtype, const Extents& extents) {
    cycles = 1e6 * std::max(500, device.clock_mhz) * device.multiprocessors;
    // No driver reports its bandwidth. Compute cards have about 9 bytes a cycle, and the others 3.
    bandwidth = cycles * (device.has_slow_double ? 3 : 9);
    const double share = extents.symmetric ? 0.5 : 1;
    k = static_cast<double>(extents.k);
    entries = share * static_cast<double>(extents.m) * static_cast<double>(extents.n);
    elements = share * static_cast<double>(extents.m + extents.n) * k;
    bytes_each = static_cast<double>(item_size(dtype));
  }
};

}  // namespace

double native_seconds(const Device& device, DType dtype, const Extents& extents) {
  const Sizes sizes(device, dtype, extents);
  return std::max(sizes.entries * sizes.k / (native_rate(device, dtype) * sizes.cycles),
                  (sizes.entries + sizes.elements) * sizes.bytes_each / sizes.bandwidth);
}

Costs::Costs(const Device& device, const Unit& unit, DType dtype, const Extents& extents)
    : native_(native_seconds(device, dtype, extents)), tiles_at_once_(device.multiprocessors) {
  const auto [cycles, bandwidth, k, entries, elements, size] = Sizes(device, dtype, extents);
  const auto padded = [](std::int64_t extent, int step) {
    return static_cast<double>(ceil_div(extent, step) * step);
  };
  const double rows = padded(extents.m, unit.tile_m);
  const double multiply_adds = (extents.symmetric ? (rows + unit.tile_m) / 2 : rows) *
                               padded(extents.n, unit.tile_n) * padded(extents.k, 2 * kSliceDepth);
  const double rate = native_rate(device, dtype);

  survey_ = kSecondsToAsk + elements * size / bandwidth;
  conversion_ = kSecondsToAsk + (elements + 2 * entries) * size / bandwidth;
  per_modulus_ =
      multiply_adds / (unit.rate * cycles) + (1.5 * elements + 2 * entries) / bandwidth +
      kInstructionsPerResidue * entries * device.multiprocessors / (device.float_lanes * cycles);
  per_block_ = kSecondsToAsk;
  // The kernel that repairs tiles is limited by its loads where doubles are fast.
  per_tile_ = kTileSide * kTileSide * k / (std::min(rate, 8.0) * cycles);
}

Costs Costs::forced(const Extents& extents) {
  const auto down = static_cast<double>(ceil_div(extents.m, kTileSide));
  const auto across = static_cast<double>(ceil_div(extents.n, kTileSide));
  Costs costs;
  costs.native_ = 1;
  costs.per_modulus_ = 0.002;
  costs.per_tile_ = 1.9 / (down * (extents.symmetric ? (across + 1) / 2 : across));
  return costs;
}

double Costs::repairs(std::int64_t tiles) const {
  return tiles == 0 ? 0 : per_tile_ * static_cast<double>(std::max(tiles, tiles_at_once_));
}

}  // namespace gpula::ozaki
