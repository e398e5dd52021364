#pragma once

#include <chrono>

#include "gpula/devices.hpp"

namespace gpula {

/// Lives as long as a wait for a build. Many short waits make a long one too, so the user is told,
/// once in a process, when they have added up to a second with no longer break.
class BuildNotice {
 public:
  explicit BuildNotice(const Device& device);
  ~BuildNotice();
  BuildNotice(const BuildNotice&) = delete;
  BuildNotice& operator=(const BuildNotice&) = delete;

  void give_if_due() const;
  /// For a user who knows already.
  static void give_none();

 private:
  const Device& device_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace gpula
