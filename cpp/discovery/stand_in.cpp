#include "discovery/stand_in.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <tuple>

namespace gpula {

namespace {

thread_local int idle_launches_left = 0;

// Serves as every device, context, queue, buffer and event.
void* idle_address() {
  static os::IcdObject object{&idle_driver(), nullptr};
  return &object;
}

template <typename Handle>
Handle idle_object() {
  return static_cast<Handle>(idle_address());
}

template <typename Last>
void set_status(cl_int status, Last last) {
  if constexpr (std::is_same_v<Last, cl_int*>) {
    if (last) *last = status;
  }
}

template <cl_int status, typename Result, typename... Parameters>
Result idle_call([[maybe_unused]] Parameters... arguments) {
  if constexpr (std::is_same_v<Result, cl_int>) {
    return status;
  } else {
    set_status(status, std::get<sizeof...(arguments) - 1>(std::tuple(arguments...)));
    return status == CL_SUCCESS ? idle_object<Result>() : nullptr;
  }
}

cl_icd_dispatch new_idle_driver() {
  cl_icd_dispatch driver{};
#define GPULA_REFUSE(name) driver.name = idle_call<CL_INVALID_OPERATION>;
  GPULA_OPENCL_FUNCTIONS(GPULA_REFUSE)
#undef GPULA_REFUSE
  const auto accept = [](auto&... functions) { ((functions = idle_call<CL_SUCCESS>), ...); };
  accept(driver.clCreateContext, driver.clCreateCommandQueue, driver.clCreateBuffer,
         driver.clEnqueueCopyBuffer, driver.clEnqueueWriteBuffer,
         driver.clEnqueueBarrierWithWaitList, driver.clSetKernelArg, driver.clFlush,
         driver.clFinish, driver.clGetEventInfo, driver.clWaitForEvents, driver.clReleaseEvent,
         driver.clReleaseMemObject);
  driver.clEnqueueMarker = [](cl_command_queue /*queue*/, cl_event* event) {
    *event = idle_object<cl_event>();
    return CL_SUCCESS;
  };
  driver.clEnqueueReadBuffer = [](cl_command_queue /*queue*/, cl_mem /*buffer*/, cl_bool /*blocks*/,
                                  std::size_t /*offset*/, std::size_t bytes, void* data,
                                  auto... /*events*/) {
    std::memset(data, 0, bytes);
    return CL_SUCCESS;
  };
  driver.clEnqueueNDRangeKernel = [](auto... /*unused*/) {
    return idle_launches_left-- > 0 ? CL_SUCCESS : CL_INVALID_OPERATION;
  };
  return driver;
}

}  // namespace

const Device& stand_in_for(const Device& device) {
  static std::mutex mutex;
  static auto& known = *new std::map<const Device*, Device>;
  const std::lock_guard lock(mutex);
  if (known.count(&device) == 0) {
    known.emplace(&device, device).first->second.handle = idle_object<void*>();
  }
  return known.at(&device);
}

bool is_stand_in(const Device& device) { return is_idle_object(device.handle); }

bool is_idle_object(const void* handle) { return handle == idle_object<void*>(); }

const cl_icd_dispatch& idle_driver() {
  static const cl_icd_dispatch driver = new_idle_driver();
  return driver;
}

void allow_idle_launches(int count) { idle_launches_left = count; }

}  // namespace gpula
