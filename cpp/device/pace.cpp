#include "device/pace.hpp"

#include <algorithm>

namespace gpula {

Pace::Pace(const Device& device) {
  constexpr double kCyclesPerOperation = 10;
  constexpr double kSimulatedSeconds = 1e-6;
  const double cycles_per_second =
      1e6 * static_cast<double>(groups_in_a_wave(device) * std::max(500, device.clock_mhz));
  const bool is_simulated = device.id.find(":simulator:") != std::string::npos;
  seconds_per_operation_ =
      is_simulated ? kSimulatedSeconds : kCyclesPerOperation / cycles_per_second;
  budget_ = kLaunchSeconds / 4 / seconds_per_operation_;
}

void Pace::learn(double operations, double seconds) {
  is_calibrated_ = is_calibrated_ || seconds > kLaunchSeconds / 5;
  // A launch may have been quick only because its groups had little to do.
  const double most_growth = is_calibrated_ ? 2 : 8;
  seconds_per_operation_ = seconds / operations;
  budget_ = operations * std::min(kLaunchSeconds / seconds, most_growth);
}

std::int64_t groups_in_a_wave(const Device& device) {
  return std::min(device.compute_units, device.multiprocessors);
}

}  // namespace gpula
