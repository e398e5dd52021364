// A driver that lists one NVIDIA GPU and opens no context. The name of its file says what else it
// does. As OpenCL.dll, it is a loader that finds nothing.
#define CL_TARGET_OPENCL_VERSION 120
#define CL_API_ENTRY __declspec(dllexport)
#include <CL/cl_icd.h>
#include <windows.h>

#include <array>
#include <csignal>
#include <cstring>

namespace {

std::array<wchar_t, 1024> own_file;
cl_icd_dispatch calls;
const cl_icd_dispatch* platform_object = &calls;
const cl_icd_dispatch* device_object = &calls;

bool is_called(const wchar_t* name) { return wcsstr(wcsrchr(own_file.data(), L'\\'), name); }

cl_int answer(const void* data, size_t bytes, size_t room, void* out, size_t* size) {
  if (size) *size = bytes;
  if (!out) return CL_SUCCESS;
  std::memset(out, 0, room);
  std::memcpy(out, data, bytes < room ? bytes : room);
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id /*platform*/, cl_uint key, size_t room, void* out,
                     size_t* size) {
  const char* name = is_called(L"openclon12") ? "OpenCLOn12" : "NVIDIA CUDA";
  const char* words = key == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                      : key == CL_PLATFORM_VERSION  ? "OpenCL 1.2"
                                                    : name;
  return answer(words, std::strlen(words) + 1, room, out, size);
}

cl_int device_info(cl_device_id /*device*/, cl_uint key, size_t room, void* out, size_t* size) {
  if (key == CL_DEVICE_NAME) return answer("Mock GeForce", 13, room, out, size);
  const cl_ulong number = key == CL_DEVICE_TYPE        ? CL_DEVICE_TYPE_GPU
                          : key == CL_DEVICE_VENDOR_ID ? 0x10de
                                                       : 1;
  return answer(&number, sizeof number, room, out, size);
}

cl_int platform_ids(cl_uint /*room*/, cl_platform_id* platforms, cl_uint* count) {
  if (is_called(L"crashes")) RaiseException(EXCEPTION_ACCESS_VIOLATION, 0, 0, nullptr);
  if (is_called(L"hangs")) Sleep(INFINITE);
  // As LLVM does.
  std::signal(SIGINT, [](int /*signal*/) {});
  calls.clGetPlatformInfo = platform_info;
  calls.clGetDeviceInfo = device_info;
  calls.clGetDeviceIDs = [](auto, auto, auto, cl_device_id* devices, cl_uint* found) {
    if (devices) *devices = reinterpret_cast<cl_device_id>(&device_object);
    if (found) *found = 1;
    return CL_SUCCESS;
  };
  calls.clCreateContext = [](auto, auto, auto, auto, auto, cl_int* status) -> cl_context {
    *status = CL_DEVICE_NOT_AVAILABLE;
    return nullptr;
  };
  if (platforms) *platforms = reinterpret_cast<cl_platform_id>(&platform_object);
  if (count) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

extern "C" {

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void* /*reserved*/) {
  GetModuleFileNameW(self, own_file.data(), own_file.size());
  if (reason == DLL_PROCESS_ATTACH && is_called(L"breaks"))
    RaiseException(EXCEPTION_ACCESS_VIOLATION, 0, 0, nullptr);
  return TRUE;
}

void* clGetExtensionFunctionAddress(const char* name) {
  const bool is_known = std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0;
  return is_known ? reinterpret_cast<void*>(platform_ids) : nullptr;
}

cl_int clGetPlatformIDs(cl_uint, cl_platform_id*, cl_uint*) { return CL_PLATFORM_NOT_FOUND_KHR; }
}
