#include "device/progress.hpp"

#include <utility>

#include "base/hooks.hpp"

namespace gpula {
namespace {

thread_local bool a_task_is_watched = false;

}  // namespace

Progress::Progress(std::string task)
    : task_(std::move(task)), is_outermost_(!std::exchange(a_task_is_watched, true)) {}

Progress::~Progress() {
  if (is_outermost_) a_task_is_watched = false;
  try {
    if (shown_) report_progress(task_, 1);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the task's own outcome matters more
  }
}

void Progress::reach(double fraction) {
  if (!is_outermost_ || fraction < reached_ + 0.02 || fraction >= 1) return;
  if (std::chrono::steady_clock::now() - start_ < std::chrono::seconds(1)) return;
  reached_ = fraction;
  shown_ = true;
  check_interrupt();
  report_progress(task_, fraction);
}

}  // namespace gpula
