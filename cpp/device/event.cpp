#include "device/event.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/error.hpp"
#include "os/os.hpp"

namespace gpula {

namespace {

using WaitClock = std::chrono::steady_clock;

// Across waits, so that a run of short ones can be interrupted too.
void check_interrupt_if_due(WaitClock::time_point now) {
  thread_local WaitClock::time_point due = now;
  if (now < due) return;
  due = now + std::chrono::milliseconds(50);
  check_interrupt();
}

// Intel's driver notices a hung GPU only inside a blocking wait, which cannot be interrupted. So a
// thread makes that wait, and leaves its status here.
std::shared_ptr<std::atomic<cl_int>> start_blocking_wait(const std::shared_ptr<_cl_event>& event) {
  auto status = std::make_shared<std::atomic<cl_int>>(CL_SUCCESS);
  std::thread([event, status] {
    cl_event handle = event.get();
    *status = cl().clWaitForEvents(1, &handle);
  }).detach();
  return status;
}

}  // namespace

Event::Event(const Device& device, cl_event handle, QueuePosition position)
    : device_(&device), handle_(handle, cl().clReleaseEvent), position_(position) {}

void Event::wait(Interruptible interruptible) const {
  constexpr auto kSpinTime = std::chrono::milliseconds(20);
  constexpr auto kSuspiciousTime = std::chrono::seconds(1);
  const bool device_needs_cores = device_->shares_host_memory || !device_->profile.empty();
  const auto start = WaitClock::now();
  std::shared_ptr<std::atomic<cl_int>> blocking_status;
  while (true) {
    cl_int state = CL_COMPLETE;
    check_work(cl().clGetEventInfo(handle(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                   &state, nullptr),
               *device_);
    if (state <= CL_COMPLETE) return check_work(state, *device_);
    if (blocking_status) check_work(*blocking_status, *device_);
    const auto now = WaitClock::now();
    if (interruptible == Interruptible::yes) check_interrupt_if_due(now);
    if (!blocking_status && now - start >= kSuspiciousTime) {
      blocking_status = start_blocking_wait(handle_);
    }
    if (now - start >= kSpinTime) {
      os::nap();
    } else if (device_needs_cores) {
      std::this_thread::yield();
    }
  }
}

void check_work(cl_int status, const Device& device) {
  if (status == CL_SUCCESS) return;
  throw DeviceError(text(
      "the work on ", device.id, " failed with ", describe_status(status),
      ". The device may have been reset, which loses its arrays. A watchdog does that to a card "
      "that drives a display when one kernel runs for about 2 s, and so does a kernel that writes "
      "out of bounds. Restart ",
      in_host_language("R", "Python"), ", and keep each launch of your own kernels short."));
}

}  // namespace gpula
