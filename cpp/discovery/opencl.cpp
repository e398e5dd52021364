#include "gpula/opencl.hpp"

#include <CL/cl_ext.h>

#include <map>

#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gpula/error.hpp"

namespace gpula {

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
