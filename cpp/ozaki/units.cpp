#include "ozaki/units.hpp"

#include <algorithm>
#include <random>

#include "array/access.hpp"
#include "base/text.hpp"
#include "discovery/device_queries.hpp"
#include "discovery/vendors.hpp"
#include "ops/host_vectors.hpp"
#include "os/os.hpp"

namespace gpula::ozaki {
namespace {

// The rates of cards that were never run are this share of their vendors' peak figures.
constexpr double kShareOfPeak = 0.55;

bool is_named(const Device& device, std::initializer_list<const char*> pieces) {
  return std::any_of(pieces.begin(), pieces.end(),
                     [&](const char* piece) { return contains(device.name, piece); });
}

Unit by_waves(const char* name, std::pair<const char*, int> definition, int group, int tile_m,
              int tile_n, double rate) {
  return {name, "ozaki/int8_waves.cl", {definition}, group, tile_m, tile_n, rate};
}

void add_nvidia_units(const Device& device, std::vector<Unit>& units) {
  const int capability = device.compute_capability;
  if (capability == 90) {
    units.push_back({"wgmma", "ozaki/int8_wgmma.cl", {{"STAGES", 4}}, 384, 256, 192, 2900});
  }
  if (capability >= 80) {
    const double rate = device.has_slow_double ? 1024 * kShareOfPeak
                        : capability == 80     ? 2048 * kShareOfPeak
                                               : 1800;
    units.push_back({"mma", "ozaki/int8_mma.cl", {{"STAGES", 3}}, 128, 128, 128, rate});
  }
  // These have Turing's instructions without its tensor cores.
  const bool lacks_cores =
      capability == 75 &&
      is_named(device, {"GTX", " MX", " T400", " T500", " T550", " T600", " T1", " T2000"});
  if (capability >= 75 && !lacks_cores) {
    units.push_back(by_waves("mma75", {"UNIT_TURING", 1}, 128, 128, 128, 1024 * kShareOfPeak));
  }
  if (capability >= 61) {
    units.push_back(by_waves("dot", {"DOT_NVIDIA", 1}, 128, 128, 64, 256 * kShareOfPeak));
  }
}

// AMD's own driver names a device by its target. A multiprocessor is a pair of units from gfx10 on.
void add_amd_units(const Device& device, std::vector<Unit>& units) {
  if (device.name.rfind("gfx", 0) != 0) return;
  const auto add = [&](const char* name, std::pair<const char*, int> definition, int lanes,
                       double peak) {
    units.push_back(by_waves(name, definition, 4 * lanes, 128, 128, peak * kShareOfPeak));
  };
  if (is_named(device, {"gfx11"})) add("wmma", {"UNIT_WMMA", 11}, 32, 512);
  if (is_named(device, {"gfx120"})) add("wmma", {"UNIT_WMMA", 12}, 32, 2048);
  if (is_named(device, {"gfx908", "gfx90a"})) add("mfma", {"UNIT_MFMA", 16}, 64, 512);
  if (is_named(device, {"gfx94", "gfx95"})) add("mfma", {"UNIT_MFMA", 32}, 64, 2048);
  if (is_named(device, {"gfx1011", "gfx1012", "gfx103"})) add("dot", {"DOT_AMD", 1}, 64, 512);
  if (is_named(device, {"gfx906"})) add("dot", {"DOT_AMD", 1}, 64, 256);
}

void add_intel_unit(const Device& device, std::vector<Unit>& units) {
  if (!has_extension(device, "cl_intel_subgroup_matrix_multiply_accumulate")) return;
  // The least sub-group is as wide as an execution unit.
  const int lanes = device.float_lanes / device.compute_units == 16 ? 16 : 8;
  units.push_back(by_waves("xmx", {"UNIT_XMX", lanes}, 256, 128, 128, 1024));
}

// The byte of a plane, as kernels/ozaki/planes.cl lays it out.
std::int64_t byte_in_plane(int line, int depth, int slices) {
  const int slot = (line % kPanelLines & ~14) | (line & 2) << 2 | (line & 12) >> 1;
  const int chunk = slot / 8 * 32 + depth % kSliceDepth / 16 * 8 + slot % 8;
  const std::int64_t slice = line / kPanelLines * slices + depth / kSliceDepth;
  return (slice * kSliceChunks + chunk) * 16 + depth % 16;
}

std::int64_t entry_among_sums(int row, int column, int panels_m) {
  const std::int64_t tile = column / kTileSide * 2 * panels_m + row / kTileSide;
  return tile * 4 * kTileRuns + row / 16 % 2 * 512 + column % kTileSide * 16 + row % 16;
}

// Freivalds's test of the whole sums: u' C v = (u' A) (B v), for random weights u and v.
bool are_exact(const std::vector<std::int8_t>& a, const std::vector<std::int8_t>& b,
               const std::vector<int>& sums, const PlaneProduct& product) {
  std::mt19937_64 engine(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the check must repeat
  const auto weigh = [&](const std::vector<std::int8_t>& plane, int panels) {
    std::vector<std::uint64_t> weights(std::int64_t{panels} * kPanelLines);
    std::vector<std::uint64_t> weighted(std::int64_t{product.slices} * kSliceDepth);
    for (int line = 0; line < panels * kPanelLines; ++line) {
      const std::uint64_t weight = weights[line] = engine() | 1;
      for (int depth = 0; depth < product.slices * kSliceDepth; depth += 16) {
        const std::int8_t* chunk = &plane[byte_in_plane(line, depth, product.slices)];
        for (int i = 0; i < 16; ++i) weighted[depth + i] += weight * chunk[i];
      }
    }
    return std::pair(weights, weighted);
  };
  const auto [u, left] = weigh(a, product.panels_m);
  const auto [v, right] = weigh(b, product.panels_n);
  std::uint64_t difference = 0;
  for (std::size_t depth = 0; depth < left.size(); ++depth)
    difference += left[depth] * right[depth];
  for (int j = 0; j < product.panels_n * kPanelLines; ++j) {
    for (int i = 0; i < product.panels_m * kPanelLines; ++i) {
      difference -= u[i] * v[j] * sums[entry_among_sums(i, j, product.panels_m)];
    }
  }
  return difference == 0;
}

// A whole tile and an edge, and enough depth to go round the stages twice. The check of the
// conversions covers residues.
bool multiplies_exactly(const Device& device, const Unit& unit) {
  const Uncounted uncounted;
  const int slices = unit.group == 1 || contains(unit.file, "waves") ? 2 : 20;
  const PlaneProduct product{
      unit.tile_m / kPanelLines + 1, unit.tile_n / kPanelLines + 1, slices, 1, slices, 0, 0, 0};
  std::minstd_rand engine(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto random_plane = [&](int panels) {
    std::vector<std::int8_t> plane(std::int64_t{panels} * slices * kSliceChunks * 16);
    for (std::int8_t& byte : plane) byte = static_cast<std::int8_t>(engine() >> 8);
    return plane;
  };
  const std::vector<std::int8_t> a = random_plane(product.panels_m);
  const std::vector<std::int8_t> b = random_plane(product.panels_n);
  const Array sums = as_bytes(
      std::vector<int>(std::int64_t{product.panels_m} * product.panels_n * 16 * kTileRuns, 1),
      device);
  multiply_planes(unit, as_bytes(a, device), as_bytes(b, device), sums, as_bytes(moduli(1), device),
                  1, product);
  std::vector<int> found(sums.size() / 4);
  download(sums, found.data(), Order::row_major);
  return are_exact(a, b, found, product);
}

}  // namespace

std::vector<Unit> units_of(const Device& device) {
  std::vector<Unit> units;
  add_nvidia_units(device, units);
  if (device.vendor_id == kAmdVendor) add_amd_units(device, units);
  if (device.profile.empty()) add_intel_unit(device, units);
  const double lanes = static_cast<double>(device.float_lanes) / device.multiprocessors;
  if (device.type == DeviceType::cpu) {
    units.push_back(by_waves("portable", {"UNIT_CPU", 1}, 1, 64, 64, lanes / 2));
  } else {
    // A driver may only emulate the extension, so nothing is expected of it.
    const bool has_dot = has_extension(device, "cl_khr_integer_dot_product");
    units.push_back(by_waves("portable", {"DOT_KHRONOS", has_dot}, 64, 64, 64, lanes / 4));
  }

  const std::optional<std::string> wanted = os::environment("GPULA_INT8");
  if (!wanted) return units;
  std::vector<std::string> names;
  for (auto unit = units.begin(); unit != units.end(); ++unit) {
    if (unit->name == *wanted) return {unit, units.end()};
    names.push_back(unit->name);
  }
  throw ValueError(text("GPULA_INT8 is \"", *wanted, "\", but ", device.id, " has only ",
                        join(names), ". Set it to one of those, or unset it."));
}

std::optional<std::string> check_unit(const Device& device, const Unit& unit) {
  try {
    if (multiplies_exactly(device, unit)) return std::nullopt;
    return "it computed a wrong result";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

void multiply_planes(const Unit& unit, const Array& a, const Array& b, const Array& sums,
                     const Array& moduli, int planes, const PlaneProduct& product) {
  Program program(unit.file);
  program.define("TILE_M", unit.tile_m).define("TILE_N", unit.tile_n);
  for (const auto& [name, value] : unit.definitions) program.define(name, value);
  if (a.device().compute_capability > 0) program.define("HAS_PTX", 1);
  const std::int64_t tiles = ceil_div(std::int64_t{product.panels_m} * kPanelLines, unit.tile_m) *
                             ceil_div(std::int64_t{product.panels_n} * kPanelLines, unit.tile_n);
  // The pace starts from a guess for plain arithmetic.
  const double operations = static_cast<double>(unit.tile_m) * unit.tile_n * kSliceDepth *
                            (product.part_slices + 2) / std::max(1.0, unit.rate);
  Module(a.device(), program, unit.group, unit.group)
      .kernel("multiply_planes")
      .launch({tiles * planes * product.parts, operations},
              Arguments::of(readable(a), readable(b), writable(sums), readable(moduli), product));
}

}  // namespace gpula::ozaki
