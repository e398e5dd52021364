#include "discovery/disk_cache.hpp"

#include "base/checksum.hpp"
#include "base/text.hpp"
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

std::optional<std::string> read_record(const std::string& directory, std::string_view folder,
                                       std::string_view key) {
  const std::string full_key = full_record_key(key);
  const auto path = record_path(folder, full_key, directory);
  const auto record = path ? os::read_file(*path) : std::nullopt;
  if (!record || record->size() < full_key.size() + kDigestLength) return std::nullopt;
  const std::string_view body(record->data(), record->size() - kDigestLength);
  if (body.substr(0, full_key.size()) != full_key) return std::nullopt;
  if (record->substr(body.size()) != hex_digest(body)) return std::nullopt;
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
  return remember("devices", device_record_key(device, key), value);
}

}  // namespace gpula
