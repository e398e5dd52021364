// What Linux and macOS share.
#include "os/posix.hpp"

#include <dlfcn.h>
#include <grp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>

#include "base/text.hpp"
#include "os/os.hpp"
#include "os/worker.hpp"

namespace gpula::os {
namespace {

std::atomic<bool> was_forked{false};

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

std::optional<std::string> exact_environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? std::optional<std::string>(value) : std::nullopt;
}

bool may_read_and_write(const std::string& path) { return access(path.c_str(), R_OK | W_OK) == 0; }

std::string file_group(const std::string& path) {
  struct stat status {};
  stat(path.c_str(), &status);
  std::array<char, 16384> scratch{};
  group entry{};
  group* found = nullptr;
  getgrgid_r(status.st_gid, &entry, scratch.data(), scratch.size(), &found);
  return found ? found->gr_name : std::to_string(status.st_gid);
}

void* Library::symbol(const char* name) const { return handle ? dlsym(handle, name) : nullptr; }

Library open_library(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  return {handle, handle ? "" : dlerror()};
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

ChildResult run_child(const std::vector<std::string>& command, double seconds) {
  ChildResult result;
  std::array<int, 2> ends{};
  if (!connect_sockets(ends)) return result;
  const pid_t child = spawn_quietly(command, all_variables(), ends[1]);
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

void watch_for_fork() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { was_forked = true; }); });
}

bool in_forked_child() { return was_forked; }

bool other_threads_are_gone() { return was_forked; }

void nap() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

}  // namespace gpula::os
