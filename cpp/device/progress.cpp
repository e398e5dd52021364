#include "device/progress.hpp"

#include "base/hooks.hpp"

namespace gpula {
namespace {

thread_local bool a_task_is_watched = false;

// About a second's work for the slowest devices of each kind.
double operations_worth_watching(const Device& device) {
  return device.type == DeviceType::gpu ? 3e11 : 3e9;
}

}  // namespace

Progress::Progress(Context& context, std::string task, double operations)
    : context_(context),
      task_(std::move(task)),
      watched_(!a_task_is_watched && operations > operations_worth_watching(context.device())) {
  if (watched_) a_task_is_watched = true;
}

Progress::~Progress() {
  if (watched_) a_task_is_watched = false;
  try {
    if (shown_) report_progress(task_, 1);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the task's own outcome matters more
  }
}

void Progress::reach(double fraction) {
  if (!watched_ || fraction < reached_ + 0.02 || fraction >= 1) return;
  reached_ = fraction;
  context_.wait();
  check_interrupt();
  shown_ = std::chrono::steady_clock::now() - start_ > std::chrono::seconds(1);
  if (shown_) report_progress(task_, fraction);
}

}  // namespace gpula
