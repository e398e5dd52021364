#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Every call into the operating system, so that a port has one place to change. Text and paths
/// are UTF-8.
namespace gpula::os {

/// Empty if the variable is unset or blank.
std::optional<std::string> environment(const char* name);
/// Empty only if the variable is unset.
std::optional<std::string> exact_environment(const char* name);

std::string host_name();

/// Where this system keeps all programs' caches; empty if there is no home.
std::string usual_cache_directory();
/// What R adds to that folder.
extern const char* const kRCacheSubfolder;
/// `GPULA_CACHE_DIR`, else the host's choice, else gpula's folder in the user's cache, if any.
std::string cache_directory();
/// For reading only: Python's folder in R, and R's elsewhere. Empty under `GPULA_CACHE_DIR`.
std::string other_language_cache_directory();
std::optional<std::string> read_file(const std::string& path);
/// Creates the folder and replaces the file in one step. Returns false if that is not possible.
bool write_file_atomically(const std::string& path, std::string_view contents);

/// The names in a folder, sorted; none if it cannot be read.
std::vector<std::string> list_directory(const std::string& path);
/// With links resolved; empty if there is no such file.
std::string real_path(const std::string& path);
std::string file_name(const std::string& path);
bool is_directory(const std::string& path);
/// Changes whenever the file does.
std::string file_stamp(const std::string& path);
bool may_read_and_write(const std::string& path);
/// The name of the group that owns the file.
std::string file_group(const std::string& path);

struct Library {
  void* handle = nullptr;
  /// The dynamic linker's message if `handle` is null.
  std::string error;

  void* symbol(const char* name) const;
};
/// Libraries stay open for good: drivers do not survive unloading.
Library open_library(const std::string& name);
/// The file that holds the code at `address`.
std::string file_of(const void* address);
/// Each distinct file that the dynamic linker could take for `name`, in its order.
std::vector<std::string> find_library(const std::string& name);
/// Why the file cannot be a library for this machine; empty if its header is sound.
std::string library_header_fault(const std::string& path);
/// The C++ runtime that this process holds, which drivers will have to use; empty if none.
std::string cxx_runtime();

struct ChildResult {
  bool started = false;
  bool timed_out = false;
  /// What the child wrote to its channel. Its ordinary output is dropped.
  std::string reply;
  /// Such as "Segmentation fault" or "exit status 127".
  std::string ending;
};
ChildResult run_child(const std::vector<std::string>& command, double seconds);

/// Asks for large pages in memory about to be filled: page faults limit fast downloads.
void prefer_huge_pages(void* memory, std::size_t bytes);

bool is_main_thread();

/// Starts watching for fork(). Call before the first contact with a driver.
void watch_for_fork();
/// True in a child forked after `watch_for_fork`, where drivers hang.
bool in_forked_child();
/// True there, and while Windows ends the process: it kills the threads before exit handlers run.
bool other_threads_are_gone();

/// Sleeps for about 0.2 ms.
void nap();

/// Puts the host's signal handlers back after driver code that may replace them. Guards may overlap
/// on several threads, and a handler that the host installs meanwhile stays.
class SignalGuard {
 public:
  SignalGuard();
  ~SignalGuard();
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;
};

}  // namespace gpula::os
