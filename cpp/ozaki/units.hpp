#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpula/array.hpp"
#include "ozaki/moduli.hpp"

namespace gpula::ozaki {

/// One way to multiply planes of int8 exactly: see kernels/ozaki/int8_*.cl.
struct Unit {
  /// As `GPULA_INT8` spells it.
  std::string name;
  const char* file;
  std::vector<std::pair<const char*, int>> definitions;
  int group, tile_m, tile_n;
  /// The multiply-adds that its kernel should reach on one multiprocessor in one cycle.
  double rate;
};

/// Those that the device may have, best first, as `GPULA_INT8` allows.
std::vector<Unit> units_of(const Device& device);
/// Why it cannot be trusted, or nothing if it builds and gets an awkward product exactly right.
std::optional<std::string> check_unit(const Device& device, const Unit& unit);

/// Unchecked. `planes` pairs are multiplied, and each part of each has a plane of sums.
void multiply_planes(const Unit& unit, const Array& a, const Array& b, const Array& sums,
                     const Array& moduli, int planes, const PlaneProduct& product);

/// Uploads what a kernel will read as an array of structs.
template <typename Struct>
Array as_bytes(const std::vector<Struct>& values, const Device& device) {
  return upload(values.data(), {static_cast<std::int64_t>(values.size() * sizeof(Struct))},
                DType::uint8, Order::row_major, device);
}

}  // namespace gpula::ozaki
