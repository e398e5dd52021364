#pragma once

/// Views of arrays on loan as ViennaCL's, with no copy. Include this after Rcpp or pybind11, and
/// before any header of ViennaCL's, which then reaches OpenCL through gpula.

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
// The layout of ViennaCL's devices depends on its macros, so every file must see them.
#include <CL/cl_ext.h>
#endif

#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "gpula.hpp"

namespace gpula {
inline namespace GPULA_NAMESPACE {
namespace detail {

/// ViennaCL releases contexts and programs at exit, when the driver may be gone.
inline cl_int keep(const void* /*object*/) { return CL_SUCCESS; }

/// ViennaCL would open some other device, whose memory is not the arrays'.
inline cl_int refuse_platforms(cl_uint /*room*/, cl_platform_id* /*handles*/, cl_uint* /*count*/) {
  throw std::logic_error("ViennaCL has no device yet. Call gpula::viennacl_context(loan) first.");
}

/// ViennaCL has only 2 KiB for a device's extensions, so it is told of doubles alone.
inline cl_int device_info(cl_device_id device, cl_device_info key, size_t room, void* value,
                          size_t* size) {
  const auto query = GPULA_CL(clGetDeviceInfo);
  if (key != CL_DEVICE_EXTENSIONS) return query(device, key, room, value, size);
  cl_device_fp_config doubles = 0;
  query(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, nullptr);
  const char* extensions = doubles != 0 ? "cl_khr_fp64" : "";
  if (size) *size = std::strlen(extensions) + 1;
  if (value) std::strncpy(static_cast<char*>(value), extensions, room);
  return CL_SUCCESS;
}

// With gaps, ViennaCL's product and clear() would take other elements for its own padding.
template <typename T>
void require_viewable(const Loan& x, int rank) {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>);
  const auto require = [](bool holds, const std::string& need) {
    if (!holds) throw std::invalid_argument("ViennaCL can view only " + need);
  };
  require(x->rank == rank, "an array of rank " + std::to_string(rank) + " here, not of rank " +
                               std::to_string(x->rank));
  require(x->type == (std::is_same_v<T, float> ? GPULA_FLOAT32 : GPULA_FLOAT64),
          std::is_same_v<T, float> ? "floats here" : "doubles here");
  require(x->size > 0 && x->size <= CL_UINT_MAX,
          "1 to 2^32 - 1 elements, not " + std::to_string(x->size));
  require(x->layout != GPULA_ANY_LAYOUT,
          "a dense array. Borrow this one as GPULA_COLUMN_MAJOR or GPULA_ROW_MAJOR.");
}

}  // namespace detail
}  // namespace GPULA_NAMESPACE
}  // namespace gpula

#ifndef VIENNACL_WITH_OPENCL
#define VIENNACL_WITH_OPENCL
#endif
#define clGetPlatformIDs ::gpula::detail::refuse_platforms
#define clGetDeviceInfo ::gpula::detail::device_info
#define clReleaseCommandQueue ::gpula::detail::keep
#define clReleaseContext ::gpula::detail::keep
#define clReleaseKernel ::gpula::detail::keep
#define clReleaseProgram ::gpula::detail::keep
#define clBuildProgram GPULA_CL(clBuildProgram)
#define clCreateBuffer GPULA_CL(clCreateBuffer)
#define clCreateCommandQueue GPULA_CL(clCreateCommandQueue)
#define clCreateContext GPULA_CL(clCreateContext)
#define clCreateKernelsInProgram GPULA_CL(clCreateKernelsInProgram)
#define clCreateProgramWithBinary GPULA_CL(clCreateProgramWithBinary)
#define clCreateProgramWithSource GPULA_CL(clCreateProgramWithSource)
#define clEnqueueCopyBuffer GPULA_CL(clEnqueueCopyBuffer)
#define clEnqueueNDRangeKernel GPULA_CL(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer GPULA_CL(clEnqueueReadBuffer)
#define clEnqueueTask GPULA_CL(clEnqueueTask)
#define clEnqueueWriteBuffer GPULA_CL(clEnqueueWriteBuffer)
#define clFinish GPULA_CL(clFinish)
#define clFlush GPULA_CL(clFlush)
#define clGetContextInfo GPULA_CL(clGetContextInfo)
#define clGetDeviceIDs GPULA_CL(clGetDeviceIDs)
#define clGetEventInfo GPULA_CL(clGetEventInfo)
#define clGetKernelInfo GPULA_CL(clGetKernelInfo)
#define clGetPlatformInfo GPULA_CL(clGetPlatformInfo)
#define clGetProgramBuildInfo GPULA_CL(clGetProgramBuildInfo)
#define clGetProgramInfo GPULA_CL(clGetProgramInfo)
#define clReleaseMemObject GPULA_CL(clReleaseMemObject)
#define clRetainCommandQueue GPULA_CL(clRetainCommandQueue)
#define clRetainContext GPULA_CL(clRetainContext)
#define clRetainKernel GPULA_CL(clRetainKernel)
#define clRetainMemObject GPULA_CL(clRetainMemObject)
#define clRetainProgram GPULA_CL(clRetainProgram)
#define clSetKernelArg GPULA_CL(clSetKernelArg)

