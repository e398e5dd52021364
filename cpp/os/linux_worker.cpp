#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <sstream>
#include <thread>

#include "os/linux_spawn.hpp"
#include "os/os.hpp"
#include "os/worker.hpp"

namespace gpula::os {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// One request and its answer, which never block for long.
struct Exchange {
  int socket;
  std::chrono::steady_clock::time_point deadline;
  const std::atomic<bool>& cancelled;

  bool transfer(short direction, void* data, std::size_t bytes) const {
    for (char* at = static_cast<char*>(data); bytes > 0;) {
      if (cancelled || std::chrono::steady_clock::now() > deadline) return false;
      pollfd watched{socket, direction, 0};
      if (poll(&watched, 1, 20) <= 0) continue;
      const ssize_t moved = direction == POLLIN
                                ? recv(socket, at, bytes, MSG_DONTWAIT)
                                : send(socket, at, bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
      if (moved < 0 && (errno == EINTR || errno == EAGAIN)) continue;
      if (moved <= 0) return false;
      at += moved;
      bytes -= moved;
    }
    return true;
  }

  bool write(std::string text) const {
    std::uint64_t size = text.size();
    return transfer(POLLOUT, &size, sizeof size) && transfer(POLLOUT, text.data(), size);
  }

  std::optional<std::string> read() const {
    std::uint64_t size = 0;
    if (!transfer(POLLIN, &size, sizeof size) || size > std::uint64_t{1} << 30) return std::nullopt;
    std::string text(size, '\0');
    return transfer(POLLIN, text.data(), size) ? std::optional(text) : std::nullopt;
  }
};

}  // namespace

std::string probe_program() {
  const std::string self = file_of(reinterpret_cast<const void*>(&probe_program));
  return self.substr(0, self.rfind('/')) + "/gpula-probe";
}

int usable_processors() {
  cpu_set_t allowed;
  std::int64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : std::thread::hardware_concurrency();
  std::istringstream limit(read_file("/sys/fs/cgroup/cpu.max").value_or(""));
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (limit >> quota >> period && period > 0)
    count = std::min(count, (quota + period - 1) / period);
  return static_cast<int>(std::max<std::int64_t>(count, 1));
}

std::vector<std::string> all_variables() {
  std::vector<std::string> variables;
  for (char** each = environ; each && *each; ++each) variables.emplace_back(*each);
  return variables;
}

pid_t spawn_quietly(const std::vector<std::string>& command,
                    const std::vector<std::string>& variables, int descriptor) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, descriptor, 3);
  for (const int stream : {0, 1, 2}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  // In a group of its own, the child is spared the user's Ctrl-C, which would look like a crash.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawn(&child, command[0].c_str(), &actions, &attributes,
                                c_strings(command).data(), c_strings(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error ? 0 : child;
}

Worker::Worker(const std::vector<std::string>& command, const std::vector<std::string>& variables) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  child_ = spawn_quietly(command, variables, ends[1]);
  close(ends[1]);
  socket_ = ends[0];
}

Worker::~Worker() {
  end();
  if (socket_ >= 0) close(socket_);
}

std::optional<std::string> Worker::ask(const std::vector<std::string>& request, double seconds,
                                       const std::atomic<bool>& cancelled) {
  const auto patience = std::chrono::milliseconds(static_cast<std::int64_t>(1e3 * seconds));
  const Exchange exchange{socket_, std::chrono::steady_clock::now() + patience, cancelled};
  bool is_sent = is_alive();
  for (const std::string& text : request) is_sent = is_sent && exchange.write(text);
  std::optional<std::string> answer = is_sent ? exchange.read() : std::nullopt;
  if (!answer) end();
  return answer;
}

void Worker::end() {
  // A host that ignores SIGCHLD has its dead children reaped for it, and their numbers reused.
  if (child_ != 0 && waitpid(child_, nullptr, WNOHANG) == 0) {
    kill(-child_, SIGKILL);
    // A process that is stuck in the kernel may take any time to die.
    for (int tries = 0; tries < 1000 && waitpid(child_, nullptr, WNOHANG) == 0; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
  child_ = 0;
}

}  // namespace gpula::os
