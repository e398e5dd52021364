#include <algorithm>

#include "base/text.hpp"
#include "discovery/system_causes.hpp"
#include "os/installation.hpp"

namespace gpula {
namespace {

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

}  // namespace

void check_loader(Findings& findings) {
  const Loader& loader = discovery().loader;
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
}

void check_settings(Findings& findings) {
  const Discovery& found = discovery();
  // CUDA's loader joins the folder and each file's name with nothing between.
  const std::string vendors = os::environment("OCL_ICD_VENDORS").value_or("/");
  if (!found.loader.is_ocl_icd && os::is_directory(vendors) && vendors.back() != '/' &&
      found.listed.empty()) {
    findings.push_back({"variables", Status::problem, "bad-variable",
                        "this loader needs OCL_ICD_VENDORS to end in /",
                        "export OCL_ICD_VENDORS=" + vendors + '/'});
  }
}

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

Finding explain_adoption(const Driver& driver) {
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

std::optional<Finding> explain_empty_platform(const Platform& platform) {
  if (!contains(platform.name, "Portable Computing") || could_be_written(pocl_cache_folder())) {
    return std::nullopt;
  }
  return Finding{"device", Status::problem, "cache-not-writable",
                 "PoCL lists no device because it cannot write to " + pocl_cache_folder(),
                 "export POCL_CACHE_DIR=$(mktemp -d)"};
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

}  // namespace gpula
