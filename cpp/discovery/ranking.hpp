#pragma once

#include "gpula/devices.hpp"

/// Which devices a selector names, and which of them is best. These take the lists as arguments, so
/// that they also serve while `platforms()` is being filled.
namespace gpula {

using Devices = std::vector<const Device*>;

Devices matching_devices(const std::vector<Platform>& platforms, const Devices& devices,
                         std::string_view selector);
/// Null if there are no candidates. The result may be unavailable.
const Device* best_among(const std::vector<Platform>& platforms, const Devices& candidates);
/// The best of those that `GPULA_DEVICE` allows, or null.
const Device* default_among(const std::vector<Platform>& platforms, const Devices& devices);

}  // namespace gpula
