#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// What Windows records of drivers and devices. Nothing here writes.
namespace gpula::os {

struct RegistryValue {
  std::string name;
  /// Of a REG_DWORD.
  std::optional<std::uint32_t> number;
  /// Of a value that holds text, its first string.
  std::string text;
};

/// `key` starts with `HKLM\` or `HKCU\`. None if there is no such key.
std::vector<RegistryValue> registry_values(const std::string& key);
/// Blank if there is no such value.
RegistryValue registry_value(const std::string& key, const std::string& name);

/// A device that is present, as Device Manager lists it.
struct WindowsDevice {
  /// Such as `PCI\VEN_10DE&DEV_2684&...`.
  std::string instance;
  /// Its driver's key in the registry; empty if it has no driver.
  std::string key;
  /// Such as "nvlddmkm" or "BasicDisplay".
  std::string service;
  /// Device Manager's code; 0 if it works.
  unsigned problem = 0;
};

inline constexpr unsigned kDisabledDevice = 22;

/// Display adapters and software components, whose keys may name an OpenCL driver.
std::vector<WindowsDevice> driver_bearing_devices();
/// With or without a driver.
std::vector<WindowsDevice> pci_display_controllers();

/// Services run in session 0.
unsigned session_number();

}  // namespace gpula::os
