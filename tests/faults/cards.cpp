// An OpenCL layer that makes devices pose as other cards. CARD_<n>_<key> holds, in hexadecimal, the
// answer of the n-th device to be seen to the query of that number.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

const cl_icd_dispatch* below;
cl_icd_dispatch above;

int number_of(cl_device_id device) {
  static cl_device_id seen[64];
  int number = 0;
  while (seen[number] && seen[number] != device) ++number;
  seen[number] = device;
  return number;
}

cl_int device_info(cl_device_id device, cl_device_info key, size_t room, void* out, size_t* size) {
  char variable[32];
  std::snprintf(variable, sizeof variable, "CARD_%d_%u", number_of(device), key);
  const char* digits = std::getenv(variable);
  if (!digits) return below->clGetDeviceInfo(device, key, room, out, size);
  const size_t bytes = std::strlen(digits) / 2;
  if (out && room < bytes) return CL_INVALID_VALUE;
  for (size_t i = 0; out && i < bytes; ++i) {
    std::sscanf(digits + 2 * i, "%2hhx", static_cast<unsigned char*>(out) + i);
  }
  if (size) *size = bytes;
  return CL_SUCCESS;
}

}  // namespace

extern "C" cl_int clGetLayerInfo(cl_uint /*key*/, size_t /*room*/, void* out, size_t* size) {
  if (out) *static_cast<cl_uint*>(out) = 100;
  if (size) *size = sizeof(cl_uint);
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* target, cl_uint* entries,
                              const cl_icd_dispatch** dispatch) {
  below = target;
  above.clGetDeviceInfo = device_info;
  *entries = sizeof above / sizeof(void*);
  *dispatch = &above;
  return CL_SUCCESS;
}
