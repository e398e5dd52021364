#pragma once

#include <memory>
#include <mutex>

#include "device/context.hpp"
#include "device/pool.hpp"

namespace gpula {

/// R's warnings that depend on values. The numbers index the flags, and `none` is never reported.
enum class Warning : std::uint8_t {
  none,
  nan_produced,
  integer_overflow,
  cumsum_overflow,
  zero_deviation,
  na_drawn,
  fractional_count,
  rounded_count,
};

/// One int on the device for each `Warning`. Kernels set them, and the host looks when it has to
/// wait for a result anyway.
class WarningFlags {
 public:
  explicit WarningFlags(Context& context) : context_(context) {}

  /// For a kernel that may set a flag.
  std::shared_ptr<Buffer> buffer();
  /// Gives the warning of each flag that is set, and clears it. It costs nothing unless a kernel
  /// has taken the buffer since the last call.
  void deliver();
  void discard();

 private:
  Context& context_;
  std::recursive_mutex mutex_;
  std::shared_ptr<Buffer> buffer_;
  QueuePosition delivered_ = 0;
};

}  // namespace gpula
