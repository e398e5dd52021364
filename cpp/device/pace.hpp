#pragma once

#include "gpula/devices.hpp"

namespace gpula {

/// What is known of one kernel's speed on one device, in operations: multiply-adds, or elements
/// read or written. It decides where launches are cut, which changes no result.
class Pace {
 public:
  /// Watchdogs reset a card after about 2 s.
  static constexpr double kLaunchSeconds = 0.1;

  Pace() = default;
  /// Starts from a guess that is slower than any device of this size.
  explicit Pace(const Device& device);

  /// The most operations for one launch.
  double budget() const { return budget_; }
  double seconds_for(double operations) const { return operations * seconds_per_operation_; }
  void learn(double operations, double seconds);

 private:
  double budget_ = 0;
  double seconds_per_operation_ = 0;
  bool is_calibrated_ = false;
};

/// The work-groups that the device really runs at once, at least, whatever profile it has.
std::int64_t groups_in_a_wave(const Device& device);

}  // namespace gpula
