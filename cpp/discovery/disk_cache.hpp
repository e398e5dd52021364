#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpula/devices.hpp"

/// Small records that outlive the process, valid for one version of gpula. The cache is an aid
/// only: a missing, damaged or unwritable one is no error.
namespace gpula {

/// The bound on compiled programs, for all devices together.
inline constexpr std::size_t kMostCacheBytes = std::size_t{128} << 20;

std::optional<std::string> recall(std::string_view folder, std::string_view key);
/// Returns whether the record could be written.
bool remember(std::string_view folder, std::string_view key, std::string_view value);

/// The same for records that hold for one model of device and one driver.
std::optional<std::string> recall(const Device& device, std::string_view key);
bool remember(const Device& device, std::string_view key, std::string_view value);

/// Tells whether such a record is likely to be there, without reading it.
bool is_remembered(const Device& device, std::string_view key);

/// Where a device's record goes. Writing it reads no variable, so any thread may do that later.
class RecordSlot {
 public:
  RecordSlot(const Device& device, std::string_view key);
  bool write(std::string_view value) const;

 private:
  std::string full_key_;
  std::optional<std::string> path_;
};

}  // namespace gpula
