#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

/// Every call into the operating system, so that a port has one place to change.
namespace gpula::os {

/// Empty if the variable is unset or blank.
std::optional<std::string> environment(const char* name);

/// `GPULA_CACHE_DIR`, else gpula's folder in the user's cache; empty if there is no home.
std::string cache_directory();
std::optional<std::string> read_file(const std::string& path);
/// Creates the folder and replaces the file in one step. Returns false if that is not possible.
bool write_file_atomically(const std::string& path, std::string_view contents);

/// Asks for large pages in memory about to be filled: page faults limit fast downloads.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Starts watching for fork(). Call before the first contact with a driver.
void watch_for_fork();
/// True in a child forked after `watch_for_fork`, where drivers hang.
bool in_forked_child();

/// Puts the host's signal handlers back after driver code that may replace them.
class SignalGuard {
 public:
  SignalGuard();
  ~SignalGuard();
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;
};

}  // namespace gpula::os
