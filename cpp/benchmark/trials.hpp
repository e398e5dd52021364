#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpula/devices.hpp"

namespace gpula {

/// One kind of work at one size, with its data on the device.
struct TrialRun {
  /// Returns when the device has finished. A DeviceError fails the trial.
  std::function<void()> run;
  /// Of the last run, relative to the sizes of its terms. NaN stands for a wrong result.
  std::function<double()> error;
  /// The operations or bytes of one run.
  double amount;
};

/// One line of the benchmark's report.
struct Trial {
  std::string work;
  std::string method;
  /// Of `TrialRun::amount`, such as "FLOP". Empty for a trial that only checks.
  std::string unit;
  double most_error;
  /// For matrices of n x n.
  std::function<TrialRun(std::int64_t n)> prepare;
};

std::vector<Trial> trials_for(const Device& device);

}  // namespace gpula
