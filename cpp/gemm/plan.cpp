// Chooses a product's kernel by its shape and the device alone, so that results repeat. Costs are
// in cycles, and their constants are from an H200.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "gemm/routes.hpp"

namespace gpula {
namespace {

constexpr std::int64_t kMostPartialBytes = std::int64_t{64} << 20;
// Its depth is how far the loop is unrolled.
constexpr Tiling kDirect{KernelFamily::direct, 1, 1, 1, 1, 4};
// Of a group that waits for memory: to start and to finish, and for each slice.
constexpr double kGroupCycles = 2500;
constexpr double kSliceCycles = 300;

double real(std::int64_t count) { return static_cast<double>(count); }

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  return (hash + value) * 0x9E3779B97F4A7C15;
}

// The multiply-adds of the family's best kernel on one multiprocessor in one cycle.
double rate_of(const Device& device, KernelFamily family, DType dtype) {
  const double lanes = std::max(64, device.float_lanes / device.multiprocessors);
  const double reals = kind_of(dtype) == Kind::complex ? 4 : 1;
  switch (family) {
    case KernelFamily::tensor:
      return (device.compute_capability == 90 ? 128 : 64) / reals;
    case KernelFamily::split:
      return 1.4 * lanes;
    case KernelFamily::wgmma:
      return 2.4 * lanes;
    case KernelFamily::cpu:
      return 32;
    default:
      break;
  }
  if (needs_double(dtype)) return lanes * (device.has_slow_double ? 1.0 / 64 : 0.35) / reals;
  return lanes * (is_floating(dtype) ? 0.7 : dtype == DType::uint32 ? 0.4 : 0.1) / reals;
}

double summing_cycles(const Gemm& product, std::int64_t parts) {
  if (parts == 1) return 0;
  const Device& device = product.c.device();
  return (device.type == DeviceType::cpu ? 60'000 : 2 * kLaunchCycles) +
         1.2 * real(parts * product.c.size()) / device.multiprocessors;
}

// Each tiling that a program meets costs a build, so a narrow one must gain clearly.
double handicap(const Tiling& tiling, double cycles) {
  const int side = std::min(tiling.tile_m, tiling.tile_n);
  const bool is_narrow = side < 32 || (side == 32 && tiling.tile_m != tiling.tile_n);
  return is_narrow ? 1.1 * cycles + kLaunchCycles / 2 : cycles;
}

// One tiling of one product.
class TileCosts {
 public:
  TileCosts(const Gemm& product, const Tiling& tiling)
      : tiling_(tiling), units_(product.c.device().multiprocessors), k_(product.k()) {
    const DType dtype = product.c.dtype();
    const double down = real(ceil_div(product.m(), tiling.tile_m));
    const double across = real(ceil_div(product.n(), tiling.tile_n));
    tiles_ = real(product.c.extent(0)) *
             (product.symmetric ? (down * across + std::max(down, across)) / 2 : down * across);
    // A CPU skips what lies outside the product.
    const double area = on_cpu() ? real(std::min<std::int64_t>(product.m(), tiling.tile_m) *
                                        std::min<std::int64_t>(product.n(), tiling.tile_n))
                                 : tiling.tile_m * tiling.tile_n;
    cycles_at_a_depth_ =
        area / rate_of(product.c.device(), tiling.family, dtype) / tiling.efficiency;
    const std::int64_t room = is_portable(tiling.family) ? 96 << 10 : 227 << 10;
    resident_ = real(std::clamp<std::int64_t>(room / (tiling.local_bytes(dtype) + 1024), 1,
                                              std::max(1, 768 / tiling.threads())));
  }

  /// The parts that give each multiprocessor at most `turns` groups.
  std::int64_t parts_for(double turns) const {
    return static_cast<std::int64_t>(turns * units_ / tiles_);
  }

  double cycles(std::int64_t parts) const {
    const double turns = std::ceil(tiles_ * real(parts) / units_);
    const double slices = real(ceil_div(ceil_div(k_, parts), tiling_.depth));
    // A group that fills its unit has no neighbour to work while it starts and finishes.
    const double start_and_finish = is_portable(tiling_.family) ? 48 : 32 + 64 / resident_;
    const double multiplying =
        turns * cycles_at_a_depth_ * (slices * tiling_.depth + start_and_finish);
    if (on_cpu()) return multiplying;
    // A GPU's unit needs several warps to hide latency.
    const double occupancy = std::min(1.0, 0.6 + 0.4 * turns * tiling_.threads() / 256);
    const double waiting = std::ceil(turns / resident_) * (kGroupCycles + slices * kSliceCycles);
    return std::max(multiplying / occupancy, waiting) + waiting / 16;
  }

 private:
  bool on_cpu() const { return tiling_.family == KernelFamily::cpu; }

  const Tiling& tiling_;
  double units_;
  std::int64_t k_;
  double tiles_;
  double cycles_at_a_depth_;
  double resident_;
};

GemmPlan best_direct_plan(const Gemm& product) {
  // Two loads feed each multiply-add.
  constexpr double kMostRate = 5;
  // A step waits for the cache, or if the operands are large, for memory.
  const double step_cycles = product.a.bytes() + product.b.bytes() > 4 << 20 ? 200 : 60;
  const Device& device = product.c.device();
  const double rate = std::min(kMostRate, rate_of(device, KernelFamily::gpu, product.c.dtype()));
  const double group = real(usual_group_size(device));
  GemmPlan best{kDirect, 1, INFINITY};
  const std::int64_t most = std::min(product.k() / 16, kMostPartialBytes / product.c.bytes());
  for (std::int64_t parts = 1; parts == 1 || parts <= most; parts *= 2) {
    const double items = real(product.c.size() * parts);
    const double each = std::min(items, std::ceil(items / group / device.multiprocessors) * group);
    const double steps = real(ceil_div(product.k(), parts));
    const double cycles =
        std::max(each * (steps / rate + 1), kGroupCycles / 2 + steps * step_cycles) +
        summing_cycles(product, parts);
    if (cycles < best.cycles) best = {best.tiling, parts, cycles};
    if (items > 2048.0 * device.multiprocessors) break;
  }
  return best;
}

GemmPlan best_tiled_plan(const Gemm& product, const std::vector<Tiling>& choices) {
  const std::int64_t least_depth = is_portable(choices[0].family) ? 128 : 64;
  const std::int64_t most =
      std::min(product.k() / least_depth, kMostPartialBytes / product.c.bytes());
  GemmPlan best{choices[0], 1, INFINITY};
  for (const Tiling& tiling : choices) {
    const TileCosts costs(product, tiling);
    const auto consider = [&](std::int64_t parts) {
      const double cycles = handicap(tiling, costs.cycles(parts)) + summing_cycles(product, parts);
      if (cycles < best.cycles) best = {tiling, parts, cycles};
    };
    consider(1);
    std::int64_t before = 1;
    for (const double turns : {0.25, 0.5, 1., 2., 3., 4., 5., 6., 8., 12.}) {
      const std::int64_t parts = std::min(most, costs.parts_for(turns));
      if (parts <= before) continue;
      before = parts;
      // No part may be empty.
      consider(ceil_div(product.k(), part_depth(product.k(), parts)));
    }
  }
  return best;
}

// Planning takes longer than a launch, so each thread remembers its recent plans. `choices` stands
// for the kernels to choose from.
template <typename Plan>
GemmPlan remembered(const Gemm& product, std::uint64_t choices, Plan plan) {
  using Key = std::array<std::uint64_t, 8>;
  thread_local std::array<std::pair<Key, GemmPlan>, 64> recent{};
  const auto word = [](auto value) { return static_cast<std::uint64_t>(value); };
  const Key key{reinterpret_cast<std::uintptr_t>(&product.c.device()),
                word(product.c.dtype()),
                word(product.c.extent(0)),
                word(product.m()),
                word(product.n()),
                word(product.k()),
                word(product.symmetric),
                choices};
  auto& entry = recent[std::accumulate(key.begin(), key.end(), word(0), mixed) >> 58];
  if (entry.first != key) entry = {key, plan()};
  return entry.second;
}

}  // namespace

GemmPlan plan_gemm(const Gemm& product, const std::vector<Tiling>& choices) {
  std::uint64_t hash = 1;
  for (const Tiling& tiling : choices) {
    for (const int number : {static_cast<int>(tiling.family), tiling.tile_m, tiling.tile_n,
                             tiling.piece_m, tiling.piece_n, tiling.depth, tiling.stages}) {
      hash = mixed(hash, number);
    }
  }
  return remembered(product, hash, [&] { return best_tiled_plan(product, choices); });
}

std::optional<GemmPlan> direct_plan(const Gemm& product, KernelFamily rival) {
  const Device& device = product.c.device();
  const std::int64_t side = std::min(product.m(), product.n());
  if (product.c.size() >= 1 << 29 || product.k() >= 1 << 30) return std::nullopt;
  if (device.type == DeviceType::cpu) {
    const bool is_tiny = product.m() * product.n() * product.k() <= 4096;
    return is_tiny ? std::optional(GemmPlan{kDirect}) : std::nullopt;
  }
  if (side > 128) return std::nullopt;
  const GemmPlan direct = remembered(product, 0, [&] { return best_direct_plan(product); });
  // The host takes longer to launch it, and one small kernel serves every layout.
  if (direct.cycles < 1.3 * kLaunchCycles) return direct;
  if (side > 32) return std::nullopt;
  const DType dtype = product.c.dtype();
  const bool is_packed = kind_of(dtype) == Kind::complex && is_portable(rival);
  const std::vector<Tiling> choices =
      tilings(device, rival, is_packed ? real_part_of(dtype) : dtype);
  if (choices.empty()) return std::nullopt;
  const double tiled = plan_gemm(product, choices).cycles + (is_packed ? 2 * kLaunchCycles : 0);
  return direct.cycles < tiled ? std::optional(direct) : std::nullopt;
}

}  // namespace gpula
