#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <mutex>
#include <thread>

#include "runtime/messages.hpp"
#include "runtime/system.hpp"

namespace gpula::os {
namespace {

constexpr int kOrdinarySignals = 32;
std::atomic<bool> was_forked{false};

pid_t spawn_quietly(const std::vector<std::string>& command, int reply_descriptor) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, reply_descriptor, 3);
  for (const int stream : {0, 1, 2}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  // In a group of its own, the child is spared the user's Ctrl-C, which would look like a crash.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error ? 0 : child;
}

bool becomes_readable(int descriptor, double seconds) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  pollfd watched{descriptor, POLLIN, 0};
  while (Clock::now() < deadline) {
    if (poll(&watched, 1, 50) > 0) return true;
  }
  return false;
}

}  // namespace

ChildResult run_child(const std::vector<std::string>& command, double seconds) {
  ChildResult result;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return result;
  const pid_t child = spawn_quietly(command, ends[1]);
  close(ends[1]);
  result.started = child != 0;
  result.timed_out = result.started && !becomes_readable(ends[0], seconds);
  if (result.timed_out) {
    kill(-child, SIGKILL);
    // A process that is stuck in the kernel may take any time to die.
    std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  } else if (result.started) {
    std::array<char, 64> reply{};
    if (read(ends[0], reply.data(), reply.size() - 1) > 0) result.reply = reply.data();
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    result.ending = WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                        : text("exit status ", WEXITSTATUS(status));
  }
  close(ends[0]);
  return result;
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t before = reinterpret_cast<std::uintptr_t>(memory) % page;
  madvise(static_cast<char*>(memory) - before, bytes + before, MADV_HUGEPAGE);
}

void watch_for_fork() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { was_forked = true; }); });
}

bool in_forked_child() { return was_forked; }

SignalGuard::SignalGuard() : saved_(kOrdinarySignals * sizeof(struct sigaction)) {
  auto* actions = reinterpret_cast<struct sigaction*>(saved_.data());
  for (int number = 1; number < kOrdinarySignals; ++number) {
    sigaction(number, nullptr, &actions[number]);
  }
}

SignalGuard::~SignalGuard() {
  const auto* actions = reinterpret_cast<const struct sigaction*>(saved_.data());
  for (int number = 1; number < kOrdinarySignals; ++number) {
    // PoCL's handler for SIGFPE is what lets a kernel divide an integer by zero.
    const bool unclaimed = number == SIGFPE && actions[number].sa_handler == SIG_DFL;
    if (!unclaimed) sigaction(number, &actions[number], nullptr);
  }
}

}  // namespace gpula::os
