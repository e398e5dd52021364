#pragma once

#include <functional>
#include <set>

#include "device/context.hpp"
#include "device/pool.hpp"

namespace gpula {

/// Runs work on a device's second queue, beside that on the main one, as a factorisation's
/// look-ahead needs. The caller keeps the two from writing what the other uses.
///
/// The pool orders buffers by the main queue. So those that work on the side has used stay out of
/// it until `join`, and one that it lends to that work is first waited for.
class SideQueue {
 public:
  explicit SideQueue(Context& context) : context_(context) {}
  SideQueue(const SideQueue&) = delete;
  SideQueue& operator=(const SideQueue&) = delete;
  /// Joins.
  ~SideQueue();

  /// What `work` launches starts after `start`, an event of the main queue. It makes no transfer.
  void run(const Event& start, const std::function<void()>& work);
  /// Later commands of the main queue start after all that was run on the side.
  void join();

  /// The one whose `run` this thread is in, if it is of this context.
  static SideQueue* running(const Context& context);
  void hold(std::shared_ptr<const Buffer> buffer) { held_.insert(std::move(buffer)); }
  /// Later work on the side starts after the main queue's command at `position`.
  void follow_main(QueuePosition position);

 private:
  Context& context_;
  QueuePosition followed_ = 0;
  std::set<std::shared_ptr<const Buffer>> held_;
};

}  // namespace gpula
