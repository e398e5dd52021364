// Stands for Apple's framework: one GPU without doubles, whose handles are not addresses.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <cstring>

namespace {

cl_int answer(const void* data, size_t bytes, size_t room, void* out, size_t* size) {
  if (size) *size = bytes;
  if (out) std::memcpy(out, data, std::min(bytes, room));
  return CL_SUCCESS;
}

template <typename Handle>
cl_int list_one(Handle* handles, cl_uint* count) {
  const size_t number = 8;
  if (count) *count = 1;
  return answer(&number, sizeof number, sizeof number, static_cast<void*>(handles), nullptr);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetPlatformIDs(cl_uint /*room*/, cl_platform_id* platforms, cl_uint* count) {
  return list_one(platforms, count);
}

cl_int clGetDeviceIDs(cl_platform_id /*platform*/, cl_device_type /*type*/, cl_uint /*room*/,
                      cl_device_id* devices, cl_uint* count) {
  return list_one(devices, count);
}

cl_int clGetPlatformInfo(cl_platform_id /*platform*/, cl_platform_info /*key*/, size_t room,
                         void* out, size_t* size) {
  return answer("Apple", 6, room, out, size);
}

cl_int clGetDeviceInfo(cl_device_id /*device*/, cl_device_info key, size_t room, void* out,
                       size_t* size) {
  const cl_ulong number = key == CL_DEVICE_TYPE ? CL_DEVICE_TYPE_GPU : 1024;
  return answer(&number, sizeof number, room, out, size);
}

cl_context clCreateContext(const cl_context_properties* /*properties*/, cl_uint /*count*/,
                           const cl_device_id* /*devices*/,
                           void (* /*notify*/)(const char*, const void*, size_t, void*),
                           void* /*data*/, cl_int* status) {
  *status = CL_DEVICE_NOT_AVAILABLE;
  return nullptr;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
