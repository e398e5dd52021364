#include "discovery/disk_cache.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <tuple>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "discovery/stand_in.hpp"
#include "os/os.hpp"

// A record is its full key, its value and a checksum of both. Drivers crash on damaged binaries,
// so nothing is returned unless all of that matches.
namespace gpula {
namespace {

constexpr std::size_t kDigestLength = 16;

std::string hex_digest(std::string_view bytes) {
  const std::string digits = text(std::hex, fnv1a(bytes));
  return std::string(kDigestLength - digits.size(), '0') + digits;
}

std::string device_record_key(const Device& device, std::string_view key) {
  return text(platforms()[device.platform].version, '\n', device.name, '\n', device.version, '\n',
              device.driver_version, '\n', key);
}

std::string full_record_key(std::string_view key) {
  return text("gpula ", version(), '\n', key.size(), '\n', key);
}

std::optional<std::string> record_path(std::string_view folder, const std::string& full_key,
                                       const std::string& directory = os::cache_directory()) {
  if (directory.empty()) return std::nullopt;
  return text(directory, '/', folder, '/', hex_digest(full_key));
}

// Removes the records that were used longest ago. Tunings and verdicts are tiny, and stay.
void trim_folder(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  constexpr std::uintmax_t kKeptBelow = 1024;
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> newest_first;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    const std::uintmax_t size = entry->file_size(ignored);
    if (ignored || size < kKeptBelow) continue;
    newest_first.emplace_back(entry->last_write_time(ignored), size, entry->path());
  }
  std::sort(newest_first.rbegin(), newest_first.rend());
  std::uintmax_t total = 0;
  for (const auto& [time, size, path] : newest_first) {
    total += size;
    if (total > kMostCacheBytes / 4 * 3) fs::remove(path, ignored);
  }
}

// At a process's first record, and then before what it has added could pass the bound.
bool is_time_to_trim(std::size_t added) {
  static std::atomic<std::size_t> since_trimming{kMostCacheBytes};
  if ((since_trimming += added) < kMostCacheBytes / 8) return false;
  since_trimming = 0;
  return true;
}

std::optional<std::string> read_record(const std::string& directory, std::string_view folder,
                                       std::string_view key) {
  const std::string full_key = full_record_key(key);
  const auto path = record_path(folder, full_key, directory);
  const auto record = path ? os::read_file(*path) : std::nullopt;
  if (!record || record->size() < full_key.size() + kDigestLength) return std::nullopt;
  const std::string_view body(record->data(), record->size() - kDigestLength);
  if (body.substr(0, full_key.size()) != full_key) return std::nullopt;
  if (record->substr(body.size()) != hex_digest(body)) return std::nullopt;
  std::error_code ignored;
  if (directory == os::cache_directory()) {
    std::filesystem::last_write_time(std::filesystem::u8path(*path),
                                     std::filesystem::file_time_type::clock::now(), ignored);
  }
  return std::string(body.substr(full_key.size()));
}

}  // namespace

std::optional<std::string> recall(std::string_view folder, std::string_view key) {
  return read_record(os::cache_directory(), folder, key);
}

bool remember(std::string_view folder, std::string_view key, std::string_view value) {
  std::string record = full_record_key(key);
  const auto path = record_path(folder, record);
  record += value;
  return path && os::write_file_atomically(*path, record + hex_digest(record));
}

std::optional<std::string> recall(const Device& device, std::string_view key) {
  const std::string device_key = device_record_key(device, key);
  if (auto value = recall("devices", device_key)) return value;
  // What is tuned in one language serves the other too.
  return read_record(os::other_language_cache_directory(), "devices", device_key);
}

bool remember(const Device& device, std::string_view key, std::string_view value) {
  return is_stand_in(device) || RecordSlot(device, key).write(value);
}

bool is_remembered(const Device& device, std::string_view key) {
  const std::string full_key = full_record_key(device_record_key(device, key));
  for (const std::string& directory :
       {os::cache_directory(), os::other_language_cache_directory()}) {
    const auto path = record_path("devices", full_key, directory);
    std::error_code ignored;
    if (path && std::filesystem::exists(std::filesystem::u8path(*path), ignored)) return true;
  }
  return false;
}

RecordSlot::RecordSlot(const Device& device, std::string_view key)
    : full_key_(full_record_key(device_record_key(device, key))),
      path_(record_path("devices", full_key_)) {}

bool RecordSlot::write(std::string_view value) const {
  const std::string record = text(full_key_, value);
  if (!path_ || !os::write_file_atomically(*path_, record + hex_digest(record))) return false;
  if (is_time_to_trim(record.size())) trim_folder(std::filesystem::u8path(*path_).parent_path());
  return true;
}

}  // namespace gpula
