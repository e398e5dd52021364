#pragma once

#include <algorithm>
#include <optional>

#include "factor/stack_kernels.hpp"

namespace gpula {

/// What the groups of a cooperating kernel share: see kernels/factor/mailbox.cl.
struct Shares {
  std::int64_t matrices;
  /// Groups to a matrix.
  std::int64_t parts;
  std::int64_t steps;
  /// For one group in one step.
  std::int64_t operations;
  /// The 32-bit words of one group's message. With 0, groups instead read what the others wrote.
  std::int64_t words;
};

/// Launches kernels whose groups exchange results between steps: all steps at once where the groups
/// may wait for each other, and else one at a time.
class Cooperation {
 public:
  /// `patience` is how often a group looks for a message; with 0, none waits. By default it is the
  /// device's, which is 0 unless the device has passed a check of such waits.
  explicit Cooperation(const Device& device, std::optional<int> patience = std::nullopt)
      : device_(device), patience_(patience) {}

  /// `values` follow the kernel's COOPERATING parameters.
  template <typename... Values>
  void run(const StackKernel& kernel, const Shares& shares, const Values&... values) {
    for (const Launch& launch : plan(shares)) {
      // A lone group reads no mail, so the first argument, which it writes, stands in.
      kernel.run(launch.work, Written{mail_or(values...)}, launch.steps, values...);
    }
  }

  /// Whether a group has given up waiting, which spoils the results. It waits for the device if any
  /// group has waited.
  bool has_given_up() const;

 private:
  struct Launch {
    Work work;
    Steps steps;
  };

  bool may_wait(const Shares& shares);
  std::vector<Launch> plan(const Shares& shares);
  template <typename... Rest>
  Array mail_or(Written first, const Rest&... /*rest*/) const {
    return mail_ ? *mail_ : Array(first.array.storage(), first.array.dtype(), {}, {}, 0);
  }

  const Device& device_;
  std::optional<int> patience_;
  std::optional<Array> mail_;
  int next_tag_ = 1;
  bool has_waited_ = false;
  bool gave_up_earlier_ = false;
};

/// No group on the device will wait again in this process.
void end_waiting_on(const Device& device);

/// Returns `attempt(cooperation)`. If a wait is given up, that is done again without waits, so
/// `attempt` must leave its inputs as they are.
template <typename Attempt>
auto cooperatively(const Device& device, Attempt attempt) {
  {
    Cooperation waiting(device);
    auto result = attempt(waiting);
    if (!waiting.has_given_up()) return result;
  }
  end_waiting_on(device);
  Cooperation stepwise(device, 0);
  return attempt(stepwise);
}

}  // namespace gpula
