// An OpenCL layer that injects faults, as variables read at each call ask:
//   FAULT_ALLOCATE, FAULT_LAUNCH  those calls fail
//   FAULT_BUILD=text              programs whose source holds the text do not build
//   FAULT_MISCOMPILE=text         the text's first character becomes a minus sign
//   FAULT_REPLACE=old=>new        changes the source; each line is one such rule
//   FAULT_ONLY_IN=text            the last two touch only programs that hold the text
//   FAULT_ROUGH_DIVISION          the devices deny that they can round float division correctly
//   FAULT_GROUP=size              no kernel can run with larger work-groups
//   FAULT_HANG                    work seems to run for ever, and only a blocking wait fails
//   FAULT_RESET                   all work fails, as after a reset
//   FAULT_INTERRUPT               the next launch brings a Ctrl-C, and seems to last 0.2 s
//   FAULT_VERSION=text            the devices' version
//   FAULT_CARDS                   the first two devices pose as NVIDIA's display and compute cards
//   FAULT_EXCLUSIVE               the compute card refuses a context
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>

namespace {

const cl_icd_dispatch* below;
cl_icd_dispatch above;
std::chrono::steady_clock::time_point busy_until;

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
  if (std::getenv("FAULT_ROUGH_DIVISION") && key == CL_DEVICE_SINGLE_FP_CONFIG) {
    return number(cl_device_fp_config{CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST});
  }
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

void miscompile(std::string& source) {
  const char* mark = std::getenv("FAULT_MISCOMPILE");
  if (mark && source.find(mark) != std::string::npos) source[source.find(mark)] = '-';
  const char* rules = std::getenv("FAULT_REPLACE");
  std::istringstream lines(rules ? rules : "");
  for (std::string rule; std::getline(lines, rule);) {
    const std::string from = rule.substr(0, rule.find("=>"));
    const std::string to = rule.substr(from.size() + 2);
    for (size_t at = 0; (at = source.find(from, at)) != std::string::npos; at += to.size()) {
      source.replace(at, from.size(), to);
    }
  }
}

cl_program create_program(cl_context context, cl_uint /*count*/, const char** sources,
                          const size_t* /*sizes*/, cl_int* status) {
  std::string source = sources[0];
  const char* mark = std::getenv("FAULT_BUILD");
  if (mark && source.find(mark) != std::string::npos) source = "#error injected fault";
  mark = std::getenv("FAULT_ONLY_IN");
  if (!mark || source.find(mark) != std::string::npos) miscompile(source);
  const char* characters = source.c_str();
  return below->clCreateProgramWithSource(context, 1, &characters, nullptr, status);
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                      const size_t* global, const size_t* local, cl_uint count,
                      const cl_event* events, cl_event* event) {
  if (std::getenv("FAULT_LAUNCH") || std::getenv("FAULT_RESET")) return CL_OUT_OF_RESOURCES;
  const char* most = std::getenv("FAULT_GROUP");
  if (most && local && local[0] > std::stoul(most)) return CL_INVALID_WORK_GROUP_SIZE;
  if (std::getenv("FAULT_INTERRUPT")) {
    unsetenv("FAULT_INTERRUPT");
    busy_until = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
    std::raise(SIGINT);
  }
  return below->clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, count, events,
                                       event);
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info key, size_t room,
                  void* out, size_t* size) {
  const char* most = std::getenv("FAULT_GROUP");
  if (!most || key != CL_KERNEL_WORK_GROUP_SIZE) {
    return below->clGetKernelWorkGroupInfo(kernel, device, key, room, out, size);
  }
  const size_t items = std::stoul(most);
  return reply(&items, sizeof items, out, size);
}

cl_int event_info(cl_event event, cl_event_info key, size_t room, void* out, size_t* size) {
  const bool is_reset = std::getenv("FAULT_RESET") != nullptr;
  const bool runs = std::getenv("FAULT_HANG") || std::chrono::steady_clock::now() < busy_until;
  if (key != CL_EVENT_COMMAND_EXECUTION_STATUS || !(is_reset || runs)) {
    return below->clGetEventInfo(event, key, room, out, size);
  }
  const cl_int state = is_reset ? CL_OUT_OF_RESOURCES : CL_RUNNING;
  return reply(&state, sizeof state, out, size);
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  const bool fails = std::getenv("FAULT_HANG") || std::getenv("FAULT_RESET");
  return fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
               : below->clWaitForEvents(count, events);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                   size_t size, void* data, cl_uint count, const cl_event* events,
                   cl_event* event) {
  if (std::getenv("FAULT_RESET")) return CL_OUT_OF_RESOURCES;
  return below->clEnqueueReadBuffer(queue, buffer, blocks, offset, size, data, count, events,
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
  above.clGetKernelWorkGroupInfo = group_info;
  above.clGetEventInfo = event_info;
  above.clWaitForEvents = wait_for_events;
  above.clEnqueueReadBuffer = read_buffer;
  *entries = sizeof above / sizeof(void*);
  *dispatch = &above;
  return CL_SUCCESS;
}
