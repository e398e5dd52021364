#include "discovery/windows_registration.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "discovery/drivers.hpp"
#include "os/installation.hpp"
#include "os/windows_registry.hpp"

namespace gpula {
namespace {

std::string folded_name(const std::string& path) { return lower_case(os::file_name(path)); }

std::string file_named(const std::string& name) {
  const std::vector<std::string> files = os::find_library(name);
  return files.empty() ? "" : files[0];
}

// Empty if the folder holds no GPU vendor's driver.
std::string vendor_driver_in(const std::string& folder) {
  for (const char* name : {"nvopencl64.dll", "amdocl64.dll", "igdrcl64.dll"}) {
    std::string file = folder.empty() ? "" : file_named(folder + '\\' + name);
    if (!file.empty()) return file;
  }
  return "";
}

// What the author meant, who may have pasted quotes, given the folder, or put the path in the data.
std::string intended_file(const os::RegistryValue& value) {
  for (std::string name : {value.name, value.text}) {
    name.erase(std::remove(name.begin(), name.end(), '"'), name.end());
    name = trimmed(name);
    std::string file = os::is_directory(name) ? vendor_driver_in(name) : file_named(name);
    if (!file.empty()) return file;
  }
  return "";
}

class DriverList {
 public:
  explicit DriverList(Discovery& found) : found_(found) {}

  void add_variable(const char* variable, bool registered) {
    for (const std::string& name : split(os::environment(variable).value_or(""), ';')) {
      Driver& driver = add(name, variable, registered);
      driver.adoptable = driver.adoptable || !registered;
    }
  }

  void add_adapters() {
    for (const os::WindowsDevice& device : adapters_) {
      if (device.key.empty() || device.problem != 0) continue;
      const std::string name = os::registry_value(device.key, kAdapterValue).text;
      // Two cards of one vendor name the same driver.
      if (!name.empty() && !has_file(file_named(name))) {
        add(name, text(kAdapterValue, " in ", device.key), true);
      }
    }
  }

  void add_vendors_key() {
    for (const os::RegistryValue& value : os::registry_values(kVendorsKey)) {
      const std::string file = intended_file(value);
      if (value.name.empty() && file.empty()) continue;
      if (value.number.value_or(0) != 0) {
        if (!has_file(file)) add(value.name, kVendorsKey, false).adoptable = false;
      } else if (file.empty() || (value.number && file == file_named(value.name))) {
        add(value.name, kVendorsKey, true);
      } else {
        add(file, kVendorsKey, true).entry_fault = {
            "registry", Status::problem, "registry-mistyped",
            text(kVendorsKey, " has the value [", value.name, "], which loaders skip because ",
                 value.number ? "its name is not the library's exact path" : "it is no REG_DWORD"),
            text("delete that value in regedit, and ", how_to_register(file))};
      }
    }
  }

  void add_unregistered() {
    // Where no 64-bit loader looks.
    for (const char* key : {R"(HKCU\SOFTWARE\Khronos\OpenCL\Vendors)",
                            R"(HKLM\SOFTWARE\WOW6432Node\Khronos\OpenCL\Vendors)"}) {
      for (const os::RegistryValue& value : os::registry_values(key)) {
        if (value.number.value_or(0) == 0) add_if_new(intended_file(value), key);
      }
    }
    // The driver store keeps old versions too, so only the folder in use is searched.
    for (const os::WindowsDevice& device : adapters_) {
      if (device.key.empty() || device.problem != 0) continue;
      const std::string direct3d =
          file_named(os::registry_value(device.key, "UserModeDriverName").text);
      add_if_new(vendor_driver_in(direct3d.substr(0, direct3d.find_last_of("/\\"))), "");
    }
  }

 private:
  Driver& add(const std::string& name, const std::string& source, bool registered) {
    Driver& driver = found_.drivers.emplace_back();
    driver.name = name;
    driver.source = source;
    driver.file = file_named(name);
    driver.registered = registered;
    driver.adoptable = os::environment("GPULA_ADOPT_DRIVERS") != "0";
    return driver;
  }

  bool has_file(const std::string& file) const {
    return std::any_of(found_.drivers.begin(), found_.drivers.end(), [&](const Driver& other) {
      return !file.empty() && lower_case(other.file) == lower_case(file);
    });
  }

  // Two builds of one driver break each other, so a second is never adopted.
  void add_if_new(const std::string& file, const std::string& source) {
    if (file.empty() || !os::library_header_fault(file).empty()) return;
    for (const Driver& other : found_.drivers) {
      if (folded_name(other.file) == folded_name(file)) return;
    }
    add(file, source, false);
  }

  Discovery& found_;
  const std::vector<os::WindowsDevice> adapters_ = os::driver_bearing_devices();
};

// Faults that show without running any of the driver's code.
void inspect_driver_file(Driver& driver) {
  const std::string undo = driver.source == kVendorsKey ? how_to_unregister(driver.name)
                           : contains(driver.source, kAdapterValue)
                               ? "reinstall the graphics driver from its vendor"
                               : "remove it from " + driver.source;
  if (folded_name(driver.name) == folded_name(os::kLoaderLibrary)) {
    driver.dangerous = true;
    driver.fault = {"registry", Status::note, "icd-names-loader",
                    text(driver.source, " names ", driver.name,
                         ", a loader and not a driver, on which some loaders hang"),
                    undo};
  } else if (driver.file.empty()) {
    driver.fault = {"registry", Status::problem, "library-missing",
                    text(driver.source, " names ", driver.name,
                         ", which does not exist; a driver's folder changes with each update"),
                    undo};
  } else if (const std::string fault = os::library_header_fault(driver.file); !fault.empty()) {
    driver.dangerous = true;
    driver.fault = {"driver", Status::problem, "library-damaged", text(driver.label(), ' ', fault),
                    "reinstall the driver for 64-bit Windows"};
  }
}

}  // namespace

std::string how_to_register(const std::string& file) {
  return text("run as administrator: reg add ", kVendorsKey, " /v \"", file,
              "\" /t REG_DWORD /d 0 /f");
}

std::string how_to_unregister(const std::string& value) {
  return text("run as administrator: reg delete ", kVendorsKey, " /v \"", value, "\" /f");
}

void find_drivers(Discovery& found) {
  DriverList list(found);
  list.add_variable("OCL_ICD_FILENAMES", true);
  list.add_adapters();
  list.add_vendors_key();
  list.add_variable("GPULA_DRIVERS", false);
  list.add_unregistered();
  for (Driver& driver : found.drivers) inspect_driver_file(driver);
}

}  // namespace gpula
