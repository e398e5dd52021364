#include "device/build_notice.hpp"

#include <atomic>

#include "base/hooks.hpp"
#include "base/silence.hpp"
#include "base/text.hpp"

namespace gpula {

namespace {

constexpr std::chrono::seconds kLongBuildWait{1};

thread_local std::chrono::steady_clock::duration waited_for_builds{};
thread_local std::chrono::steady_clock::time_point end_of_last_build_wait{};
std::atomic<bool> has_given_build_notice{false};

}  // namespace

BuildNotice::BuildNotice(const Device& device) : device_(device) {
  if (start_ - end_of_last_build_wait > kLongBuildWait) waited_for_builds = {};
}

BuildNotice::~BuildNotice() {
  end_of_last_build_wait = std::chrono::steady_clock::now();
  waited_for_builds += end_of_last_build_wait - start_;
}

void BuildNotice::give_if_due() const {
  if (waited_for_builds + (std::chrono::steady_clock::now() - start_) < kLongBuildWait) return;
  if (HostSilence::is_on() || has_given_build_notice.exchange(true)) return;
  report_progress(
      text("Building kernels for ", device_.id, ". They are kept for later sessions; ",
           in_host_language("gpuWarmUp()", "gpula.warm_up()"), " builds the usual ones ahead."),
      1);
}

void BuildNotice::give_none() { has_given_build_notice = true; }

}  // namespace gpula
