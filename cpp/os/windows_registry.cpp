#include "os/windows_registry.hpp"

#include "os/windows.hpp"
// These need the types above.
#include <cfgmgr32.h>
#include <regstr.h>
#include <setupapi.h>

#include <array>
#include <cstring>

#include "base/text.hpp"

namespace gpula::os {
namespace {

constexpr GUID kDisplayClass{
    0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}};
constexpr GUID kSoftwareComponentClass{
    0x5c4c3332, 0x344d, 0x483c, {0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}};

struct DeviceEntry {
  HDEVINFO set;
  SP_DEVINFO_DATA data{sizeof data, {}, 0, 0};

  /// A list's strings are all there, with a null after each.
  std::string words(DWORD property) {
    std::array<wchar_t, 2048> value{};
    SetupDiGetDeviceRegistryPropertyW(set, &data, property, nullptr,
                                      reinterpret_cast<BYTE*>(value.data()), sizeof value, nullptr);
    const std::wstring_view whole(value.data(), value.size());
    return narrow(whole.substr(0, whole.find_last_not_of(L'\0') + 1));
  }

  unsigned problem() {
    DWORD flags = 0;
    SetupDiGetDeviceRegistryPropertyW(set, &data, SPDRP_CONFIGFLAGS, nullptr,
                                      reinterpret_cast<BYTE*>(&flags), sizeof flags, nullptr);
    if (flags & CONFIGFLAG_DISABLED) return kDisabledDevice;
    ULONG status = 0;
    ULONG code = 0;
    CM_Get_DevNode_Status(&status, &code, data.DevInst, 0);
    return status & DN_HAS_PROBLEM ? code : 0;
  }

  WindowsDevice describe() {
    std::array<wchar_t, MAX_DEVICE_ID_LEN + 1> instance{};
    SetupDiGetDeviceInstanceIdW(set, &data, instance.data(), MAX_DEVICE_ID_LEN, nullptr);
    const std::string driver = words(SPDRP_DRIVER);
    return {narrow(instance.data()),
            driver.empty() ? "" : R"(HKLM\SYSTEM\CurrentControlSet\Control\Class\)" + driver,
            words(SPDRP_SERVICE), problem()};
  }
};

// The registry also remembers cards that were taken out, so it is not walked directly.
template <typename Visit>
void for_each_present_device(const GUID* kind, const wchar_t* bus, Visit visit) {
  DeviceEntry entry{
      SetupDiGetClassDevsW(kind, bus, nullptr, DIGCF_PRESENT | (kind ? 0 : DIGCF_ALLCLASSES))};
  if (entry.set == INVALID_HANDLE_VALUE) return;
  for (DWORD i = 0; SetupDiEnumDeviceInfo(entry.set, i, &entry.data); ++i) visit(entry);
  SetupDiDestroyDeviceInfoList(entry.set);
}

}  // namespace

std::vector<RegistryValue> registry_values(const std::string& key) {
  HKEY root = key.rfind("HKCU", 0) == 0 ? HKEY_CURRENT_USER : HKEY_LOCAL_MACHINE;
  const std::wstring below = wide(key.substr(key.find('\\') + 1));
  HKEY opened = nullptr;
  if (RegOpenKeyExW(root, below.c_str(), 0, KEY_READ, &opened) != ERROR_SUCCESS) return {};
  DWORD count = 0;
  DWORD longest_name = 0;
  DWORD most_bytes = 0;
  RegQueryInfoKeyW(opened, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &count,
                   &longest_name, &most_bytes, nullptr, nullptr);
  std::vector<RegistryValue> values;
  for (DWORD i = 0; i < count; ++i) {
    std::wstring name(longest_name + 1, L'\0');
    // The registry does not promise that text ends in a null.
    std::wstring data(most_bytes / 2 + 2, L'\0');
    DWORD length = name.size();
    DWORD bytes = most_bytes;
    DWORD type = REG_NONE;
    if (RegEnumValueW(opened, i, name.data(), &length, nullptr, &type,
                      reinterpret_cast<BYTE*>(data.data()), &bytes) != ERROR_SUCCESS) {
      continue;
    }
    RegistryValue& value = values.emplace_back();
    value.name = narrow(name.c_str());
    if (type == REG_DWORD) std::memcpy(&value.number.emplace(), data.data(), sizeof(DWORD));
    if (type == REG_SZ || type == REG_MULTI_SZ || type == REG_EXPAND_SZ) {
      value.text = narrow(data.c_str());
    }
  }
  RegCloseKey(opened);
  return values;
}

RegistryValue registry_value(const std::string& key, const std::string& name) {
  for (const RegistryValue& value : registry_values(key)) {
    if (lower_case(value.name) == lower_case(name)) return value;
  }
  return {};
}

std::vector<WindowsDevice> driver_bearing_devices() {
  std::vector<WindowsDevice> found;
  for (const GUID* kind : {&kDisplayClass, &kSoftwareComponentClass}) {
    for_each_present_device(kind, nullptr,
                            [&](DeviceEntry& entry) { found.push_back(entry.describe()); });
  }
  return found;
}

std::vector<WindowsDevice> pci_display_controllers() {
  std::vector<WindowsDevice> found;
  for_each_present_device(nullptr, L"PCI", [&](DeviceEntry& entry) {
    if (contains(entry.words(SPDRP_COMPATIBLEIDS), "CC_03")) found.push_back(entry.describe());
  });
  return found;
}

unsigned session_number() {
  DWORD session = 1;
  ProcessIdToSessionId(GetCurrentProcessId(), &session);
  return session;
}

}  // namespace gpula::os
