#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "array/access.hpp"
#include "base/text.hpp"
#include "discovery/disk_cache.hpp"
#include "gemm/gemm.hpp"
#include "os/os.hpp"

namespace gpula {
namespace {

constexpr std::array kFamilyNames{"tensor", "gpu", "cpu", "split", "wgmma", "direct"};
constexpr KernelFamily kTensor = KernelFamily::tensor;
constexpr KernelFamily kGpu = KernelFamily::gpu;
constexpr KernelFamily kCpu = KernelFamily::cpu;
constexpr KernelFamily kSplit = KernelFamily::split;
constexpr KernelFamily kWgmma = KernelFamily::wgmma;

// NVIDIA reports 48 KiB, yet gives a static array all that the processor has.
std::int64_t usable_local_bytes(const Device& device, KernelFamily family) {
  const int capability = device.compute_capability;
  if (is_portable(family)) return device.local_memory_bytes;
  return std::int64_t{1024} * (capability == 90 || capability == 100 ? 227
                               : capability == 80                    ? 163
                                                                     : 99);
}

// Whether the kernel's copying scheme divides evenly, and the device has room for it.
bool is_feasible(const Tiling& tiling, const Device& device, DType dtype) {
  if (tiling.tile_m % tiling.piece_m != 0 || tiling.tile_n % tiling.piece_n != 0) return false;
  if (tiling.family == kCpu) return tiling.piece_m % cpu_vector_width(device, dtype) == 0;
  const int threads = tiling.threads();
  if (tiling.family == kWgmma) return threads <= device.max_group_size;
  const int width = static_cast<int>(16 / item_size(dtype));
  if (tiling.family == kGpu &&
      (tiling.tile_m / tiling.piece_m % 8 != 0 || tiling.tile_n / tiling.piece_n % 4 != 0)) {
    return false;
  }
  // Its shuffle works on lines of 128 bytes.
  if (!is_portable(tiling.family) && tiling.depth * item_size(dtype) % 128 != 0) return false;
  for (const int tile : {tiling.tile_m, tiling.tile_n}) {
    if (threads % tile != 0 || tile * tiling.depth % (threads * width) != 0) return false;
  }
  return threads <= std::min(device.max_group_size, device.max_item_sizes[0]) &&
         tiling.local_bytes(dtype) <= usable_local_bytes(device, tiling.family);
}

std::vector<Tiling> feasible_ones(std::vector<Tiling> all, const Device& device, DType dtype) {
  const auto unfit = [&](const Tiling& tiling) { return !is_feasible(tiling, device, dtype); };
  all.erase(std::remove_if(all.begin(), all.end(), unfit), all.end());
  return all;
}

std::vector<Tiling> default_tilings(const Device& device, KernelFamily family, DType dtype) {
  const bool wide = item_size(dtype) == 8;
  if (family == kCpu) {
    // AVX-512 has 32 registers for sums, and the others 16.
    const int width = cpu_vector_width(device, dtype);
    if (width * item_size(dtype) == 64) return {{kCpu, 256, 192, 2 * width, 12, 128}};
    return {{kCpu, 128, 192, 2 * width, 6, 128}};
  }
  if (family == kWgmma) return {{kWgmma, 256, 128, 32, 128, 32, 3, 1}};
  if (family == kSplit) {
    return {{kSplit, 128, 128, 64, 32, 64, 3, 1},
            {kSplit, 128, 64, 64, 32, 32, 3, 0.97},
            {kSplit, 64, 64, 32, 32, 32, 3, 0.8}};
  }
  if (family == kTensor && kind_of(dtype) == Kind::complex) {
    const int line = wide ? 16 : 8;
    return {{kTensor, 64, 64, 32, 32, 16, 3, 1},
            {kTensor, 32, 32, 16, 16, 16, 3, 0.8},
            {kTensor, 16, 16, 16, 16, line, 4, 0.6}};
  }
  if (family == kTensor) {
    const int line = wide ? 16 : 32;
    return {{kTensor, 128, 128, 64, 32, 32, 3, 1},    {kTensor, 128, 64, 64, 32, line, 4, 0.95},
            {kTensor, 64, 64, 32, 32, line, 4, 0.9},  {kTensor, 64, 32, 32, 16, line, 4, 0.75},
            {kTensor, 32, 64, 16, 32, line, 4, 0.75}, {kTensor, 32, 32, 16, 16, line, 4, 0.6},
            {kTensor, 64, 16, 16, 16, line, 4, 0.55}, {kTensor, 16, 64, 16, 16, line, 4, 0.55},
            {kTensor, 16, 16, 16, 16, line, 4, 0.4}};
  }
  std::vector<Tiling> all{{kGpu, 128, wide ? 64 : 128, 8, 8, 8, 2, 1},
                          {kGpu, 64, 64, 4, 4, 16, 2, 0.7},
                          {kGpu, 32, 32, 4, 4, wide ? 8 : 16, 2, 0.5}};
  // An integrated GPU has too few registers for 64 sums to an item.
  if (device.shares_host_memory && device.type == DeviceType::gpu) all.erase(all.begin());
  return all;
}

std::string tiling_key(KernelFamily family, DType dtype) {
  return text("tiling ", kFamilyNames[static_cast<int>(family)], ' ', name_of(dtype));
}

struct TilingTable {
  std::mutex mutex;
  std::map<std::tuple<const Device*, KernelFamily, DType>, std::vector<Tiling>> known;
} tiling_table;

}  // namespace

int Tiling::threads() const {
  if (family == kCpu) return 1;
  return (tile_m / piece_m) * (tile_n / piece_n) * (is_portable(family) ? 1 : 32);
}

std::int64_t Tiling::local_bytes(DType dtype) const {
  const std::int64_t slices = std::int64_t{stages} * depth * (tile_m + tile_n) * item_size(dtype);
  if (is_portable(family)) return slices + std::int64_t{32} * stages * depth;
  // The tile of C then takes their place.
  return std::max(slices, (tile_m * item_size(dtype) + 16) * tile_n);
}

std::string Tiling::name() const {
  return text(kFamilyNames[static_cast<int>(family)], ' ', tile_m, ' ', tile_n, ' ', piece_m, ' ',
              piece_n, ' ', depth, ' ', stages);
}

std::optional<Tiling> Tiling::named(const std::string& name) {
  std::istringstream words(name);
  std::string family;
  Tiling tiling{};
  words >> family >> tiling.tile_m >> tiling.tile_n >> tiling.piece_m >> tiling.piece_n >>
      tiling.depth >> tiling.stages;
  const auto found = std::find(kFamilyNames.begin(), kFamilyNames.end(), family);
  if (!words || found == kFamilyNames.end()) return std::nullopt;
  tiling.family = static_cast<KernelFamily>(found - kFamilyNames.begin());
  return tiling;
}

int cpu_vector_width(const Device& device, DType dtype) {
  return static_cast<int>(std::clamp(device.vector_bytes, 16, 64) / item_size(dtype));
}

std::string forced_tier(const Device& device) {
  std::string forced = os::environment("GPULA_GEMM").value_or("");
  if (!forced.empty() && forced != "ozaki" && forced != "tensor" && forced != "portable" &&
      forced != "viennacl") {
    throw ValueError(text("GPULA_GEMM is \"", forced,
                          "\"; set it to ozaki, tensor, portable or viennacl, or unset it"));
  }
  if (forced == "tensor" && device.compute_capability < 80) {
    throw DeviceError(text("GPULA_GEMM is tensor, but ", device.id,
                           " is not an NVIDIA GPU of compute capability 8.0 or later. Unset it."));
  }
  return forced;
}

std::vector<KernelFamily> kernel_families(const Device& device, DType dtype,
                                          const std::string& forced) {
  // ViennaCL has no product for integers.
  if (forced == "viennacl" && is_floating(dtype)) return {};
  std::vector<KernelFamily> families;
  if (is_floating(dtype) && forced != "portable") {
    const int capability = device.compute_capability;
    // Only the compute cards have fast tensor cores for doubles, and only there do three tf32
    // products beat one float product.
    const bool is_compute_card = capability == 80 || capability == 90 || capability == 100;
    if (dtype == DType::float32 && (is_compute_card || forced == "tensor")) {
      families.push_back(capability == 90 ? kWgmma : kSplit);
    }
    // On the first two they are as fast as plain floats.
    if (is_compute_card && (needs_double(dtype) || capability < 100)) families.push_back(kTensor);
  }
  if (kind_of(dtype) != Kind::complex)
    families.push_back(device.type == DeviceType::cpu ? kCpu : kGpu);
  return families;
}

std::vector<Tiling> tilings(const Device& device, KernelFamily family, DType dtype) {
  const std::lock_guard lock(tiling_table.mutex);
  std::vector<Tiling>& known = tiling_table.known[{&device, family, dtype}];
  if (!known.empty()) return known;
  known = default_tilings(device, family, dtype);
  if (auto tuned = Tiling::named(recall(device, tiling_key(family, dtype)).value_or(""))) {
    tuned->efficiency = 1.05;
    known.insert(known.begin(), *tuned);
  }
  return known = feasible_ones(known, device, dtype);
}

void store_tiling(const Device& device, DType dtype, const Tiling& tiling) {
  if (!remember(device, tiling_key(tiling.family, dtype), tiling.name())) {
    throw Error(text("the tuning cannot be stored in \"", os::cache_directory(),
                     "\". Set GPULA_CACHE_DIR to a folder that can be written."));
  }
  const std::lock_guard lock(tiling_table.mutex);
  tiling_table.known.erase({&device, tiling.family, dtype});
}

std::vector<Tiling> candidate_tilings(const Device& device, KernelFamily family, DType dtype) {
  using Pairs = std::vector<std::pair<int, int>>;
  const int width = cpu_vector_width(device, dtype);
  const Pairs tiles = family == kCpu
                          ? Pairs{{256, 192}, {192, 192}, {128, 192}, {96, 96}}
                          : Pairs{{128, 128}, {128, 64}, {64, 128}, {64, 64}, {256, 128}, {32, 32}};
  const Pairs pieces =
      family == kCpu
          ? Pairs{{2 * width, 6}, {2 * width, 12}, {3 * width, 8}, {4 * width, 6}, {3 * width, 4}}
      : family == kGpu ? Pairs{{8, 8}, {8, 4}, {4, 4}, {16, 8}}
                       : Pairs{{64, 32}, {32, 64}, {32, 32}};
  const Pairs depths_and_stages = family == kCpu   ? Pairs{{128, 2}, {256, 2}}
                                  : family == kGpu ? Pairs{{8, 2}, {16, 2}}
                                                   : Pairs{{16, 3}, {16, 4}, {32, 3}};
  std::vector<Tiling> all;
  for (const auto& [tile_m, tile_n] : tiles) {
    for (const auto& [piece_m, piece_n] : pieces) {
      for (const auto& [depth, stages] : depths_and_stages) {
        all.push_back({family, tile_m, tile_n, piece_m, piece_n, depth, stages});
      }
    }
  }
  return feasible_ones(all, device, dtype);
}

}  // namespace gpula
