#pragma once

#include <string>

#include "gpula/devices.hpp"

namespace gpula {

struct Benchmark {
  /// Markdown, to paste into a report. It names the device and driver, and nothing of the user's.
  std::string report;
  /// Whether every method that the device should have gave right results.
  bool passed;
};

/// Times and checks each tier of products, solves and transfers, in about `seconds` at most. Sizes
/// grow while time and memory allow. It stores nothing, and changes no later choice of method.
Benchmark benchmark(const Device& device, double seconds = 60);

}  // namespace gpula
