#pragma once

/// Views of gpula's arrays as ViennaCL's, with no copy. Include this before any header of
/// ViennaCL's, which then reaches OpenCL through gpula and needs no link to a loader.

#include <mutex>
#include <type_traits>

#include "gpula/opencl.hpp"
#include "gpula/sparse.hpp"

namespace gpula::vcl_detail {
cl_int list_platforms(cl_uint room, cl_platform_id* handles, cl_uint* count);
/// ViennaCL has only 2 KiB for a device's extensions, so it is told of doubles alone.
cl_int device_info(cl_device_id device, cl_device_info key, std::size_t room, void* value,
                   std::size_t* size);
/// Throws unless ViennaCL can address the array as one of this rank and type.
void require_viewable(const Array& array, int rank, DType dtype);
}  // namespace gpula::vcl_detail

#define VIENNACL_WITH_OPENCL
#define clGetPlatformIDs ::gpula::vcl_detail::list_platforms
#define clGetDeviceInfo ::gpula::vcl_detail::device_info
#define clBuildProgram ::gpula::cl().clBuildProgram
#define clCreateBuffer ::gpula::cl().clCreateBuffer
#define clCreateCommandQueue ::gpula::cl().clCreateCommandQueue
#define clCreateContext ::gpula::cl().clCreateContext
#define clCreateKernelsInProgram ::gpula::cl().clCreateKernelsInProgram
#define clCreateProgramWithBinary ::gpula::cl().clCreateProgramWithBinary
#define clCreateProgramWithSource ::gpula::cl().clCreateProgramWithSource
#define clEnqueueCopyBuffer ::gpula::cl().clEnqueueCopyBuffer
#define clEnqueueNDRangeKernel ::gpula::cl().clEnqueueNDRangeKernel
#define clEnqueueReadBuffer ::gpula::cl().clEnqueueReadBuffer
#define clEnqueueTask ::gpula::cl().clEnqueueTask
#define clEnqueueWriteBuffer ::gpula::cl().clEnqueueWriteBuffer
#define clFinish ::gpula::cl().clFinish
#define clFlush ::gpula::cl().clFlush
#define clGetContextInfo ::gpula::cl().clGetContextInfo
#define clGetDeviceIDs ::gpula::cl().clGetDeviceIDs
#define clGetEventInfo ::gpula::cl().clGetEventInfo
#define clGetKernelInfo ::gpula::cl().clGetKernelInfo
#define clGetPlatformInfo ::gpula::cl().clGetPlatformInfo
#define clGetProgramBuildInfo ::gpula::cl().clGetProgramBuildInfo
#define clGetProgramInfo ::gpula::cl().clGetProgramInfo
#define clReleaseCommandQueue ::gpula::cl().clReleaseCommandQueue
#define clReleaseContext ::gpula::cl().clReleaseContext
#define clReleaseKernel ::gpula::cl().clReleaseKernel
#define clReleaseMemObject ::gpula::cl().clReleaseMemObject
#define clReleaseProgram ::gpula::cl().clReleaseProgram
#define clRetainCommandQueue ::gpula::cl().clRetainCommandQueue
#define clRetainContext ::gpula::cl().clRetainContext
#define clRetainKernel ::gpula::cl().clRetainKernel
#define clRetainMemObject ::gpula::cl().clRetainMemObject
#define clRetainProgram ::gpula::cl().clRetainProgram
#define clSetKernelArg ::gpula::cl().clSetKernelArg

#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>

#undef clGetPlatformIDs
#undef clGetDeviceInfo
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
#undef clGetEventInfo
#undef clGetKernelInfo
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

/// ViennaCL's view of the device's context and queue.
viennacl::context viennacl_context(const Device& device);

/// ViennaCL's tables are shared and unguarded: hold this while calling it.
std::unique_lock<std::recursive_mutex> lock_viennacl();

namespace vcl_detail {

template <typename T>
constexpr DType dtype_of() {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>);
  return std::is_same_v<T, float> ? DType::float32 : DType::float64;
}

template <typename T>
viennacl::matrix_base<T> wrap_matrix(const Array& array, cl_mem buffer, Order order) {
  require_viewable(array, 2, dtype_of<T>());
  const viennacl::context context = viennacl_context(array.device());
  const auto rows = array.extent(0);
  const auto columns = array.extent(1);
  if (order == Order::row_major) {
    return viennacl::matrix_base<T>(buffer, context, rows, 0, 1, rows, columns, array.offset(),
                                    array.stride(1), array.stride(0), true);
  }
  return viennacl::matrix_base<T>(buffer, context, rows, array.offset(), array.stride(0),
                                  array.stride(1), columns, 0, 1, columns, false);
}

}  // namespace vcl_detail

/// Keep `array` alive while the view is in use. Writes to the view reach it. ViennaCL's sums need
/// operands of one order, which is `array.nearest_order()` here.
template <typename T>
viennacl::matrix_base<T> as_viennacl_matrix(const Array& array) {
  return vcl_detail::wrap_matrix<T>(array, static_cast<cl_mem>(native_buffer(array)),
                                    array.nearest_order());
}

template <typename T>
viennacl::vector_base<T> as_viennacl_vector(const Array& array) {
  vcl_detail::require_viewable(array, 1, vcl_detail::dtype_of<T>());
  return viennacl::vector_base<T>(static_cast<cl_mem>(native_buffer(array)), array.size(),
                                  array.offset(), array.stride(0),
                                  viennacl_context(array.device()));
}

/// For reading only. ViennaCL's product skips empty last rows, so clear its result first.
template <typename T>
viennacl::compressed_matrix<T> as_viennacl_sparse(const SparseMatrix& a) {
  vcl_detail::require_viewable(a.values(), 1, vcl_detail::dtype_of<T>());
  // Its constructor from buffers has no context, so buffers of its own are made and replaced.
  viennacl::compressed_matrix<T> view(a.extent(0), a.extent(1), a.entries(),
                                      viennacl_context(a.device()));
  const auto share = [](viennacl::backend::mem_handle& handle, const Array& array) {
    handle.opencl_handle() = static_cast<cl_mem>(native_buffer(array));
    handle.opencl_handle().inc();
  };
  share(view.handle1(), a.starts());
  share(view.handle2(), a.columns());
  share(view.handle(), a.values());
  view.generate_row_block_information();
  return view;
}

}  // namespace gpula
