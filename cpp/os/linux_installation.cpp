#include <algorithm>

#include "base/text.hpp"
#include "os/installation.hpp"
#include "os/os.hpp"

namespace gpula::os {
namespace {

// The one that the user named, the default one, then the others from the last name to the first.
std::vector<std::string> rocm_prefixes(const std::string& root) {
  std::vector<std::string> prefixes;
  for (const std::string& name : list_directory(root + "/opt")) {
    if (name.rfind("rocm-", 0) == 0) prefixes.push_back(text(root, "/opt/", name));
  }
  prefixes.push_back(root + "/opt/rocm");
  if (const auto chosen = environment("ROCM_PATH")) prefixes.push_back(*chosen);
  std::reverse(prefixes.begin(), prefixes.end());
  return prefixes;
}

std::vector<std::string> vendor_folders(const std::string& root) {
  std::vector<std::string> folders;
  for (const std::string& prefix : rocm_prefixes(root)) {
    for (const char* folder : {"/lib", "/opencl/lib", "/opencl/lib/x86_64"}) {
      folders.push_back(prefix + folder);
    }
  }
  for (const char* prefix : {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
                             "/usr/lib64", "/usr/lib", "/usr/local/lib", "/usr/local/lib64"}) {
    for (const char* folder : {"/intel-opencl", "/nvidia/current", "/nvidia"}) {
      folders.push_back(root + prefix + folder);
    }
  }
  for (const char* folder : {
           "/opt/amdgpu-pro/lib/x86_64-linux-gnu", "/opt/amdgpu-pro/lib64",
           "/opt/intel/oneapi/compiler/latest/lib",
           "/opt/intel/oneapi/compiler/latest/linux/lib/x64",
           "/usr/local/nvidia/lib64",  // Containers
           "/run/opengl-driver/lib",   // NixOS
       }) {
    folders.push_back(root + folder);
  }
  return folders;
}

}  // namespace

const char* const kLoaderLibrary = "libOpenCL.so.1";
const char* const kCxxRuntimeLibrary = "libstdc++.so.6";
const char* const kPreloadVariable = "LD_PRELOAD";
const char* const kVendorsFolder = "/etc/OpenCL/vendors";

const char* const kAsAdministrator = "sudo ";
const char* const kHowToGetCpuDriver = "sudo apt-get install pocl-opencl-icd";
const char* const kHowToGetNvidiaCompiler =
    "install or mount libnvidia-nvvm.so and libnvidia-ptxjitcompiler.so";
const char* const kHowToUseOneDriver = "set OCL_ICD_VENDORS to a folder with only its .icd file";

std::string how_to_find_dependencies(const std::string& file) {
  return "ldd " + file + " lists it";
}

std::string how_to_remove_folder(const std::string& folder) { return "rm -r " + folder; }

std::string how_to_relax_watchdog() { return ""; }

std::optional<int> watchdog_seconds() { return std::nullopt; }

std::vector<std::string> vendor_driver_names() {
  return {"libnvidia-opencl.so.1", "libamdocl64.so", "libigdrcl.so"};
}

std::string find_in_vendor_folders(const std::string& name, const std::string& root) {
  for (const std::string& folder : vendor_folders(root)) {
    std::string path = text(folder, '/', name);
    if (!real_path(path).empty() && !is_directory(path)) return path;
  }
  return "";
}

std::string how_to_extend_library_path(const std::string& file) {
  const std::string folder = file.substr(0, file.rfind('/'));
  return text("echo ", folder, " | sudo tee -a /etc/ld.so.conf.d/opencl.conf && sudo ldconfig, ",
              "or add that folder to LD_LIBRARY_PATH");
}

std::string library_stem(const std::string& path) {
  const std::string name = file_name(path);
  return name.substr(0, name.find(".so"));
}

bool is_system_library(const std::string& file) { return file.rfind("/usr/lib", 0) == 0; }

std::string nvidia_driver_version(const std::string& file) {
  const std::string prefix = "libnvidia-opencl.so.";
  const std::string name = file_name(file);
  const bool has_version = name.rfind(prefix, 0) == 0 && name.size() > prefix.size() + 3;
  return has_version ? name.substr(prefix.size()) : "";
}

}  // namespace gpula::os
