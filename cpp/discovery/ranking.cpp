#include "discovery/ranking.hpp"

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "discovery/vendors.hpp"
#include "gpula/error.hpp"
#include "os/os.hpp"

namespace gpula {
namespace {

constexpr std::size_t kLongestSelector = 256;

bool has_fields(std::vector<std::string> fields, const std::vector<std::string>& wanted) {
  auto next = fields.begin();
  for (const std::string& field : wanted) {
    next = std::find(next, fields.end(), field);
    if (next++ == fields.end()) return false;
  }
  return !wanted.empty();
}

// A device under a profile answers to the type in its id, and to the one that it reports.
bool answers_to(const Device& device, const std::vector<std::string>& wanted) {
  const std::vector<std::string> fields = split(device.id, ':');
  return has_fields(fields, wanted) ||
         has_fields({fields.front(), name_of(device.type), fields.back()}, wanted);
}

}  // namespace

Devices matching_devices(const std::vector<Platform>& platforms, const Devices& devices,
                         std::string_view selector) {
  const std::string wanted = lower_case(trimmed(std::string(selector)));
  if (wanted.empty() || wanted.size() > kLongestSelector) {
    throw ValueError(text("a selector has 1 to ", kLongestSelector, " characters, not ",
                          wanted.size(), ". Give an id such as \"nvidia:gpu:0\", or \"gpu\"."));
  }
  Devices found;
  for (const Device* device : devices) {
    if (answers_to(*device, split(wanted, ':'))) found.push_back(device);
  }
  // "gpu" must not match a CPU that has those letters in its name, nor "1" any name with a digit.
  const bool is_field = wanted == "gpu" || wanted == "cpu" || wanted.size() == 1;
  if (!found.empty() || is_field) return found;
  for (const Device* device : devices) {
    if (contains(lower_case(device->name), wanted) ||
        contains(lower_case(platforms[device->platform].name), wanted)) {
      found.push_back(device);
    }
  }
  return found;
}

const Device* best_among(const std::vector<Platform>& platforms, const Devices& candidates) {
  const auto rank = [&](const Device* device) {
    const bool layered = platforms[device->platform].name == kDirect3DLayer;
    const std::int64_t speed = std::int64_t{device->float_lanes} * std::max(1, device->clock_mhz);
    return std::make_tuple(!device->available(), device->profile.empty(), layered, device->type,
                           !device->has_double, device->shares_host_memory, -speed,
                           -device->memory_bytes, device->id.size(), device->id);
  };
  const auto best = std::min_element(candidates.begin(), candidates.end(),
                                     [&](auto a, auto b) { return rank(a) < rank(b); });
  return best == candidates.end() ? nullptr : *best;
}

const Device* default_among(const std::vector<Platform>& platforms, const Devices& devices) {
  const auto selector = os::environment("GPULA_DEVICE");
  return best_among(platforms,
                    selector ? matching_devices(platforms, devices, *selector) : devices);
}

}  // namespace gpula
