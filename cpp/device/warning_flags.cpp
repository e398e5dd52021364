#include "device/warning_flags.hpp"

#include <array>

#include "base/hooks.hpp"
#include "device/transfers.hpp"

namespace gpula {

namespace {

constexpr std::array kWarningTexts{"",
                                   "NaNs produced",
                                   "NAs produced by integer overflow",
                                   "integer overflow in 'cumsum'; use 'cumsum(as.numeric(.))'",
                                   "the standard deviation is zero",
                                   "NAs produced",
                                   "non-integer x",
                                   "'k' must be integer, and is rounded"};

using Flags = std::array<cl_int, kWarningTexts.size()>;

}  // namespace

std::shared_ptr<Buffer> WarningFlags::buffer() {
  const std::lock_guard lock(mutex_);
  if (buffer_) return buffer_;
  const Uncounted uncounted;
  const std::shared_ptr<Buffer> fresh = context_.pool().allocate(sizeof(Flags));
  context_.transfers().upload(*fresh, 0, Flags{}.data(), sizeof(Flags));
  delivered_ = fresh->last_write();
  return buffer_ = fresh;
}

void WarningFlags::deliver() {
  Flags flags{};
  {
    const std::lock_guard lock(mutex_);
    if (!buffer_ || buffer_->last_write() == delivered_ || Uncounted::is_on()) return;
    const Uncounted uncounted;
    QueuePosition seen = buffer_->last_write();
    context_.transfers().download(*buffer_, 0, flags.data(), sizeof flags);
    if (flags != Flags{}) {
      context_.transfers().upload(*buffer_, 0, Flags{}.data(), sizeof flags);
      seen = buffer_->last_write();
    }
    delivered_ = seen;
  }
  const bool is_late = this == &context_.warnings() && host().warn_late;
  for (std::size_t i = 1; i < flags.size(); ++i) {
    if (flags[i]) (is_late ? host().warn_late : warn)(kWarningTexts[i]);
  }
}

void WarningFlags::discard() {
  const std::lock_guard lock(mutex_);
  buffer_.reset();
}

}  // namespace gpula
