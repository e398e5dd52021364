#include <crt_externs.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "base/text.hpp"
#include "os/installation.hpp"
#include "os/os.hpp"
#include "os/posix.hpp"
#include "os/worker.hpp"

namespace gpula::os {

// The framework stands where other systems have a loader, and holds the only drivers.
const char* const kLoaderLibrary = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
const char* const kCxxRuntimeLibrary = "libc++.1.dylib";
const char* const kPreloadVariable = "DYLD_INSERT_LIBRARIES";

const char* const kAsAdministrator = "sudo ";
const char* const kHowToGetCpuDriver = "both come only with macOS, so update that";
const char* const kHowToGetNvidiaCompiler = "update macOS";
const char* const kHowToUseOneDriver = "remove the others";

std::string how_to_find_dependencies(const std::string& file) {
  return "otool -L " + file + " lists it";
}

std::string how_to_remove_folder(const std::string& folder) { return "rm -r " + folder; }

std::string how_to_relax_watchdog() { return ""; }

std::optional<int> watchdog_seconds() { return std::nullopt; }

const char* const kRCacheSubfolder = "/org.R-project.R";

std::string usual_cache_directory() {
  const auto home = environment("HOME");
  return home ? *home + "/Library/Caches" : "";
}

std::string file_stamp(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  return text(status.st_ino, ' ', status.st_size, ' ', status.st_mtimespec.tv_sec, '.',
              status.st_mtimespec.tv_nsec);
}

// The system's libraries have names but no files, so links cannot be resolved.
std::string file_of(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) != 0 ? library.dli_fname : "";
}

std::string cxx_runtime() { return kCxxRuntimeLibrary; }

int usable_processors() { return std::max<int>(std::thread::hardware_concurrency(), 1); }

// A library cannot link to `environ`.
std::vector<std::string> all_variables() {
  std::vector<std::string> variables;
  for (char** each = *_NSGetEnviron(); each && *each; ++each) variables.emplace_back(*each);
  return variables;
}

bool connect_sockets(std::array<int, 2>& ends) {
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return false;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return true;
}

void prefer_huge_pages(void* /*memory*/, std::size_t /*bytes*/) {}

bool is_main_thread() { return pthread_main_np() != 0; }

// Apple's compiler runs in a service of its own, so no LLVM enters the process to take handlers.
SignalGuard::SignalGuard() = default;
SignalGuard::~SignalGuard() = default;

}  // namespace gpula::os
