#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
// The layout of ViennaCL's devices depends on its macros, so every file must see them.
#include <CL/cl_ext.h>

#include <string>
#include <string_view>

// The entry points in use. All but the last belong to OpenCL 1.1, which old NVIDIA drivers report.
#define GPULA_OPENCL_FUNCTIONS(X) \
  X(clBuildProgram)               \
  X(clCreateBuffer)               \
  X(clCreateCommandQueue)         \
  X(clCreateContext)              \
  X(clCreateKernel)               \
  X(clCreateKernelsInProgram)     \
  X(clCreateProgramWithBinary)    \
  X(clCreateProgramWithSource)    \
  X(clEnqueueCopyBuffer)          \
  X(clEnqueueMapBuffer)           \
  X(clEnqueueMarker)              \
  X(clEnqueueNDRangeKernel)       \
  X(clEnqueueReadBuffer)          \
  X(clEnqueueTask)                \
  X(clEnqueueWriteBuffer)         \
  X(clFinish)                     \
  X(clFlush)                      \
  X(clGetContextInfo)             \
  X(clGetDeviceIDs)               \
  X(clGetDeviceInfo)              \
  X(clGetEventInfo)               \
  X(clGetKernelInfo)              \
  X(clGetKernelWorkGroupInfo)     \
  X(clGetPlatformInfo)            \
  X(clGetProgramBuildInfo)        \
  X(clGetProgramInfo)             \
  X(clReleaseCommandQueue)        \
  X(clReleaseContext)             \
  X(clReleaseEvent)               \
  X(clReleaseKernel)              \
  X(clReleaseMemObject)           \
  X(clReleaseProgram)             \
  X(clRetainCommandQueue)         \
  X(clRetainContext)              \
  X(clRetainKernel)               \
  X(clRetainMemObject)            \
  X(clRetainProgram)              \
  X(clSetKernelArg)               \
  X(clWaitForEvents)              \
  X(clEnqueueBarrierWithWaitList)

namespace gpula {

struct OpenCL {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define GPULA_DECLARE(name) decltype(&::name) name = nullptr;
  GPULA_OPENCL_FUNCTIONS(GPULA_DECLARE)
#undef GPULA_DECLARE
};

/// The entry points in use: the loader's, or else ones that call each object's driver directly.
/// Nothing links to an OpenCL library.
const OpenCL& cl();

/// Such as "CL_OUT_OF_RESOURCES (-5)".
std::string describe_status(cl_int status);
/// Throws a DeviceError that says "<doing> failed" unless `status` is CL_SUCCESS.
void check_status(cl_int status, std::string_view doing);

}  // namespace gpula
