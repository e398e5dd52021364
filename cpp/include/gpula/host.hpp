#pragma once

#include <cstdint>
#include <string>

namespace gpula {

/// Whose rules apply where NumPy and base R differ: type promotion, NA and warnings.
enum class Dialect : std::uint8_t { numpy, r };

/// What the embedding program does for the core, which never prints. Any hook may be null.
/// Hooks run on the thread that called the core, and may throw. The core may hold a device's lock
/// meanwhile, so a hook must not wait for another thread that is calling the core.
struct Host {
  /// Decides which language's function names appear in messages.
  Dialect language = Dialect::numpy;
  void (*warn)(const std::string& message) = nullptr;
  /// Frees unreachable arrays. A partial collection is tried before a full one.
  void (*collect_garbage)(bool full) = nullptr;
  /// Polled during long waits; true makes the core throw `Interrupted`.
  bool (*interrupt_requested)() = nullptr;
  /// `fraction` runs from 0 to 1, and the last call for a task passes 1.
  void (*progress)(const std::string& task, double fraction) = nullptr;
  /// Where the disk cache goes unless `GPULA_CACHE_DIR` is set. Empty for the system's usual place.
  std::string cache_directory;
  /// Whether the program is waiting to catch a warning of the operation now being called. If not,
  /// R's warnings about values come at the next read of a result. Null counts as true.
  bool (*awaits_warnings)() = nullptr;
  /// Gives a warning that was left for a read. Null means `warn`.
  void (*warn_late)(const std::string& message) = nullptr;
};

/// Call once, before anything else.
void set_host(const Host& host);

const char* version();

}  // namespace gpula
