#include "discovery/profile.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "gpula/error.hpp"
#include "os/installation.hpp"
#include "os/os.hpp"

namespace gpula {

struct Profile {
  const char* name;
  std::int64_t max_group_size;
  std::int64_t local_memory_bytes;
  std::int64_t max_argument_bytes;
  std::int64_t max_buffer_bytes;
  int multiprocessors;
  bool has_double;
  bool shares_host_memory;
};

namespace {

constexpr std::int64_t kKiB = 1024;
constexpr std::int64_t kGiB = kKiB * kKiB * kKiB;

// docs/choosing-a-device.md says which card each row describes, and where its figures come from.
constexpr std::array<Profile, 4> kProfiles{{
    {"geforce", 1024, 48 * kKiB, 4352, 2 * kGiB, 24, true, false},
    {"radeon", 256, 64 * kKiB, 1024, 8 * kGiB * 85 / 100, 16, true, false},
    {"arc", 1024, 64 * kKiB, 2048, 4 * kGiB - 8 * kKiB, 32, false, false},
    {"apple", 256, 32 * kKiB, 4096, 1 * kGiB, 8, false, true},
}};

// The GeForces of the RTX 40 series.
constexpr int kGeforceCapability = 89;

}  // namespace

const Profile* requested_profile() {
  const auto setting = os::environment("GPULA_PROFILE");
  if (!setting) return nullptr;
  for (const Profile& profile : kProfiles) {
    if (lower_case(trimmed(*setting)) == profile.name) return &profile;
  }
  throw ValueError(text("GPULA_PROFILE is \"", *setting,
                        "\"; set it to geforce, radeon, arc or apple, or unset it"));
}

void imitate(const Profile& profile, Device& device) {
  const auto lower = [](std::int64_t& own, std::int64_t limit) { own = std::min(own, limit); };
  device.profile = profile.name;
  device.type = DeviceType::gpu;
  device.has_watchdog = device.has_watchdog || os::watchdog_seconds();
  device.multiprocessors = profile.multiprocessors;
  device.shares_host_memory = profile.shares_host_memory;
  lower(device.max_group_size, profile.max_group_size);
  for (std::int64_t& size : device.max_item_sizes) lower(size, profile.max_group_size);
  lower(device.local_memory_bytes, profile.local_memory_bytes);
  lower(device.max_argument_bytes, profile.max_argument_bytes);
  lower(device.max_buffer_bytes, profile.max_buffer_bytes);
  // NVIDIA's own instructions stay within reach only of a card that poses as its kin.
  device.compute_capability =
      device.profile == "geforce" ? std::min(device.compute_capability, kGeforceCapability) : 0;
  device.has_double = device.has_double && profile.has_double;
  device.has_slow_double = device.has_double;
  if (device.has_double) return;
  std::vector<std::string>& extensions = device.extensions;
  extensions.erase(std::remove(extensions.begin(), extensions.end(), "cl_khr_fp64"),
                   extensions.end());
}

bool is_real_gpu(const Device& device) { return contains(device.id, ":gpu:"); }

}  // namespace gpula
