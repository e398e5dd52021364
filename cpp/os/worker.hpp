#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace gpula::os {

/// The path of gpula-probe, which lies beside the core's own binary.
std::string probe_program();

/// How many processors a scheduler or a container lets this process use.
int usable_processors();

/// Every variable as NAME=value, for a thread that must not read them while the host sets one.
std::vector<std::string> all_variables();

/// A child process that answers requests on a channel of its own. It ends with this object, or
/// with this process, however that ends.
class Worker {
 public:
  Worker(const std::vector<std::string>& command, const std::vector<std::string>& variables);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Each text travels as its 64-bit size and its bytes. Gives nothing, now and later, if the
  /// child has died, the time is up or `cancelled` is set.
  std::optional<std::string> ask(const std::vector<std::string>& request, double seconds,
                                 const std::atomic<bool>& cancelled);
  bool is_alive() const { return child_ != 0; }

 private:
  enum class Direction : bool { to_child, from_child };
  /// Waits briefly. Gives the bytes moved, which may be none, or nothing if the child has gone.
  std::optional<std::size_t> move_some(Direction direction, char* data, std::size_t bytes) const;
  void end();

  /// On Windows, handles of a process and a pipe, which have 32 significant bits.
  int child_ = 0;
  int socket_ = -1;
};

}  // namespace gpula::os
