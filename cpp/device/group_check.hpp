#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "gpula/devices.hpp"

namespace gpula {

/// A known-answer test for one family of kernels that use local memory or barriers, which is where
/// drivers go wrong. Each family also has a plain variant, with one item to a work-group.
struct GroupCheck {
  /// Such as "reductions".
  const char* family;
  /// Runs the family's own routines on a small problem that fills several groups.
  bool (*gives_known_answers)(const Device& device);
};

/// `wanted` if the family passes its check on the device. Else 1, with one warning, if the plain
/// variant passes, and else a DeviceError. Verdicts are remembered by device and driver.
std::int64_t trusted_group_size(const Device& device, const GroupCheck& check, std::int64_t wanted);

/// Fixed whole numbers from 0 to 15, whose sums and products are exact in float.
std::vector<double> check_values(std::int64_t count, unsigned seed = 1);

/// A device's verdicts in this process.
class GroupVerdicts {
 public:
  enum class Verdict : std::uint8_t { groups, plain, neither };

  std::optional<Verdict> find(const GroupCheck& check);
  /// Returns whether it is the first for this check.
  bool add(const GroupCheck& check, Verdict verdict);

 private:
  std::mutex mutex_;
  std::map<const GroupCheck*, Verdict> verdicts_;
};

}  // namespace gpula
