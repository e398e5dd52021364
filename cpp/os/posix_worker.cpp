#include <fcntl.h>
#include <poll.h>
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
#include <thread>

#include "os/os.hpp"
#include "os/posix.hpp"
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

}  // namespace

std::string probe_program() {
  const std::string self = file_of(reinterpret_cast<const void*>(&probe_program));
  return self.substr(0, self.rfind('/')) + "/gpula-probe";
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
  if (!connect_sockets(ends)) return;
  child_ = spawn_quietly(command, variables, ends[1]);
  close(ends[1]);
  socket_ = ends[0];
}

Worker::~Worker() {
  end();
  if (socket_ >= 0) close(socket_);
}

std::optional<std::size_t> Worker::move_some(Direction direction, char* data,
                                             std::size_t bytes) const {
  const bool reads = direction == Direction::from_child;
  pollfd watched{socket_, static_cast<short>(reads ? POLLIN : POLLOUT), 0};
  if (poll(&watched, 1, 20) <= 0) return 0;
  const ssize_t moved = reads ? recv(socket_, data, bytes, MSG_DONTWAIT)
                              : send(socket_, data, bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (moved < 0 && (errno == EINTR || errno == EAGAIN)) return 0;
  if (moved <= 0) return std::nullopt;
  return moved;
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
