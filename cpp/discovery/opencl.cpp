#include "gpula/opencl.hpp"

#include <CL/cl_icd.h>

#include <map>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "discovery/drivers.hpp"
#include "gpula/error.hpp"

namespace gpula {
namespace {

// The argument that says which driver a call is for.
template <typename Object, typename... Rest>
void* owning_object(Object* object, Rest... /*unused*/) {
  return object;
}
template <typename... Rest>
void* owning_object(const cl_context_properties* /*unused*/, cl_uint /*unused*/,
                    const cl_device_id* devices, Rest... /*unused*/) {
  return devices[0];
}
void* owning_object(cl_uint /*unused*/, const cl_event* events) { return events[0]; }

// Every OpenCL object starts with a pointer to its driver's table of functions.
template <auto member, typename Result, typename... Parameters>
Result call_driver(Parameters... arguments) {
  const cl_icd_dispatch* table = *static_cast<cl_icd_dispatch**>(owning_object(arguments...));
  return (table->*member)(arguments...);
}

OpenCL& entry_points() {
  static OpenCL functions = [] {
    OpenCL direct;
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GPULA_DIRECT(name) direct.name = call_driver<&cl_icd_dispatch::name>;
    GPULA_OPENCL_FUNCTIONS(GPULA_DIRECT)
#undef GPULA_DIRECT
    return direct;
  }();
  return functions;
}

template <typename Function>
void take_from(const os::Library& loader, const char* name, Function& function) {
  if (void* found = loader.symbol(name)) function = reinterpret_cast<Function>(found);
}

}  // namespace

const OpenCL& cl() { return entry_points(); }

void route_through(const os::Library& loader) {
#define GPULA_TAKE(name) take_from(loader, #name, entry_points().name);
  GPULA_OPENCL_FUNCTIONS(GPULA_TAKE)
#undef GPULA_TAKE
}

std::string describe_status(cl_int status) {
#define GPULA_NAMED(code) \
  { code, #code }
  static const std::map<cl_int, const char*> names{
      GPULA_NAMED(CL_DEVICE_NOT_FOUND),         GPULA_NAMED(CL_DEVICE_NOT_AVAILABLE),
      GPULA_NAMED(CL_COMPILER_NOT_AVAILABLE),   GPULA_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      GPULA_NAMED(CL_OUT_OF_RESOURCES),         GPULA_NAMED(CL_OUT_OF_HOST_MEMORY),
      GPULA_NAMED(CL_BUILD_PROGRAM_FAILURE),    GPULA_NAMED(CL_INVALID_VALUE),
      GPULA_NAMED(CL_INVALID_PLATFORM),         GPULA_NAMED(CL_INVALID_DEVICE),
      GPULA_NAMED(CL_INVALID_CONTEXT),          GPULA_NAMED(CL_INVALID_COMMAND_QUEUE),
      GPULA_NAMED(CL_INVALID_MEM_OBJECT),       GPULA_NAMED(CL_INVALID_BUILD_OPTIONS),
      GPULA_NAMED(CL_INVALID_KERNEL_NAME),      GPULA_NAMED(CL_INVALID_ARG_VALUE),
      GPULA_NAMED(CL_INVALID_ARG_SIZE),         GPULA_NAMED(CL_INVALID_KERNEL_ARGS),
      GPULA_NAMED(CL_INVALID_WORK_GROUP_SIZE),  GPULA_NAMED(CL_INVALID_WORK_ITEM_SIZE),
      GPULA_NAMED(CL_INVALID_OPERATION),        GPULA_NAMED(CL_INVALID_BUFFER_SIZE),
      GPULA_NAMED(CL_INVALID_GLOBAL_WORK_SIZE), GPULA_NAMED(CL_PLATFORM_NOT_FOUND_KHR)};
#undef GPULA_NAMED
  const auto found = names.find(status);
  return text(found == names.end() ? "OpenCL error" : found->second, " (", status, ")");
}

void check_status(cl_int status, std::string_view doing) {
  if (status == CL_SUCCESS) return;
  throw DeviceError(text(doing, " failed with ", describe_status(status), ". Run ",
                         in_host_language("gpuDoctor()", "gpula.doctor()"),
                         " to check the device."));
}

}  // namespace gpula
