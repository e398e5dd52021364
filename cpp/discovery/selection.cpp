#include <algorithm>
#include <atomic>
#include <utility>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "discovery/causes.hpp"
#include "discovery/ranking.hpp"
#include "gpula/devices.hpp"
#include "gpula/error.hpp"
#include "os/os.hpp"

namespace gpula {
namespace {

std::atomic<const Device*> chosen_device{nullptr};
thread_local const Device* overriding_device = nullptr;

const Device& best_of(const Devices& candidates) {
  const Device& best = *best_among(platforms(), candidates);
  if (best.available()) return best;
  throw DeviceError(text(best.id, " (", best.name, ") cannot be used: ", best.problem,
                         ". Upgrade its driver or choose another device."));
}

template <typename Predicate>
Devices devices_where(Predicate wanted) {
  Devices found;
  std::copy_if(devices().begin(), devices().end(), std::back_inserter(found), wanted);
  return found;
}

void require_some_device() {
  if (devices().empty()) throw DeviceError("no usable OpenCL device: " + why_no_device());
}

std::string available_ids() {
  std::vector<std::string> entries;
  for (const Device* device : devices()) entries.push_back(device->id + " (" + device->name + ")");
  return "The devices are: " + join(entries) + ".";
}

[[noreturn]] void refuse_selector(const char* what, std::string_view selector) {
  require_some_device();
  std::string message = text("no ", what, " matches \"", selector, "\". ", available_ids());
  if (count_devices(DeviceType::gpu) == 0) message += " There is no GPU: " + why_no_gpu();
  throw ValueError(message);
}

const Device& ranked_default() {
  require_some_device();
  static const Device& best = best_of(devices());
  static std::atomic<bool> checked{false};
  if (best.type != DeviceType::gpu && !checked.exchange(true) && !gpus_on_bus().empty()) {
    warn(text("computing on ", best.id, " although this machine has a GPU: ", why_no_gpu()));
  }
  return best;
}

}  // namespace

const Device& find_device(std::string_view selector) {
  const Devices found = matching_devices(platforms(), devices(), selector);
  if (found.empty()) refuse_selector("device", selector);
  return best_of(found);
}

const Platform& find_platform(std::string_view selector) {
  const Devices found = matching_devices(platforms(), devices(), selector);
  if (!found.empty()) return platforms()[best_among(platforms(), found)->platform];
  const std::string wanted = lower_case(trimmed(std::string(selector)));
  for (const Platform& platform : platforms()) {
    if (platform.devices.empty() && contains(lower_case(platform.name), wanted)) return platform;
  }
  refuse_selector("platform", selector);
}

const Platform& platform_at(std::int64_t number, int first) {
  const auto count = static_cast<std::int64_t>(platforms().size());
  if (count == 0) throw DeviceError("no OpenCL platform: " + why_no_device());
  if (number >= first && number < first + count) return platforms()[number - first];
  std::vector<std::string> entries;
  for (const Platform& platform : platforms()) {
    entries.push_back(text(platform.index + first, " (", platform.name, ")"));
  }
  throw IndexError(
      text("platform ", number, " is out of range. Choose from: ", join(entries), "."));
}

const Device& best_device(DeviceType type, const Platform* platform) {
  require_some_device();
  const Devices found = devices_where([&](const Device* device) {
    return device->type == type && (!platform || device->platform == platform->index);
  });
  if (!found.empty()) return best_of(found);
  if (!platform) refuse_selector("device", name_of(type));
  throw ValueError(
      text("platform ", platform->name, " has no ", name_of(type), ". ", available_ids()));
}

const Device& current_device() {
  if (overriding_device) return *overriding_device;
  if (const Device* chosen = chosen_device) return *chosen;
  const auto selector = os::environment("GPULA_DEVICE");
  if (!selector) return ranked_default();
  try {
    return find_device(*selector);
  } catch (const ValueError& error) {
    throw ValueError(text("GPULA_DEVICE: ", error.what()));
  }
}

const Platform& current_platform() { return platforms()[current_device().platform]; }

std::string current_device_reason() {
  const Device& device = current_device();
  if (overriding_device || chosen_device) return "it was chosen in this program";
  if (const auto selector = os::environment("GPULA_DEVICE")) return "GPULA_DEVICE is " + *selector;
  if (!device.profile.empty()) return "GPULA_PROFILE makes it stand in for " + device.profile;
  if (devices().size() == 1) return "it is the only device";
  if (device.type != DeviceType::gpu)
    return "there is no usable GPU, and it is the best of the rest";
  const Devices without_doubles = devices_where(
      [](const Device* other) { return other->type == DeviceType::gpu && !other->has_double; });
  if (device.has_double && !without_doubles.empty()) return "it is the best GPU that has doubles";
  return text("it is the best ", device.shares_host_memory ? "integrated" : "discrete",
              " GPU of all platforms");
}

void set_device(const Device& device) { chosen_device = &best_of({&device}); }

void set_platform(const Platform& platform) {
  if (platform.devices.empty()) {
    require_some_device();
    throw ValueError(text("platform ", platform.name, " cannot be chosen: ", platform.problem, ". ",
                          available_ids()));
  }
  set_device(best_of(platform.devices));
}

const Device* override_device(const Device* device) {
  return std::exchange(overriding_device, device);
}

}  // namespace gpula
