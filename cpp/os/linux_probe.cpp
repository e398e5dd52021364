// gpula-probe CXX_RUNTIME DRIVER...
// Loads OpenCL drivers and lists their devices, so that a crash or a hang costs only this process.
// It replies "ok" on descriptor 3, or "unloadable" if a driver would not open.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace {

bool list_devices(const char* driver) {
  // Lazy binding is ocl-icd's way, and the one under which a missing symbol kills the process.
  void* library = dlopen(driver, RTLD_LAZY | RTLD_LOCAL);
  if (!library) return false;
  const auto lookup =
      reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  void* entry = lookup ? lookup("clIcdGetPlatformIDsKHR") : nullptr;
  if (!entry) entry = dlsym(library, "clIcdGetPlatformIDsKHR");
  if (!entry) return true;

  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  reinterpret_cast<decltype(&clGetPlatformIDs)>(entry)(platforms.size(), platforms.data(), &count);
  for (cl_platform_id platform : platforms) {
    if (!platform) break;
    const cl_icd_dispatch& calls = **reinterpret_cast<cl_icd_dispatch**>(platform);
    std::array<char, 1024> name{};
    calls.clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    std::array<cl_device_id, 64> devices{};
    calls.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), &count);
    for (cl_device_id device : devices) {
      if (device) calls.clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
    }
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return 2;
  dlopen(arguments[1], RTLD_LAZY | RTLD_GLOBAL);
  const char* reply = "ok";
  for (int i = 2; i < count; ++i) {
    if (!list_devices(arguments[i])) reply = "unloadable";
  }
  // _exit skips the drivers' destructors, which are not on trial.
  _exit(write(3, reply, std::strlen(reply)) > 0 ? 0 : 1);
}
