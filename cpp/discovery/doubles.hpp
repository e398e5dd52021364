#pragma once

#include "gpula/devices.hpp"

namespace gpula {

/// For a device that lacks them: its driver's switch, and the devices that have them, as a phrase.
std::string how_to_get_doubles(const Device& device);

}  // namespace gpula
