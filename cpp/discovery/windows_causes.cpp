#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "discovery/system_causes.hpp"
#include "discovery/windows_registration.hpp"
#include "os/installation.hpp"
#include "os/windows_registry.hpp"

namespace gpula {
namespace {

std::uint32_t hex_after(const std::string& instance, const std::string& mark) {
  const std::size_t at = instance.find(mark);
  return at == std::string::npos ? 0 : std::strtoul(&instance[at + mark.size()], nullptr, 16);
}

std::string how_to_install_driver(std::uint32_t vendor) {
  const char* site = vendor == kNvidiaVendor ? "nvidia.com"
                     : vendor == kAmdVendor  ? "amd.com"
                                             : "intel.com";
  return text("install the current graphics driver from ", site, ", and restart Windows");
}

// Loaders from before 2018 read only the Vendors key, and do not hold this value's name.
bool reads_adapter_keys(const Loader& loader) {
  std::string bytes = os::read_file(loader.file).value_or("");
  bytes.erase(std::remove(bytes.begin(), bytes.end(), '\0'), bytes.end());
  return contains(bytes, kAdapterValue);
}

std::vector<std::string> other_loaders(const Loader& loader) {
  std::vector<std::string> others;
  for (const std::string& file : os::find_library(os::kLoaderLibrary)) {
    if (lower_case(file) != lower_case(loader.file)) others.push_back(file);
  }
  return others;
}

bool is_in_system32(const Loader& loader) {
  return contains(lower_case(loader.file), "\\system32\\opencl.dll");
}

void check_direct3d_layer(Findings& findings) {
  for (const Device* device : devices()) {
    if (platforms()[device->platform].name != kDirect3DLayer) continue;
    const bool is_doubled = vendor_is_listed(device->vendor_id);
    findings.push_back(
        {"device", Status::note, "direct3d-layer",
         text(device->id, " (", device->name, ") is Microsoft's layer over Direct3D",
              is_doubled ? ", listed beside the vendor's own driver" : "",
              "; gpula takes it only if there is no other device"),
         is_doubled ? "if other programs choose it, uninstall the OpenCL and OpenGL Compatibility "
                      "Pack in Settings > Apps"
                    : ""});
  }
}

// An update leaves the old version in the driver store, where a value added by hand still finds it.
void check_stale_values(Findings& findings) {
  const std::vector<Driver>& drivers = discovery().drivers;
  for (const Driver& old : drivers) {
    if (old.source != kVendorsKey || !old.registered || old.file.empty()) continue;
    const auto current = std::find_if(drivers.begin(), drivers.end(), [&](const Driver& other) {
      return contains(other.source, kAdapterValue) &&
             lower_case(other.file) != lower_case(old.file) &&
             lower_case(os::file_name(other.file)) == lower_case(os::file_name(old.file));
    });
    if (current == drivers.end()) continue;
    findings.push_back({"registry", Status::problem, "registry-stale",
                        text(old.label(), " is another version than the adapter's ", current->file),
                        how_to_unregister(old.name)});
  }
}

}  // namespace

// Hardware

std::vector<BusGpu> gpus_on_bus() {
  std::vector<BusGpu> gpus;
  for (const os::WindowsDevice& device : os::pci_display_controllers()) {
    const std::uint32_t vendor = hex_after(device.instance, "VEN_");
    if (vendor != kNvidiaVendor && vendor != kAmdVendor && vendor != kIntelVendor) continue;
    gpus.push_back({device.instance, vendor, hex_after(device.instance, "DEV_"), device.service});
  }
  return gpus;
}

Finding check_empty_bus() {
  return {"hardware", Status::note, "no-gpu-on-bus", "this machine has no GPU on its PCI bus",
          "if one is fitted, check that Device Manager lists it under Display adapters; a virtual "
          "machine needs one passed through"};
}

Finding check_kernel_module(const BusGpu& gpu) {
  unsigned problem = 0;
  for (const os::WindowsDevice& device : os::pci_display_controllers()) {
    if (device.instance == gpu.address) problem = device.problem;
  }
  if (problem == os::kDisabledDevice) {
    return {"kernel", Status::problem, "adapter-disabled", "the GPU is disabled",
            "enable it in Device Manager, under Display adapters"};
  }
  if (gpu.module.empty() || lower_case(gpu.module) == "basicdisplay") {
    return {"kernel", Status::problem, "basic-display-driver",
            gpu.module.empty()
                ? "the GPU has no driver"
                : "the GPU runs as Microsoft Basic Display Adapter, which has no OpenCL",
            how_to_install_driver(gpu.vendor)};
  }
  if (problem != 0) {
    return {"kernel", Status::problem, "adapter-stopped",
            text("Windows has stopped the GPU, with code ", problem, " in Device Manager"),
            "restart Windows; if the code stays, " + how_to_install_driver(gpu.vendor)};
  }
  return {"kernel", Status::ok, "", "display driver " + gpu.module, ""};
}

Finding check_device_nodes(const BusGpu& /*gpu*/) {
  if (os::session_number() != 0) return {"session", Status::ok, "", "a user's session", ""};
  return {"session", Status::problem, "service-session",
          "this process runs in the services' session, where some drivers list no GPU",
          "run it as a user who is signed in"};
}

Finding guess_at_unlisted(const BusGpu& gpu) {
  return {"device", Status::problem, "gpu-not-supported",
          "the driver loads but does not list this GPU", how_to_install_driver(gpu.vendor)};
}

// Software

void check_loader(Findings& findings) {
  const Loader& loader = discovery().loader;
  if (!loader.library.handle) {
    findings.push_back({"loader", devices().empty() ? Status::problem : Status::note, "no-loader",
                        "there is no OpenCL loader (" + loader.library.error + ")",
                        "install your GPU vendor's graphics driver, which brings OpenCL.dll"});
    return;
  }
  const std::vector<std::string> others = other_loaders(loader);
  if (is_in_system32(loader) || others.empty()) {
    findings.push_back({"loader", Status::ok, "", loader.file, ""});
  } else {
    findings.push_back(
        {"loader", Status::note, "loader-shadowed", loader.file + " shadows " + join(others), ""});
  }
}

void check_settings(Findings& findings) {
  check_stale_values(findings);
  check_direct3d_layer(findings);
  for (const Driver& driver : discovery().drivers) {
    if (driver.source == kVendorsKey && !driver.registered) {
      findings.push_back(explain_left_out(driver));
    }
  }
  if (os::environment("OCL_ICD_VENDORS")) {
    findings.push_back({"variables", Status::note, "bad-variable",
                        "OCL_ICD_VENDORS has no effect on Windows",
                        "name drivers in GPULA_DRIVERS, with ; between them"});
  }
}

Finding explain_adoption(const Driver& driver) {
  const Loader& loader = discovery().loader;
  if (!driver.registered) {
    return {"registry", Status::note, "not-registered",
            text("no registry value that the loader reads names ", driver.label(), kAdopted),
            how_to_register(driver.file)};
  }
  if (contains(driver.source, kAdapterValue) && !reads_adapter_keys(loader)) {
    return {"loader", Status::note, "old-loader",
            text(loader.file, " is too old to read the display adapters' keys, and so misses ",
                 driver.file, kAdopted),
            is_in_system32(loader) ? "reinstall the graphics driver, which replaces OpenCL.dll"
                                   : "delete that OpenCL.dll, so that the one in System32 serves"};
  }
  return {"loader", Status::note, "loader-skips-driver",
          text("the loader does not list ", driver.label(), kAdopted),
          driver.source == "OCL_ICD_FILENAMES"
              ? "do not run as administrator, for whom loaders ignore that variable"
              : "reinstall the driver"};
}

Finding explain_left_out(const Driver& driver) {
  if (driver.source == kVendorsKey) {
    return {"registry", Status::note, "registry-disabled",
            text(kVendorsKey, " turns off ", driver.name, " with a number other than 0"),
            how_to_register(driver.name)};
  }
  return {"variables", Status::note, "driver-left-out",
          "the loader does not list " + driver.name + " and GPULA_ADOPT_DRIVERS is 0",
          "remove the variable GPULA_ADOPT_DRIVERS"};
}

std::optional<Finding> explain_empty_platform(const Platform& /*platform*/) { return std::nullopt; }

Finding explain_no_vendor_driver(const BusGpu& gpu) {
  return {"driver", Status::problem, "vendor-driver-missing",
          "its display driver has no OpenCL library, as with some from Windows Update",
          how_to_install_driver(gpu.vendor)};
}

}  // namespace gpula
