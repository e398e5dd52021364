#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "gpula/devices.hpp"
#include "os/worker.hpp"

namespace gpula {

struct BuildInput;

/// How worker processes build a device's programs.
struct Toolchain {
  std::vector<std::string> command;
  /// The most workers at once.
  int jobs = 1;
  /// Such as "sm_90" if NVIDIA's compiler is called directly, and else empty.
  std::string architecture;
  /// As `Device::compute_capability`.
  int capability = 0;

  /// Then a worker is as quick as the driver, and gives machine code where the driver gives PTX.
  bool is_direct() const { return !architecture.empty(); }
  /// A binary that the driver can load; empty on failure.
  std::string build(os::Worker& worker, const BuildInput& input,
                    const std::atomic<bool>& cancelled) const;
};

/// Null if the device's programs are all built in this process.
const Toolchain* toolchain_of(const Device& device);

/// NVIDIA's binaries are PTX text. Opens the comments of kernels/device/hopper.cl, if it has any.
bool reveal_hopper_instructions(std::string& ptx);

}  // namespace gpula
