#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "runtime/messages.hpp"
#include "runtime/system.hpp"

namespace gpula::os {

namespace fs = std::filesystem;

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (!value || trimmed(value).empty()) return std::nullopt;
  return value;
}

std::string cache_directory() {
  if (const auto chosen = environment("GPULA_CACHE_DIR")) return *chosen;
  if (const auto caches = environment("XDG_CACHE_HOME")) return *caches + "/gpula";
  if (const auto home = environment("HOME")) return *home + "/.cache/gpula";
  return "";
}

std::optional<std::string> read_file(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  return text(file.rdbuf());
}

bool write_file_atomically(const std::string& path, std::string_view contents) {
  std::error_code error;
  fs::create_directories(fs::path(path).parent_path(), error);
  const std::string draft = text(path, '.', std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (file) fs::rename(draft, path, error);
  if (file && !error) return true;
  fs::remove(draft, error);
  return false;
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path, ignored)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

std::string file_name(const std::string& path) { return fs::path(path).filename(); }

bool is_directory(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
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

}  // namespace gpula::os
