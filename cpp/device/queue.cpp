#include "device/queue.hpp"

#include <algorithm>
#include <utility>

namespace gpula {

namespace {

constexpr double kShortSeconds = 0.01;
// Kernels that were never timed count for far more than they take, and a marker costs a launch.
constexpr double kSecondsBetweenMarkers = 0.04;
constexpr double kMostSecondsAhead = 0.15;
// Bounds the number of tiny commands.
constexpr double kLeastCommandSeconds = 5e-5;

}  // namespace

Queue::Queue(const Device& device, cl_context context) : device_(device) {
  cl_int status = CL_SUCCESS;
  handle_ =
      cl().clCreateCommandQueue(context, static_cast<cl_device_id>(device.handle), 0, &status);
  check_status(status, "creating a command queue on " + device.id);
}

void Queue::admit(double seconds, Interruptible interruptible) {
  std::unique_lock lock(mutex_);
  // With a marker before a long command, earlier results can be read while it runs.
  const bool needs_marker =
      seconds > kShortSeconds || open_.seconds + seconds > kSecondsBetweenMarkers;
  if (open_.seconds > 0 && needs_marker) close_batch();
  while (!batches_.empty() && seconds_in_batches() > kMostSecondsAhead) {
    const Event oldest = batches_.front().end;
    lock.unlock();
    oldest.wait(interruptible);
    retire(oldest.position());
    lock.lock();
  }
}

QueuePosition Queue::record(double seconds, std::shared_ptr<const void> source) {
  const std::lock_guard lock(mutex_);
  open_.seconds += std::max(seconds, kLeastCommandSeconds);
  if (source) open_.sources.push_back(std::move(source));
  // Some drivers start nothing until they are told to.
  if (seconds > kShortSeconds) cl().clFlush(handle_);
  return ++position_;
}

Event Queue::mark() {
  const std::lock_guard lock(mutex_);
  return close_batch();
}

void Queue::follow(const Event& event) {
  if (device_.version.rfind("OpenCL 1.1", 0) == 0) return event.wait(Interruptible::no);
  cl_event handle = event.handle();
  check_status(cl().clEnqueueBarrierWithWaitList(handle_, 1, &handle, nullptr),
               "ordering two queues");
  record(0);
}

void Queue::wait_until(QueuePosition position, Interruptible interruptible) {
  std::unique_lock lock(mutex_);
  if (position <= retired_) return;
  const auto batch = std::find_if(batches_.begin(), batches_.end(), [&](const Batch& each) {
    return each.end.position() >= position;
  });
  const Event end = batch == batches_.end() ? close_batch() : batch->end;
  lock.unlock();
  end.wait(interruptible);
  retire(end.position());
}

void Queue::finish(Interruptible interruptible) {
  const Event end = mark();
  end.wait(interruptible);
  retire(end.position());
}

void Queue::retire(QueuePosition position) {
  const std::lock_guard lock(mutex_);
  retired_ = std::max(retired_, position);
  while (!batches_.empty() && batches_.front().end.position() <= retired_) batches_.pop_front();
  if (retired_ == position_) open_ = {};
}

bool Queue::is_nearly_idle() const {
  const std::lock_guard lock(mutex_);
  return seconds_in_batches() + open_.seconds <= kShortSeconds;
}

std::size_t Queue::held_sources() const {
  const std::lock_guard lock(mutex_);
  return open_.sources.size();
}

Event Queue::close_batch() {
  cl_event marker = nullptr;
  check_work(cl().clEnqueueMarker(handle_, &marker), device_);
  Event end(device_, marker, position_);
  if (open_.seconds > 0) batches_.push_back({end, std::exchange(open_, {})});
  check_work(cl().clFlush(handle_), device_);
  return end;
}

double Queue::seconds_in_batches() const {
  double seconds = 0;
  for (const Batch& batch : batches_) seconds += batch.load.seconds;
  return seconds;
}

}  // namespace gpula
