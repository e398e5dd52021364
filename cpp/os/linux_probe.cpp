// gpula-probe CXX_RUNTIME DRIVER...
// Loads OpenCL drivers and lists their devices, so that a crash or a hang costs only this process.
// It replies "ok" on descriptor 3, or "unloadable" if a driver would not open.
#define CL_TARGET_OPENCL_VERSION 120
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <type_traits>

#include "os/icd.hpp"

// In linux_worker_probe.cpp.
int serve_builds(int count, char** arguments);

namespace {

using gpula::os::IcdFunctions;

void list_devices(const IcdFunctions& driver, cl_platform_id platform) {
  cl_icd_dispatch calls{};
  if (gpula::os::has_icd2_tag(platform)) {
    // The core leaves such a platform out.
    if (!driver.function_address || !driver.set_dispatch_data) return;
    const auto fetch = [&](auto& function, const char* name) {
      function = reinterpret_cast<std::decay_t<decltype(function)>>(
          driver.function_address(platform, name));
    };
    fetch(calls.clGetPlatformInfo, "clGetPlatformInfo");
    fetch(calls.clGetDeviceIDs, "clGetDeviceIDs");
    fetch(calls.clGetDeviceInfo, "clGetDeviceInfo");
  } else {
    const cl_icd_dispatch& own = *gpula::os::icd_object(platform).dispatch;
    calls.clGetPlatformInfo = own.clGetPlatformInfo;
    calls.clGetDeviceIDs = own.clGetDeviceIDs;
    calls.clGetDeviceInfo = own.clGetDeviceInfo;
  }
  std::array<char, 1024> name{};
  calls.clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
  std::array<cl_device_id, 64> devices{};
  cl_uint count = 0;
  calls.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), &count);
  for (cl_device_id device : devices) {
    if (device) calls.clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
  }
}

bool start_driver(const char* file) {
  // Lazy binding is ocl-icd's way, and the one under which a missing symbol kills the process.
  void* library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  if (!library) return false;
  const IcdFunctions driver =
      gpula::os::icd_functions([&](const char* name) { return dlsym(library, name); });
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  if (driver.platform_ids) driver.platform_ids(platforms.size(), platforms.data(), &count);
  for (cl_platform_id platform : platforms) {
    if (platform) list_devices(driver, platform);
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return 2;
  dlopen(arguments[1], RTLD_LAZY | RTLD_GLOBAL);
  if (arguments[2][0] == '-') _exit(serve_builds(count - 2, arguments + 2));
  const char* reply = "ok";
  for (int i = 2; i < count; ++i) {
    if (!start_driver(arguments[i])) reply = "unloadable";
  }
  // _exit skips the drivers' destructors, which are not on trial.
  _exit(write(3, reply, std::strlen(reply)) > 0 ? 0 : 1);
}
