#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "gpula/devices.hpp"
#include "gpula/opencl.hpp"

namespace gpula {

class Pool;
class ProgramCache;
class Transfers;

/// All that gpula holds on one device. Contexts are never destroyed: drivers may be gone by the
/// time static destructors run, and ViennaCL keys its tables by a context's address.
class Context {
 public:
  explicit Context(const Device& device);

  const Device& device() const { return device_; }
  cl_device_id device_handle() const { return static_cast<cl_device_id>(device_.handle); }
  cl_context handle() const { return handle_; }
  /// In order, so a buffer may return to the pool as soon as its last use is enqueued.
  cl_command_queue queue() const { return queue_; }

  Pool& pool() { return *pool_; }
  ProgramCache& programs() { return *programs_; }
  Transfers& transfers() { return *transfers_; }

  /// Waits for all enqueued work. The user can interrupt it.
  void wait();

  /// Counts a launch, and now and then waits so that the queue cannot grow without bound.
  void note_launch();
  std::int64_t kernels_launched() const { return kernels_launched_; }

 private:
  const Device& device_;
  cl_context handle_ = nullptr;
  cl_command_queue queue_ = nullptr;
  Pool* pool_ = nullptr;
  ProgramCache* programs_ = nullptr;
  Transfers* transfers_ = nullptr;
  std::atomic<std::int64_t> kernels_launched_{0};
};

/// The device's context, made on first use.
Context& context_of(const Device& device);
std::vector<Context*> open_contexts();

/// Throws in a forked child, where touching a driver would hang.
void refuse_forked_child();

}  // namespace gpula