#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>

#undef clBuildProgram
#undef clCreateBuffer
#undef clCreateCommandQueue
#undef clCreateContext
#undef clCreateKernelsInProgram
#undef clCreateProgramWithBinary
#undef clCreateProgramWithSource
#undef clEnqueueCopyBuffer
#undef clEnqueueNDRangeKernel
#undef clEnqueueReadBuffer
#undef clEnqueueTask
#undef clEnqueueWriteBuffer
#undef clFinish
#undef clFlush
#undef clGetContextInfo
#undef clGetDeviceIDs
#undef clGetDeviceInfo
#undef clGetEventInfo
#undef clGetKernelInfo
#undef clGetPlatformIDs
#undef clGetPlatformInfo
#undef clGetProgramBuildInfo
#undef clGetProgramInfo
#undef clReleaseCommandQueue
#undef clReleaseContext
#undef clReleaseKernel
#undef clReleaseMemObject
#undef clReleaseProgram
#undef clRetainCommandQueue
#undef clRetainContext
#undef clRetainKernel
#undef clRetainMemObject
#undef clRetainProgram
#undef clSetKernelArg

namespace gpula {

/// ViennaCL's numbers for the contexts. Packages that share ViennaCL's statics share this too.
inline std::map<cl_context, long> viennacl_context_numbers;

inline namespace GPULA_NAMESPACE {

/// Makes the loan's context and queue ViennaCL's current ones, so that its own objects are made
/// there too, and returns them.
inline viennacl::context viennacl_context(const Loan& x) {
  auto& numbers = viennacl_context_numbers;
  const auto [entry, is_new] = numbers.try_emplace(x->context, numbers.size() + 1);
  if (is_new) {
    viennacl::ocl::setup_context(entry->second, x->context, x->device, x->queue);
    viennacl::ocl::get_context(entry->second).build_options("-w");
  }
  viennacl::ocl::switch_context(entry->second);
  return viennacl::ocl::get_context(entry->second);
}

/// The view must not outlive the loan. ViennaCL's sums need operands of one layout.
template <typename T>
viennacl::matrix_base<T> as_viennacl_matrix(const Loan& x) {
  detail::require_viewable<T>(x, 2);
  return viennacl::matrix_base<T>(x->buffer, x->shape[0], x->shape[1], x->layout == GPULA_ROW_MAJOR,
                                  viennacl_context(x));
}

template <typename T>
viennacl::vector_base<T> as_viennacl_vector(const Loan& x) {
  detail::require_viewable<T>(x, 1);
  return viennacl::vector_base<T>(x->buffer, x->size, 0, 1, viennacl_context(x));
}

}  // namespace GPULA_NAMESPACE
}  // namespace gpula
