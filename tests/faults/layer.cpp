// An OpenCL layer that injects faults, as variables read at each call ask:
//   FAULT_ALLOCATE, FAULT_LAUNCH  those calls fail
//   FAULT_BUILD=text              programs whose source holds the text do not build
//   FAULT_MISCOMPILE=text         the text's first character becomes a minus sign
//   FAULT_VERSION=text            the devices' version
//   FAULT_CARDS                   the first two devices pose as NVIDIA's display and compute cards
//   FAULT_EXCLUSIVE               the compute card refuses a context
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <cstdlib>
#include <cstring>
#include <string>

namespace {

const cl_icd_dispatch* below;
cl_icd_dispatch above;

cl_int reply(const void* value, size_t size, void* out, size_t* size_out) {
  if (out) std::memcpy(out, value, size);
  if (size_out) *size_out = size;
  return CL_SUCCESS;
}

bool is_compute_card(cl_device_id device) {
  static cl_device_id display_card = device;
  return device != display_card;
}

cl_int device_info(cl_device_id device, cl_device_info key, size_t room, void* out, size_t* size) {
  const auto text = [&](const char* value) { return reply(value, strlen(value) + 1, out, size); };
  const auto number = [&](auto value) { return reply(&value, sizeof value, out, size); };
  const char* version = std::getenv("FAULT_VERSION");
  if (version && key == CL_DEVICE_VERSION) return text(version);
  if (!std::getenv("FAULT_CARDS")) return below->clGetDeviceInfo(device, key, room, out, size);
  const bool computes = is_compute_card(device);
  switch (key) {
    case CL_DEVICE_NAME:
      return text(computes ? "Compute <card>" : "Display card");
    case CL_DEVICE_EXTENSIONS:
      return text(computes ? "cl_khr_fp64 cl_nv_device_attribute_query" : "");
    case CL_DEVICE_TYPE:
      return number(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_VENDOR_ID:
      return number(0x10de);
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
      return number(9);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
      return number(0);
    default:
      return below->clGetDeviceInfo(device, key, room, out, size);
  }
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices,
                          void (*notify)(const char*, const void*, size_t, void*), void* data,
                          cl_int* status) {
  if (std::getenv("FAULT_EXCLUSIVE") && is_compute_card(devices[0])) {
    *status = CL_INVALID_DEVICE;
    return nullptr;
  }
  return below->clCreateContext(properties, count, devices, notify, data, status);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* data,
                     cl_int* status) {
  if (!std::getenv("FAULT_ALLOCATE"))
    return below->clCreateBuffer(context, flags, size, data, status);
  *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}

cl_program create_program(cl_context context, cl_uint /*count*/, const char** sources,
                          const size_t* /*sizes*/, cl_int* status) {
  std::string source = sources[0];
  const char* mark = std::getenv("FAULT_BUILD");
  if (mark && source.find(mark) != std::string::npos) source = "#error injected fault";
  mark = std::getenv("FAULT_MISCOMPILE");
  if (mark && source.find(mark) != std::string::npos) source[source.find(mark)] = '-';
  const char* characters = source.c_str();
  return below->clCreateProgramWithSource(context, 1, &characters, nullptr, status);
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                      const size_t* global, const size_t* local, cl_uint count,
                      const cl_event* events, cl_event* event) {
  if (std::getenv("FAULT_LAUNCH")) return CL_OUT_OF_RESOURCES;
  return below->clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, count, events,
                                       event);
}

}  // namespace

extern "C" cl_int clGetLayerInfo(cl_uint /*key*/, size_t /*room*/, void* out, size_t* size) {
  const cl_uint layer_interface = 100;
  return reply(&layer_interface, sizeof layer_interface, out, size);
}

extern "C" cl_int clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* target, cl_uint* entries,
                              const cl_icd_dispatch** dispatch) {
  below = target;
  above.clGetDeviceInfo = device_info;
  above.clCreateContext = create_context;
  above.clCreateBuffer = create_buffer;
  above.clCreateProgramWithSource = create_program;
  above.clEnqueueNDRangeKernel = enqueue_kernel;
  *entries = sizeof above / sizeof(void*);
  *dispatch = &above;
  return CL_SUCCESS;
}
