#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <fstream>

#include "runtime/messages.hpp"
#include "runtime/system.hpp"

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

std::string cxx_runtime() { return file_of(reinterpret_cast<const void*>(&std::terminate)); }

}  // namespace gpula::os
