#pragma once

#include <optional>

#include "device/compiler.hpp"

namespace gpula {

enum class Urgency : std::uint8_t {
  /// The work that the user has called for needs it.
  needed,
  /// Built only while processors are free.
  likely,
};

/// Has a worker process build the program into the disk cache, if the device has a toolchain.
/// Workers end when nothing is left to build, and with this process.
void start_build(const Device& device, const BuildInput& input, Urgency urgency);

/// Waits for a build that was started. The user can interrupt that. Gives nothing if there was
/// none, or if it failed.
std::optional<std::string> finish_build(const Device& device, const BuildInput& input);

}  // namespace gpula
