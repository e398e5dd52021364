// gpula-probe CXX_RUNTIME DRIVER...
// Loads OpenCL drivers and lists their devices, so that a crash or a hang costs only this process.
// It replies "ok" on its channel, or "unloadable" if a driver would not open.
#define CL_TARGET_OPENCL_VERSION 120
#include "os/probe.hpp"

#include <array>
#include <cstring>
#include <type_traits>

#include "os/icd.hpp"

namespace gpula::probe {
namespace {

using os::IcdFunctions;

void list_devices(const IcdFunctions& driver, cl_platform_id platform) {
  cl_icd_dispatch calls{};
  if (os::has_icd2_tag(platform)) {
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
    const cl_icd_dispatch& own = *os::icd_object(platform).dispatch;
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
  void* library = open_library(file);
  if (!library) return false;
  const IcdFunctions driver =
      os::icd_functions([&](const char* name) { return symbol(library, name); });
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  if (driver.platform_ids) driver.platform_ids(platforms.size(), platforms.data(), &count);
  for (cl_platform_id platform : platforms) {
    if (platform) list_devices(driver, platform);
  }
  return true;
}

}  // namespace

int run(int count, char** arguments) {
  if (count < 3) return 2;
  open_cxx_runtime(arguments[1]);
  if (arguments[2][0] == '-') return serve_builds(count - 2, arguments + 2);
  const char* reply = "ok";
  for (int i = 2; i < count; ++i) {
    if (!start_driver(arguments[i])) reply = "unloadable";
  }
  return write_some(reply, std::strlen(reply)) > 0 ? 0 : 1;
}

}  // namespace gpula::probe
