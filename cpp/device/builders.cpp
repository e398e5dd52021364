#include "device/builders.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <list>
#include <thread>

#include "base/hooks.hpp"
#include "device/build_notice.hpp"
#include "device/toolchain.hpp"
#include "discovery/disk_cache.hpp"
#include "os/os.hpp"

namespace gpula {

namespace {

struct BuildJob {
  enum class State : std::uint8_t { waiting, running, done };

  const Toolchain* toolchain;
  BuildInput input;
  RecordSlot slot;
  Urgency urgency;
  State state = State::waiting;
  std::string binary{};
};

/// A thread for each worker process. The threads call no hook and no driver.
class Builders {
 public:
  static Builders& instance() {
    static Builders& builders = *[] {
      std::atexit([] { instance().stop(); });
      return new Builders;
    }();
    return builders;
  }

  void start(const Device& device, const Toolchain& toolchain, const BuildInput& input,
             Urgency urgency) {
    const std::lock_guard lock(mutex_);
    if (const auto known = find(toolchain, input)) {
      known->urgency = std::min(known->urgency, urgency);
    } else {
      jobs_.push_back(std::make_shared<BuildJob>(
          BuildJob{&toolchain, input, RecordSlot(device, input.key()), urgency}));
      drop_oldest_results();
    }
    hand_out_job(toolchain);
  }

  std::optional<std::string> finish(const Device& device, const Toolchain& toolchain,
                                    const BuildInput& input) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<BuildJob> job = find(toolchain, input);
    if (!job) return std::nullopt;
    job->urgency = Urgency::needed;
    hand_out_job(toolchain);
    BuildNotice notice(device);
    const auto is_over = [&] { return job->state == BuildJob::State::done || threads_ == 0; };
    while (!finished_.wait_for(lock, std::chrono::milliseconds(50), is_over)) {
      lock.unlock();
      check_interrupt();
      notice.give_if_due();
      lock.lock();
    }
    jobs_.remove(job);
    return job->binary.empty() ? std::nullopt : std::optional(job->binary);
  }

 private:
  /// A thread whose worker has its compiler loaded, and nothing to do.
  struct IdleThread {
    const Toolchain* toolchain;
    std::shared_ptr<BuildJob> job{};
  };

  std::shared_ptr<BuildJob> find(const Toolchain& toolchain, const BuildInput& input) const {
    for (const auto& job : jobs_) {
      const bool is_same = job->input.source == input.source && job->input.options == input.options;
      if (job->toolchain == &toolchain && is_same) return job;
    }
    return nullptr;
  }

  // Results that nobody has asked for are on disk too.
  void drop_oldest_results() {
    constexpr std::size_t kMostJobs = 256;
    if (jobs_.size() > kMostJobs && jobs_.front()->state == BuildJob::State::done)
      jobs_.pop_front();
  }

  // Likely programs leave a quarter of the processors free, and never make a needed one wait.
  std::shared_ptr<BuildJob> claim(const Toolchain& toolchain) {
    int running = 0;
    int needed = 0;
    std::shared_ptr<BuildJob> next;
    for (const auto& job : jobs_) {
      if (job->toolchain != &toolchain) continue;
      running += job->state == BuildJob::State::running;
      needed += job->state == BuildJob::State::running && job->urgency == Urgency::needed;
      const bool is_first = !next || job->urgency < next->urgency;
      if (job->state == BuildJob::State::waiting && is_first) next = job;
    }
    if (!next || is_stopping_) return nullptr;
    const bool has_room = next->urgency == Urgency::needed
                              ? needed < toolchain.jobs
                              : running < toolchain.jobs - toolchain.jobs / 4;
    if (!has_room) return nullptr;
    next->state = BuildJob::State::running;
    return next;
  }

  void hand_out_job(const Toolchain& toolchain) {
    const std::shared_ptr<BuildJob> job = claim(toolchain);
    if (!job) return;
    // The one that worked last, so that the others can end.
    for (IdleThread* idle : idle_) {
      if (idle->toolchain != &toolchain || idle->job) continue;
      idle->job = job;
      return handed_out_.notify_all();
    }
    try {
      std::thread(&Builders::work, this, job, os::all_variables()).detach();
      ++threads_;
    } catch (const std::system_error&) {
      job->state = BuildJob::State::done;
    }
  }

  // A new program meets its kernels one after another, so a worker stays for the next.
  std::shared_ptr<BuildJob> next_job(const Toolchain& toolchain,
                                     std::unique_lock<std::mutex>& lock) {
    if (auto job = claim(toolchain)) return job;
    IdleThread self{&toolchain};
    idle_.push_front(&self);
    handed_out_.wait_for(lock, std::chrono::seconds(3), [&] { return self.job || is_stopping_; });
    idle_.remove(&self);
    return self.job;
  }

  void work(std::shared_ptr<BuildJob> job, const std::vector<std::string>& variables) {
    // Compilers leak.
    constexpr int kJobsToAWorker = 50;
    const Toolchain& toolchain = *job->toolchain;
    std::optional<os::Worker> worker;
    for (int count = 0; job; ++count) {
      if (count % kJobsToAWorker == 0 || !worker->is_alive())
        worker.emplace(toolchain.command, variables);
      std::string binary = toolchain.build(*worker, job->input, is_stopping_);
      if (!binary.empty() && !is_stopping_) job->slot.write(binary);
      std::unique_lock lock(mutex_);
      job->binary = std::move(binary);
      job->state = BuildJob::State::done;
      finished_.notify_all();
      job = next_job(toolchain, lock);
    }
    worker.reset();
    const std::lock_guard lock(mutex_);
    --threads_;
    finished_.notify_all();
  }

  void stop() {
    if (os::other_threads_are_gone()) return;
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    handed_out_.notify_all();
    finished_.wait_for(lock, std::chrono::seconds(5), [&] { return threads_ == 0; });
  }

  std::mutex mutex_;
  std::condition_variable handed_out_;
  std::condition_variable finished_;
  std::list<std::shared_ptr<BuildJob>> jobs_;
  std::list<IdleThread*> idle_;
  int threads_ = 0;
  std::atomic<bool> is_stopping_{false};
};

}  // namespace

void start_build(const Device& device, const BuildInput& input, Urgency urgency) {
  const Toolchain* toolchain = toolchain_of(device);
  if (toolchain) Builders::instance().start(device, *toolchain, input, urgency);
}

std::optional<std::string> finish_build(const Device& device, const BuildInput& input) {
  const Toolchain* toolchain = toolchain_of(device);
  return toolchain ? Builders::instance().finish(device, *toolchain, input) : std::nullopt;
}

}  // namespace gpula
