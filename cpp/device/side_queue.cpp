#include "device/side_queue.hpp"

#include <algorithm>
#include <utility>

#include "gpula/error.hpp"

namespace gpula {

namespace {

thread_local SideQueue* running_side_queue = nullptr;

}  // namespace

SideQueue::~SideQueue() {
  try {
    join();
  } catch (const DeviceError&) {
    cl().clFinish(context_.second_queue().handle());
  }
}

void SideQueue::run(const Event& start, const std::function<void()>& work) {
  context_.second_queue().follow(start);
  followed_ = std::max(followed_, start.position());
  struct Scope {
    SideQueue* outer;
    ~Scope() { running_side_queue = outer; }
  } const scope{std::exchange(running_side_queue, this)};
  work();
  cl().clFlush(context_.second_queue().handle());
}

void SideQueue::join() {
  if (held_.empty()) return;
  Queue& main = context_.main_queue();
  main.follow(context_.second_queue().mark());
  const QueuePosition position = main.record(0);
  for (const std::shared_ptr<const Buffer>& buffer : held_) buffer->note_use(position, true);
  held_.clear();
}

SideQueue* SideQueue::running(const Context& context) {
  SideQueue* side = running_side_queue;
  return side && &side->context_ == &context ? side : nullptr;
}

void SideQueue::follow_main(QueuePosition position) {
  if (position <= followed_) return;
  const Event now = context_.main_queue().mark();
  context_.second_queue().follow(now);
  followed_ = now.position();
}

}  // namespace gpula
