#pragma once

namespace gpula {

/// While one lives, its thread calls none of the host's hooks.
class HostSilence {
 public:
  HostSilence();
  ~HostSilence();
  HostSilence(const HostSilence&) = delete;
  HostSilence& operator=(const HostSilence&) = delete;

  static bool is_on();
};

}  // namespace gpula
