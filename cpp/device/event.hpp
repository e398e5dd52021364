#pragma once

#include <cstdint>
#include <memory>

#include "gpula/devices.hpp"
#include "gpula/opencl.hpp"

namespace gpula {

/// How many commands a queue has been given. The first command is at position 1.
using QueuePosition = std::int64_t;

/// Whether Ctrl-C may end a wait. It may not where half-done work would spoil a user's array, nor
/// on a thread of gpula's own.
enum class Interruptible : std::uint8_t { no, yes };

/// A point in a queue, which happens when all commands before it are done.
class Event {
 public:
  /// Takes over the reference to `handle`.
  Event(const Device& device, cl_event handle, QueuePosition position);

  cl_event handle() const { return handle_.get(); }
  QueuePosition position() const { return position_; }

  /// Throws a DeviceError if the work failed.
  void wait(Interruptible interruptible) const;

 private:
  const Device* device_;
  std::shared_ptr<_cl_event> handle_;
  QueuePosition position_;
};

/// As `check_status`, for a call that waited for work. It explains a reset of the device.
void check_work(cl_int status, const Device& device);

}  // namespace gpula
