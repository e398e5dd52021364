#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text.hpp"
#include "discovery/causes.hpp"
#include "discovery/drivers.hpp"
#include "os/installation.hpp"

namespace gpula {
namespace {

constexpr double kFirstNvidiaWithOpenCL = 197.13;

std::string system_text(const std::string& path) {
  return trimmed(os::read_file(system_path(path)).value_or(""));
}

bool system_has(const std::string& path) { return !os::real_path(system_path(path)).empty(); }

std::uint32_t system_hex(const std::string& path) {
  return std::strtoul(system_text(path).c_str(), nullptr, 16);
}

bool in_container() {
  return system_has("/.dockerenv") || system_has("/run/.containerenv") ||
         system_has("/.flatpak-info") || os::environment("APPTAINER_CONTAINER") ||
         os::environment("SINGULARITY_CONTAINER");
}

std::string nvidia_module_version() {
  for (const std::string& word : split(system_text("/proc/driver/nvidia/version"), ' ')) {
    if (contains(word, ".") && word.find_first_not_of("0123456789.") == std::string::npos) {
      return word;
    }
  }
  return "";
}

std::string nvidia_library_version() {
  for (const Driver& driver : discovery().drivers) {
    std::string version = os::nvidia_driver_version(driver.file);
    if (!version.empty()) return version;
  }
  return "";
}

Finding check_nvidia_versions() {
  const std::string module = nvidia_module_version();
  const std::string library = nvidia_library_version();
  if (!module.empty() && std::atof(module.c_str()) < kFirstNvidiaWithOpenCL) {
    return {"kernel", Status::problem, "driver-too-old",
            text("NVIDIA driver ", module, " is older than ", kFirstNvidiaWithOpenCL,
                 ", the first with OpenCL, and gpula needs OpenCL 1.1"),
            "install a current driver: sudo apt-get install nvidia-driver"};
  }
  if (!module.empty() && !library.empty() && module != library) {
    return {"kernel", Status::problem, "version-mismatch",
            text("NVIDIA's kernel module is version ", module, " but its libraries are ", library,
                 ", as happens after an upgrade"),
            "sudo reboot; if that does not help, reinstall the driver"};
  }
  return {"kernel", Status::ok, "", trimmed("kernel module nvidia " + module), ""};
}

std::vector<std::string> nodes_needed(const BusGpu& gpu) {
  if (gpu.vendor == kNvidiaVendor) return {"/dev/nvidiactl", "/dev/nvidia-uvm"};
  std::vector<std::string> nodes;
  for (const std::string& name :
       os::list_directory(system_path("/sys/bus/pci/devices/" + gpu.address + "/drm"))) {
    if (contains(name, "renderD")) nodes.push_back("/dev/dri/" + name);
  }
  if (nodes.empty()) nodes.emplace_back("/dev/dri/renderD128");
  if (gpu.module == "amdgpu") nodes.emplace_back("/dev/kfd");
  return nodes;
}

Finding explain_absent_node(const BusGpu& gpu, const std::string& node) {
  if (node == "/dev/nvidia-uvm" && !in_container()) {
    return {"nodes", Status::problem, "uvm-not-loaded",
            node + " is missing: the nvidia_uvm module is not loaded",
            "sudo nvidia-modprobe -u -c=0"};
  }
  if (in_container()) {
    return {"nodes", Status::problem, "container-lacks-nodes",
            "this container was not given " + node,
            gpu.vendor == kNvidiaVendor
                ? "docker run --gpus all -e "
                  "NVIDIA_DRIVER_CAPABILITIES=compute,utility, or apptainer --nv"
                : "docker run --device /dev/dri --device " + node};
  }
  return {"nodes", Status::problem, "node-missing", node + " is missing",
          gpu.vendor == kNvidiaVendor ? "sudo nvidia-modprobe -u -c=0"
                                      : "sudo dmesg | grep -i " + gpu.module + " shows why"};
}

// Intel's current runtime left out generations 8, 9 and 11; the high byte tells the family.
bool needs_legacy_intel_runtime(const BusGpu& gpu) {
  constexpr std::array kFamilies{0x16, 0x19, 0x22, 0x31, 0x3E, 0x59, 0x5A, 0x87, 0x8A, 0x9B};
  return gpu.vendor == kIntelVendor &&
         std::count(kFamilies.begin(), kFamilies.end(), gpu.model >> 8) > 0;
}

}  // namespace

std::vector<BusGpu> gpus_on_bus() {
  std::vector<BusGpu> gpus;
  for (const std::string& address : os::list_directory(system_path("/sys/bus/pci/devices"))) {
    const std::string folder = "/sys/bus/pci/devices/" + address;
    if (system_hex(folder + "/class") >> 16 != 0x03) continue;
    const std::uint32_t vendor = system_hex(folder + "/vendor");
    if (vendor != kNvidiaVendor && vendor != kAmdVendor && vendor != kIntelVendor) continue;
    gpus.push_back({address, vendor, system_hex(folder + "/device"),
                    os::file_name(os::real_path(system_path(folder + "/driver")))});
  }
  return gpus;
}

Finding check_empty_bus() {
  if (contains(lower_case(system_text("/proc/sys/kernel/osrelease")), "microsoft")) {
    return {
        "hardware", Status::note, "wsl",
        text("this is WSL, where Intel's GPUs have OpenCL, and NVIDIA's have CUDA but no OpenCL",
             system_has("/dev/dxg") ? "" : "; /dev/dxg is missing, so no GPU reaches it"),
        "for Intel, use WSL 2 with a current Windows driver and sudo apt-get install "
        "intel-opencl-icd; for NVIDIA, use Linux itself, or PoCL built with its CUDA back end"};
  }
  const bool is_virtual = contains(system_text("/proc/cpuinfo"), " hypervisor");
  const bool expected =
      system_has("/usr/local/cuda") || system_has(text(os::kVendorsFolder, "/nvidia.icd"));
  return {
      "hardware", expected ? Status::problem : Status::note, "no-gpu-on-bus",
      text(is_virtual ? "this virtual machine" : "this machine", " has no GPU on its PCI bus",
           expected ? "; CUDA's software is installed, but no driver or .icd file can help" : ""),
      is_virtual ? "choose an instance type with a GPU, or pass one through to the VM"
                 : "if one is fitted, check that lspci lists it"};
}

Finding check_kernel_module(const BusGpu& gpu) {
  const char* wanted = gpu.vendor == kNvidiaVendor ? "nvidia"
                       : gpu.vendor == kAmdVendor  ? "amdgpu"
                                                   : "i915";
  if (gpu.module == "nvidia") return check_nvidia_versions();
  if (gpu.module == wanted || gpu.module == "xe" || gpu.module == "radeon") {
    return {"kernel", Status::ok, "", "kernel module " + gpu.module, ""};
  }
  const std::string install =
      gpu.vendor == kNvidiaVendor
          ? "sudo apt-get install nvidia-driver (Ubuntu: sudo ubuntu-drivers install), then reboot"
          : text("sudo modprobe ", wanted);
  if (gpu.module.empty()) {
    return {"kernel", Status::problem, "no-kernel-module", "no kernel module drives the GPU",
            install + "; Secure Boot refuses unsigned modules (mokutil --sb-state)"};
  }
  return {"kernel", Status::problem, "wrong-kernel-module",
          text("the GPU is bound to ", gpu.module, ", not ", wanted),
          gpu.module == "vfio-pci" ? "sudo driverctl set-override " + gpu.address + ' ' + wanted
                                   : install};
}

Finding check_device_nodes(const BusGpu& gpu) {
  const std::vector<std::string> nodes = nodes_needed(gpu);
  for (const std::string& node : nodes) {
    if (!system_has(node)) return explain_absent_node(gpu, node);
    if (os::may_read_and_write(system_path(node))) continue;
    return {"nodes", Status::problem, "no-permission", "this user may not open " + node,
            text("sudo usermod -aG ", os::file_group(system_path(node)),
                 " $USER, then log in again; if already a member, check SELinux and cgroups")};
  }
  return {"nodes", Status::ok, "", join(nodes), ""};
}

Finding guess_at_unlisted(const BusGpu& gpu) {
  if (needs_legacy_intel_runtime(gpu)) {
    return {"device", Status::problem, "gpu-not-supported",
            "Intel's current runtime no longer supports this generation",
            "install intel-opencl-icd-legacy1"};
  }
  if (gpu.vendor == kNvidiaVendor && system_hex("/sys/power/suspend_stats/success") > 0) {
    return {"device", Status::problem, "stuck-after-suspend",
            "the driver lists no GPU, and the machine has been suspended since it started",
            "sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm, or reboot"};
  }
  return {"device", Status::problem, "gpu-not-supported",
          text("the driver loads but does not list this GPU on Linux ",
               system_text("/proc/sys/kernel/osrelease")),
          gpu.vendor == kAmdVendor ? "install a ROCm that supports it, or mesa-opencl-icd with "
                                     "RUSTICL_ENABLE=radeonsi"
                                   : "install a driver version that supports this GPU and kernel"};
}

}  // namespace gpula
