#include <algorithm>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "discovery/ranking.hpp"

namespace gpula {

namespace {

// An address may lack its domain.
bool is_same_address(const std::string& a, const std::string& b) {
  const std::size_t length = std::min(a.size(), b.size());
  return a.substr(a.size() - length) == b.substr(b.size() - length);
}

bool is_same_card(const Device& a, const Device& b) {
  // What one driver lists twice at one address are the partitions of a card.
  if (a.platform == b.platform) return false;
  // The address comes first because drivers make up their UUIDs in different ways.
  if (!a.pci_address.empty() && !b.pci_address.empty()) {
    return is_same_address(a.pci_address, b.pci_address);
  }
  if (!a.uuid.empty() && !b.uuid.empty()) return a.uuid == b.uuid;
  // Two drivers for one vendor's cards nearly always list the same ones.
  return a.vendor_id == b.vendor_id;
}

// Each card through its best driver, in the order of `devices()`.
Devices distinct_gpus() {
  Devices gpus;
  std::copy_if(
      devices().begin(), devices().end(), std::back_inserter(gpus),
      [](const Device* device) { return device->type == DeviceType::gpu && device->available(); });
  Devices undecided = gpus;
  while (const Device* best = best_among(platforms(), undecided)) {
    const auto is_twin = [&](const Device* other) { return is_same_card(*best, *other); };
    gpus.erase(std::remove_if(gpus.begin(), gpus.end(), is_twin), gpus.end());
    undecided.erase(
        std::remove_if(undecided.begin(), undecided.end(),
                       [&](const Device* other) { return other == best || is_twin(other); }),
        undecided.end());
  }
  return gpus;
}

}  // namespace

std::vector<const Device*> cluster_devices() {
  Devices candidates = distinct_gpus();
  if (candidates.empty()) candidates.push_back(&current_device());
  Devices with_doubles;
  std::vector<std::string> without;
  for (const Device* device : candidates) {
    if (device->has_double) {
      with_doubles.push_back(device);
    } else {
      without.push_back(device->id);
    }
  }
  if (with_doubles.empty()) {
    // A worker's own warning does not reach the user.
    warn(text("the cluster's devices (", join(without),
              ") have no double precision, so its workers ",
              "compute with about 7 digits. For doubles, name other devices; ",
              in_host_language("gpuDoctor()", "gpula.doctor()"),
              " says which have them, and how to turn them on."));
    return candidates;
  }
  if (!without.empty()) {
    warn(text("the cluster leaves out ", join(without), ", with no double precision, so that all ",
              "workers are equally accurate. For work in floats, name the devices."));
  }
  return with_doubles;
}

}  // namespace gpula
