// What the standard library can do on every system.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "os/os.hpp"

namespace gpula::os {

namespace fs = std::filesystem;

namespace {

std::string subfolder(const std::string& folder, const char* name) {
  return folder.empty() ? "" : text(folder, '/', name);
}

std::string user_cache_directory(const char* usual_subfolder = "") {
  if (const auto caches = environment("XDG_CACHE_HOME")) return *caches;
  const std::string usual = usual_cache_directory();
  return usual.empty() ? "" : usual + usual_subfolder;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  std::optional<std::string> value = exact_environment(name);
  if (!value || trimmed(*value).empty()) return std::nullopt;
  return value;
}

std::string cache_directory() {
  if (const auto chosen = environment("GPULA_CACHE_DIR")) return *chosen;
  if (!host().cache_directory.empty()) return host().cache_directory;
  return subfolder(user_cache_directory(), "gpula");
}

std::string other_language_cache_directory() {
  if (environment("GPULA_CACHE_DIR")) return "";
  if (host().language == Dialect::r) return subfolder(user_cache_directory(), "gpula");
  // The rule of R's tools::R_user_dir().
  return subfolder(environment("R_USER_CACHE_DIR").value_or(user_cache_directory(kRCacheSubfolder)),
                   "R/gpula");
}

std::optional<std::string> read_file(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(fs::u8path(path), ignored)) return std::nullopt;
  const std::ifstream file(fs::u8path(path), std::ios::binary);
  if (!file) return std::nullopt;
  return text(file.rdbuf());
}

bool write_file_atomically(const std::string& path, std::string_view contents) {
  std::error_code error;
  fs::create_directories(fs::u8path(path).parent_path(), error);
  const fs::path draft = fs::u8path(text(path, '.', std::random_device()()));
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (file) fs::rename(draft, fs::u8path(path), error);
  if (file && !error) return true;
  fs::remove(draft, error);
  return false;
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::u8path(path), ignored)) {
    names.push_back(entry.path().filename().u8string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return fs::canonical(fs::u8path(path), ignored).u8string();
}

std::string file_name(const std::string& path) { return fs::u8path(path).filename().u8string(); }

bool is_directory(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(fs::u8path(path), ignored);
}

}  // namespace gpula::os
