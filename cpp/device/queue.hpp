#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "device/event.hpp"

namespace gpula {

/// An in-order command queue that knows roughly how much work it holds.
///
/// Commands are gathered in batches of about 10 ms, each flushed and closed by an event. The host
/// can then wait for part of the queue, and is kept from running far ahead of the device, so that
/// Ctrl-C leaves little work behind.
class Queue {
 public:
  Queue(const Device& device, cl_context context);

  cl_command_queue handle() const { return handle_; }
  QueuePosition position() const { return position_; }

  /// Waits until a command of about `seconds` may be enqueued. Call `record` once it is.
  void admit(double seconds, Interruptible interruptible);
  /// `source` is host memory that the command reads, and is kept until that is done.
  QueuePosition record(double seconds, std::shared_ptr<const void> source = nullptr);

  /// An event after all commands so far.
  Event mark();
  /// Later commands start only after an event of another queue.
  void follow(const Event& event);

  /// Waits until the command at `position` is done, and perhaps a few after it.
  void wait_until(QueuePosition position, Interruptible interruptible = Interruptible::yes);
  /// Waits for all commands, those that outside code enqueued too.
  void finish(Interruptible interruptible = Interruptible::yes);
  /// Says that a blocking call has seen the commands up to `position` done.
  void retire(QueuePosition position);

  /// Whether so little is queued that a blocking call, which cannot be interrupted, may wait for
  /// it.
  bool is_nearly_idle() const;
  /// How many sources have been recorded since the last batch was closed.
  std::size_t held_sources() const;

 private:
  struct Load {
    double seconds = 0;
    std::vector<std::shared_ptr<const void>> sources;
  };
  struct Batch {
    Event end;
    Load load;
  };

  // These need the lock.
  Event close_batch();
  double seconds_in_batches() const;

  const Device& device_;
  cl_command_queue handle_;
  mutable std::mutex mutex_;
  std::atomic<QueuePosition> position_{0};
  QueuePosition retired_ = 0;
  std::deque<Batch> batches_;
  Load open_;
};

}  // namespace gpula
