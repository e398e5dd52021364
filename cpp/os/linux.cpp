#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <thread>

#include "base/text.hpp"
#include "os/installation.hpp"
#include "os/os.hpp"
#include "os/posix.hpp"
#include "os/worker.hpp"

namespace gpula::os {
namespace {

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

const char* const kRCacheSubfolder = "";

std::string usual_cache_directory() {
  const auto home = environment("HOME");
  return home ? *home + "/.cache" : "";
}

std::string file_stamp(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  return text(status.st_ino, ' ', status.st_size, ' ', status.st_mtim.tv_sec, '.',
              status.st_mtim.tv_nsec);
}

// Libraries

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

bool connect_sockets(std::array<int, 2>& ends) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t before = reinterpret_cast<std::uintptr_t>(memory) % page;
  madvise(static_cast<char*>(memory) - before, bytes + before, MADV_HUGEPAGE);
}

bool is_main_thread() { return syscall(SYS_gettid) == getpid(); }

}  // namespace gpula::os
