#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "device/queue.hpp"

namespace gpula {

class GroupVerdicts;
class Pool;
class ProgramCache;
class Transfers;
class WarningFlags;

/// All that gpula holds on one device. Contexts are never destroyed: drivers may be gone by the
/// time static destructors run, and ViennaCL keys its tables by a context's address.
class Context {
 public:
  explicit Context(const Device& device);

  const Device& device() const { return device_; }
  cl_device_id device_handle() const { return static_cast<cl_device_id>(device_.handle); }
  cl_context handle() const { return handle_; }

  /// In order, so a buffer may return to the pool as soon as its last use is enqueued.
  Queue& main_queue() { return *main_queue_; }
  /// For `SideQueue`. Like the next, it is made on first use.
  Queue& second_queue() { return spare_queue(second_queue_); }
  /// For transfers that need not wait for the main queue. It is idle between them.
  Queue& copy_queue() { return spare_queue(copy_queue_); }

  Pool& pool() { return *pool_; }
  ProgramCache& programs() { return *programs_; }
  Transfers& transfers() { return *transfers_; }
  WarningFlags& warnings() { return *warnings_; }
  GroupVerdicts& verdicts() { return *verdicts_; }

  /// Waits for all enqueued work. The user can interrupt it.
  void wait() { main_queue_->finish(); }
  /// Blocks until the kernels of every queue are done, and reports nothing.
  void drain();

  /// From now on, outside code may enqueue work of unknown length on the main queue.
  void share_queue() { is_queue_shared_ = true; }
  bool is_queue_shared() const { return is_queue_shared_; }

  void count_launch();
  std::int64_t kernels_launched() const { return kernels_launched_; }

 private:
  Queue& spare_queue(std::atomic<Queue*>& queue);

  const Device& device_;
  cl_context handle_ = nullptr;
  Queue* main_queue_ = nullptr;
  std::mutex queues_mutex_;
  std::atomic<Queue*> second_queue_{nullptr};
  std::atomic<Queue*> copy_queue_{nullptr};
  Pool* pool_ = nullptr;
  ProgramCache* programs_ = nullptr;
  Transfers* transfers_ = nullptr;
  WarningFlags* warnings_ = nullptr;
  GroupVerdicts* verdicts_ = nullptr;
  std::atomic<QueuePosition> drained_{0};
  std::atomic<bool> is_queue_shared_{false};
  std::atomic<std::int64_t> kernels_launched_{0};
};

/// The device's context, made on first use.
Context& context_of(const Device& device);
std::vector<Context*> open_contexts();

/// Throws in a forked child, where touching a driver would hang.
void refuse_forked_child();

/// While one lives, its thread's transfers and launches are gpula's own checks, and stay out of the
/// counters.
struct Uncounted {
  Uncounted();
  Uncounted(const Uncounted&) = delete;
  Uncounted& operator=(const Uncounted&) = delete;
  ~Uncounted();

  static bool is_on();
};

}  // namespace gpula
