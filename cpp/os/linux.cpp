#include <dlfcn.h>
#include <fcntl.h>
#include <grp.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <thread>

#include "base/text.hpp"
#include "os/installation.hpp"
#include "os/linux_spawn.hpp"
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

// LD_LIBRARY_PATH as it was at start-up, the program's run path and the system's folders.
std::vector<std::string> library_folders() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> memory(size.dls_size / sizeof size + 1, size);
  dlinfo(program, RTLD_DI_SERINFO, memory.data());
  const Dl_serpath* folders = memory[0].dls_serpath;
  std::vector<std::string> names;
  for (unsigned i = 0; i < size.dls_cnt; ++i) names.emplace_back(folders[i].dls_name);
  return names;
}

// The linker's cache holds each path as a null-terminated string.
std::vector<std::string> cached_library_paths(const std::string& name) {
  static const std::string cache = read_file("/etc/ld.so.cache").value_or("");
  const std::string ending = '/' + name + '\0';
  std::vector<std::string> paths;
  for (auto at = cache.find(ending); at != std::string::npos; at = cache.find(ending, at + 1)) {
    paths.emplace_back(&cache[cache.rfind('\0', at) + 1]);
  }
  return paths;
}

}  // namespace

// Files

std::string user_cache_directory() {
  if (const auto caches = environment("XDG_CACHE_HOME")) return *caches;
  if (const auto home = environment("HOME")) return *home + "/.cache";
  return "";
}

std::string file_stamp(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  return text(status.st_ino, ' ', status.st_size, ' ', status.st_mtim.tv_sec, '.',
              status.st_mtim.tv_nsec);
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

// Libraries

void* Library::symbol(const char* name) const { return handle ? dlsym(handle, name) : nullptr; }

Library open_library(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  return {handle, handle ? "" : dlerror()};
}

std::string file_of(const void* address) {
  Dl_info info{};
  link_map* map = nullptr;
  if (!dladdr1(address, &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP)) return "";
  return real_path(map->l_name[0] ? map->l_name : "/proc/self/exe");
}

std::vector<std::string> find_library(const std::string& name) {
  std::vector<std::string> candidates{name};
  if (!contains(name, "/")) {
    candidates.clear();
    for (const std::string& folder : library_folders())
      candidates.push_back(text(folder, '/', name));
    for (const std::string& path : cached_library_paths(name)) candidates.push_back(path);
  }
  std::vector<std::string> files;
  for (const std::string& candidate : candidates) {
    const std::string file = real_path(candidate);
    if (!file.empty() && std::count(files.begin(), files.end(), file) == 0) files.push_back(file);
  }
  // The linker passes over a 32-bit copy.
  std::stable_partition(files.begin(), files.end(), [](const std::string& file) {
    return !contains(library_header_fault(file), "built for");
  });
  return files;
}

std::string library_header_fault(const std::string& path) {
  Dl_info self{};
  dladdr(reinterpret_cast<const void*>(&library_header_fault), &self);
  const auto& own = *static_cast<const ElfW(Ehdr)*>(self.dli_fbase);

  std::ifstream file(path, std::ios::binary);
  if (!file) return "cannot be read";
  ElfW(Ehdr) header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!file || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return "is not a library";
  if (header.e_ident[EI_CLASS] != own.e_ident[EI_CLASS]) return "is built for 32-bit programs";
  if (header.e_machine != own.e_machine) return "is built for another kind of processor";
  const auto size = static_cast<std::uint64_t>(file.seekg(0, std::ios::end).tellg());
  const bool whole = header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize <= size;
  return whole ? "" : "is truncated";
}

// Not the file that holds std::terminate: a wheel has a private copy of the runtime.
std::string cxx_runtime() {
  const Library held{dlopen(kCxxRuntimeLibrary, RTLD_LAZY | RTLD_NOLOAD), ""};
  return file_of(held.symbol("__cxa_throw"));
}

// Processes

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

ChildResult run_child(const std::vector<std::string>& command, double seconds) {
  ChildResult result;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return result;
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

void prefer_huge_pages(void* memory, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t before = reinterpret_cast<std::uintptr_t>(memory) % page;
  madvise(static_cast<char*>(memory) - before, bytes + before, MADV_HUGEPAGE);
}

bool is_main_thread() { return syscall(SYS_gettid) == getpid(); }

void watch_for_fork() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { was_forked = true; }); });
}

bool in_forked_child() { return was_forked; }

}  // namespace gpula::os
