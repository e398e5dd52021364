#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "discovery/causes.hpp"
#include "discovery/drivers.hpp"
#include "gpula/devices.hpp"
#include "os/installation.hpp"

namespace gpula {
namespace {

using Findings = std::vector<Finding>;

constexpr const char* kAdopted = "; gpula adopted it, but other programs here will not see it";

bool is_in_play(const Driver& driver) { return driver.registered || driver.adoptable; }

bool serves_vendor(const Driver& driver, std::uint32_t vendor) {
  const char* mark = vendor == kNvidiaVendor ? "nvidia"
                     : vendor == kAmdVendor  ? "amdocl"
                                             : "igdrcl";
  return contains(driver.name, mark) || contains(os::file_name(driver.source), mark);
}

void check_loader(Findings& findings) {
  const Discovery& found = discovery();
  const Loader& loader = found.loader;
  if (!loader.library.handle) {
    findings.push_back({"loader", devices().empty() ? Status::problem : Status::note, "no-loader",
                        "there is no OpenCL loader (" + loader.library.error + ")",
                        "sudo apt-get install ocl-icd-libopencl1"});
    return;
  }
  const std::string described =
      text(loader.file, loader.is_ocl_icd ? " (ocl-icd)" : " (Khronos's kind)");
  std::vector<std::string> others = os::find_library(os::kLoaderLibrary);
  others.erase(std::remove(others.begin(), others.end(), loader.file), others.end());
  if (!os::is_system_library(loader.file) && !others.empty()) {
    findings.push_back({"loader", Status::note, "loader-shadowed",
                        described + " shadows " + join(others) +
                            "; that changes only the platforms' order and which variables count",
                        ""});
  } else {
    findings.push_back({"loader", Status::ok, "", described, ""});
  }
  if (!found.loader_in_use) {
    findings.push_back({"loader", Status::note, "loader-bypassed",
                        "gpula opened the sound drivers itself, because a loader would open all",
                        ""});
  }
  if (!found.probed) {
    findings.push_back({"loader", Status::note, "not-probed",
                        "gpula-probe could not be run, so drivers were opened untested",
                        "reinstall gpula"});
  }
}

std::optional<Finding> hiding_variable(const char* variable) {
  const char* value = std::getenv(variable);
  if (!value) return std::nullopt;
  return Finding{"variables", Status::note, "devices-hidden",
                 text(variable, "=", value, " limits the devices that are listed"),
                 text("unset ", variable, ", unless a job scheduler set it")};
}

// Why a driver that is installed is neither listed by the loader nor adopted.
Finding explain_left_out(const Driver& driver) {
  if (const auto vendors = os::environment("OCL_ICD_VENDORS")) {
    return {"variables", Status::note, "driver-left-out",
            text("OCL_ICD_VENDORS=", *vendors, " leaves out ", driver.name),
            "unset OCL_ICD_VENDORS"};
  }
  return {"variables", Status::note, "driver-left-out",
          "the loader does not list " + driver.name + " and GPULA_ADOPT_DRIVERS is 0",
          "unset GPULA_ADOPT_DRIVERS"};
}

void check_variables(Findings& findings) {
  const Discovery& found = discovery();
  findings.insert(findings.end(), found.variable_faults.begin(), found.variable_faults.end());
  // CUDA's loader joins the folder and each file's name with nothing between.
  const std::string vendors = os::environment("OCL_ICD_VENDORS").value_or("/");
  if (!found.loader.is_ocl_icd && os::is_directory(vendors) && vendors.back() != '/' &&
      found.listed.empty()) {
    findings.push_back({"variables", Status::problem, "bad-variable",
                        "this loader needs OCL_ICD_VENDORS to end in /",
                        "export OCL_ICD_VENDORS=" + vendors + '/'});
  }
  for (const char* variable :
       {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "POCL_DEVICES"}) {
    if (const auto finding = hiding_variable(variable)) findings.push_back(*finding);
  }
}

Finding explain_adoption(const Driver& driver) {
  if (driver.source == "GPULA_DRIVERS") {
    return {"driver", Status::ok, "", driver.file + ", adopted as GPULA_DRIVERS asks", ""};
  }
  if (!discovery().loader.conda_prefix.empty() && contains(driver.source, "/")) {
    return {"icd", Status::note, "conda-loader",
            "conda's loader does not read " + driver.source + kAdopted,
            "conda install -c conda-forge ocl-icd-system"};
  }
  const char* vendor = serves_vendor(driver, kNvidiaVendor) ? "nvidia" : "vendor";
  return {"icd", Status::note, "not-registered",
          text(driver.source == "OCL_ICD_FILENAMES"
                   ? "this loader ignores OCL_ICD_FILENAMES, and no .icd file names "
                   : "no .icd file that the loader reads names ",
               driver.name, kAdopted),
          text("sudo mkdir -p ", os::kVendorsFolder, " && echo ", driver.name, " | sudo tee ",
               os::kVendorsFolder, '/', vendor, ".icd")};
}

void check_drivers(Findings& findings) {
  std::set<std::string> registered;
  for (const Driver& driver : discovery().drivers) {
    if (!is_in_play(driver)) continue;
    if (driver.entry_fault) findings.push_back(*driver.entry_fault);
    if (driver.entry_fault && driver.adopted && !driver.off_path.empty()) {
      findings.back().status = Status::note;
      findings.back().message += kAdopted;
    }
    if (driver.fault) findings.push_back(*driver.fault);
    if (driver.entry_fault || driver.fault) continue;
    if (driver.registered && !registered.insert(driver.file).second) {
      findings.push_back(
          {"icd", Status::note, "registered-twice",
           driver.source + " registers " + driver.name + " a second time; gpula counts it once",
           "remove that entry"});
    } else if (driver.platforms.empty()) {
      findings.push_back(
          {"driver", Status::note, "no-platform", driver.label() + " offers no platform", ""});
    } else {
      findings.push_back(driver.adopted ? explain_adoption(driver)
                                        : Finding{"driver", Status::ok, "", driver.file, ""});
    }
  }
  const std::vector<Driver>& drivers = discovery().drivers;
  if (std::any_of(drivers.begin(), drivers.end(), is_in_play)) return;
  if (drivers.empty()) {
    findings.push_back({"driver", Status::problem, "no-driver", "no OpenCL driver is installed",
                        "install your GPU vendor's, or one for the CPU: sudo apt-get install "
                        "pocl-opencl-icd"});
  } else {
    findings.push_back(explain_left_out(drivers[0]));
    findings.back().status = Status::problem;
    findings.back().message = "no OpenCL driver is in use: " + findings.back().message;
  }
}

std::string pocl_cache_folder() {
  for (const char* variable : {"POCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME"}) {
    if (const auto folder = os::environment(variable)) return *folder;
  }
  return "/tmp";
}

bool could_be_written(std::string folder) {
  while (contains(folder, "/") && os::real_path(folder).empty()) folder.erase(folder.rfind('/'));
  const bool is_kernels_own = folder.rfind("/proc", 0) == 0 || folder.rfind("/sys", 0) == 0;
  return !is_kernels_own && os::is_directory(folder + '/') && os::may_read_and_write(folder + '/');
}

void check_empty_platforms(Findings& findings) {
  for (const Platform& platform : platforms()) {
    if (!platform.devices.empty()) continue;
    if (contains(platform.name, "Portable Computing") && !could_be_written(pocl_cache_folder())) {
      findings.push_back({"device", Status::problem, "cache-not-writable",
                          "PoCL lists no device because it cannot write to " + pocl_cache_folder(),
                          "export POCL_CACHE_DIR=$(mktemp -d)"});
    } else {
      findings.push_back(
          {"device", devices().empty() ? Status::problem : Status::note, "empty-platform",
           text("platform ", platform.name, ": ", platform.problem),
           devices().empty() ? "install your GPU vendor's driver, or one for the CPU: "
                               "sudo apt-get install pocl-opencl-icd"
                             : ""});
    }
  }
}

Finding explain_no_vendor_driver(const BusGpu& gpu) {
  const bool has_rusticl =
      std::any_of(platforms().begin(), platforms().end(), [](const Platform& platform) {
        return platform.name == "rusticl" && platform.devices.empty();
      });
  if (has_rusticl && gpu.vendor != kNvidiaVendor) {
    return {"device", Status::problem, "rusticl-not-enabled",
            "Mesa's rusticl is installed, but drives a GPU only when asked",
            text("export RUSTICL_ENABLE=", gpu.vendor == kAmdVendor ? "radeonsi" : "iris")};
  }
  const char* package = gpu.vendor == kNvidiaVendor
                            ? "nvidia-opencl-icd (Ubuntu: libnvidia-compute-NNN)"
                        : gpu.vendor == kAmdVendor ? "rocm-opencl-icd"
                                                   : "intel-opencl-icd";
  return {"driver", Status::problem, "vendor-driver-missing",
          "its vendor's OpenCL library is not installed", text("sudo apt-get install ", package)};
}

}  // namespace

Findings check_software() {
  Findings findings;
  check_loader(findings);
  check_variables(findings);
  check_drivers(findings);
  check_empty_platforms(findings);
  return findings;
}

std::optional<Finding> software_fault_for(const BusGpu& gpu) {
  const Discovery& found = discovery();
  if (!found.variable_faults.empty()) return found.variable_faults[0];
  const auto driver =
      std::find_if(found.drivers.begin(), found.drivers.end(),
                   [&](const Driver& one) { return serves_vendor(one, gpu.vendor); });
  if (driver == found.drivers.end()) return explain_no_vendor_driver(gpu);
  if (!is_in_play(*driver)) return explain_left_out(*driver);
  // gpula has opened a library that is off the path, so what it met there matters more.
  if (driver->fault && !driver->off_path.empty()) return driver->fault;
  if (driver->entry_fault && !driver->adopted) return driver->entry_fault;
  if (driver->fault) return driver->fault;
  if (gpu.vendor == kNvidiaVendor) return hiding_variable("CUDA_VISIBLE_DEVICES");
  if (gpu.vendor != kAmdVendor) return std::nullopt;
  const auto hidden = hiding_variable("ROCR_VISIBLE_DEVICES");
  return hidden ? hidden : hiding_variable("GPU_DEVICE_ORDINAL");
}

}  // namespace gpula
