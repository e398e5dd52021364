#include "fourier/vkfft.hpp"

#if __has_include(<vkFFT/vkFFT_Structs/vkFFT_Structs.h>)

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>  // NOLINT(modernize-deprecated-headers): before the macros below

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <exception>
#include <limits>
#include <sstream>
#include <utility>

#include "os/c_locale.hpp"

// What VkFFT calls in place of OpenCL.
namespace gpula::vkfft {
namespace {

struct Root {
  long double angle = 0;
  long double cosine = 1;
  long double sine = 0;
};

struct Planning {
  const VkfftRequest& request;
  VkfftWorkshop& workshop;
  /// A handle is the address of one of these, which holds its number.
  std::deque<std::size_t> buffers{kVkfftInput, kVkfftOutput};
  std::deque<VkfftLaunch> programs{};
  /// From when this is set, launches are taken down and nothing is done.
  VkfftPlan* plan = nullptr;
  std::exception_ptr failure = nullptr;
  Root last_root{};

  cl_mem handle_of(std::size_t number) { return reinterpret_cast<cl_mem>(&buffers[number]); }
  static std::size_t number_of(cl_mem handle) { return *reinterpret_cast<std::size_t*>(handle); }

  // VkFFT is C, and would leak if an exception passed through it.
  template <typename Work>
  cl_int perform(Work work) {
    try {
      if (!failure && !plan) work();
    } catch (...) {
      failure = std::current_exception();
    }
    return CL_SUCCESS;
  }
};

thread_local Planning* planning = nullptr;

template <typename Value>
cl_int answer(void* out, const Value& value) {
  std::memcpy(out, &value, sizeof value);
  return CL_SUCCESS;
}

cl_int device_info(cl_device_info key, void* out) {
  const VkfftRequest& request = planning->request;
  const auto& sizes = request.max_item_sizes;
  if (key == CL_DEVICE_VENDOR_ID) return answer<cl_uint>(out, request.vendor_id);
  if (key == CL_DEVICE_LOCAL_MEM_SIZE) return answer<cl_ulong>(out, request.local_memory_bytes);
  if (key == CL_DEVICE_MAX_WORK_GROUP_SIZE) return answer<std::size_t>(out, request.max_group_size);
  if (key == CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS) return answer<cl_uint>(out, 3);
  if (key != CL_DEVICE_MAX_WORK_ITEM_SIZES) return CL_INVALID_VALUE;
  std::copy(sizes.begin(), sizes.end(), static_cast<std::size_t*>(out));
  return CL_SUCCESS;
}

cl_mem new_buffer(std::int64_t bytes, const void* data, cl_int* status) {
  const std::size_t number = planning->buffers.emplace_back(planning->buffers.size());
  *status = planning->perform([&] {
    planning->workshop.add_buffer(bytes);
    if (data) planning->workshop.write(number, data, bytes);
  });
  return planning->handle_of(number);
}

cl_int release_buffer(cl_mem buffer) {
  return planning->perform([&] { planning->workshop.release(Planning::number_of(buffer)); });
}

cl_int write_buffer(cl_mem buffer, const void* data, std::int64_t bytes) {
  return planning->perform(
      [&] { planning->workshop.write(Planning::number_of(buffer), data, bytes); });
}

cl_int read_buffer(cl_mem buffer, void* data, std::int64_t bytes) {
  return planning->perform(
      [&] { planning->workshop.read(Planning::number_of(buffer), data, bytes); });
}

// It writes lines `z.y = sincos(angle, &z.x);`, and OpenCL C has no address for a vector's part.
std::string with_legal_sincos(const char* source) {
  std::istringstream lines(source);
  std::string legal;
  for (std::string line; std::getline(lines, line); legal += line + '\n') {
    if (line.find("= sincos(") == std::string::npos) continue;
    const std::size_t part = line.find('&') + 1;
    line = "{ double cosine; " + line.substr(0, part) + "cosine); " +
           line.substr(part, line.find(')', part) - part) + " = cosine; }";
  }
  return legal;
}

cl_program new_program(const char* source, cl_int* status) {
  *status = CL_SUCCESS;
  planning->programs.emplace_back().source = with_legal_sincos(source);
  return reinterpret_cast<cl_program>(&planning->programs.back());
}

cl_kernel new_kernel(cl_program program, const char* name, cl_int* status) {
  *status = CL_SUCCESS;
  reinterpret_cast<VkfftLaunch*>(program)->kernel = name;
  return reinterpret_cast<cl_kernel>(program);
}

// Every launch sets all its arguments, in order.
cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  VkfftLaunch& launch = *reinterpret_cast<VkfftLaunch*>(kernel);
  if (index == 0) launch.buffers.clear();
  for (const std::size_t number : planning->buffers) {
    cl_mem handle = planning->handle_of(number);
    if (size != sizeof(cl_mem) || std::memcmp(value, static_cast<void*>(&handle), size) != 0)
      continue;
    launch.buffers.push_back(number);
    return CL_SUCCESS;
  }
  launch.constants.assign(static_cast<const char*>(value), size);
  return CL_SUCCESS;
}

cl_int enqueue(cl_kernel kernel, const std::size_t* global, const std::size_t* local) {
  VkfftLaunch& launch = *reinterpret_cast<VkfftLaunch*>(kernel);
  for (int axis = 0; axis < 3; ++axis) {
    launch.groups[axis] = static_cast<std::int64_t>(global[axis] / local[axis]);
    launch.group_size[axis] = static_cast<std::int64_t>(local[axis]);
  }
  if (planning->plan) planning->plan->launches.push_back(launch);
  return planning->perform([&] { planning->workshop.run(launch); });
}

// Long lines have tables of millions of roots, and long double's functions would take seconds.
// These are within one rounding of a double. A cosine is mostly followed by the same angle's sine.
const Root& root_at(long double angle) {
  Root& last = planning->last_root;
  if (planning->request.length <= 1 << 14) return last = {angle, std::cos(angle), std::sin(angle)};
  if (angle == last.angle) return last;
  const auto near = static_cast<double>(angle);
  const double cosine = std::cos(near);
  const double sine = std::sin(near);
  return last = {angle, cosine - (angle - near) * sine, sine + (angle - near) * cosine};
}

// R refuses a package that links to sprintf itself.
int print_to(char* out, const char* format, ...) {  // NOLINT(cert-dcl50-cpp)
  std::va_list values;
  va_start(values, format);
  const int count = std::vsnprintf(out, std::numeric_limits<int>::max(), format, values);
  va_end(values);
  return count;
}

cl_int succeed() { return CL_SUCCESS; }

}  // namespace
}  // namespace gpula::vkfft

#define clGetDeviceInfo(device, key, size, out, ...) gpula::vkfft::device_info(key, out)
#define clCreateBuffer(context, flags, bytes, data, status) \
  gpula::vkfft::new_buffer(bytes, data, status)
#define clReleaseMemObject(buffer) gpula::vkfft::release_buffer(buffer)
#define clEnqueueWriteBuffer(queue, buffer, blocks, at, bytes, data, ...) \
  gpula::vkfft::write_buffer(buffer, data, bytes)
#define clEnqueueReadBuffer(queue, buffer, blocks, at, bytes, data, ...) \
  gpula::vkfft::read_buffer(buffer, data, bytes)
#define clCreateProgramWithSource(context, count, sources, sizes, status) \
  gpula::vkfft::new_program(*(sources), status)
#define clCreateKernel(program, name, status) gpula::vkfft::new_kernel(program, name, status)
#define clSetKernelArg(...) gpula::vkfft::set_argument(__VA_ARGS__)
#define clEnqueueNDRangeKernel(queue, kernel, rank, at, global, local, ...) \
  gpula::vkfft::enqueue(kernel, global, local)
#define clCreateCommandQueue(context, device, flags, status) (*(status) = CL_SUCCESS, nullptr)
#define clCreateProgramWithBinary(...) nullptr
#define clBuildProgram(...) gpula::vkfft::succeed()
#define clFinish(...) gpula::vkfft::succeed()
#define clGetProgramBuildInfo(...) gpula::vkfft::succeed()
#define clGetProgramInfo(...) gpula::vkfft::succeed()
#define clReleaseCommandQueue(...) gpula::vkfft::succeed()
#define clReleaseKernel(...) gpula::vkfft::succeed()
#define clReleaseProgram(...) gpula::vkfft::succeed()
#define cos(angle) (+gpula::vkfft::root_at(angle).cosine)
#define sin(angle) (+gpula::vkfft::root_at(angle).sine)
#define sprintf gpula::vkfft::print_to
#define printf(...) gpula::vkfft::succeed()

#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace gpula {
namespace {

VkFFTConfiguration configuration_for(const VkfftRequest& request) {
  VkFFTConfiguration configuration{};
  const bool is_strided = request.inner > 1;
  configuration.FFTdim = is_strided ? 2 : 1;
  configuration.size[0] = request.inner;
  configuration.size[is_strided ? 1 : 0] = request.length;
  configuration.omitDimension[0] = is_strided;
  configuration.numberBatches = request.outer;
  configuration.doublePrecision = request.is_double;
  configuration.makeForwardPlanOnly = request.is_forward;
  configuration.makeInversePlanOnly = !request.is_forward;
  configuration.normalize = request.divides;
  configuration.isInputFormatted = 1;
  configuration.performR2C = request.is_real;
  configuration.inverseReturnToInputBuffer = request.is_real && !request.is_forward;
  // Two real lines in one complex transform would share their NaNs and their rounding errors.
  configuration.disableMergeSequencesR2C = 1;
  // Without tables, floats use the inexact native_sin. Between passes, though, a table is as long
  // as the line, and is worth its memory and the host's time only where doubles are slow.
  configuration.useLUT = 1;
  const bool is_slow = request.is_double && request.has_slow_double;
  configuration.useLUT_4step = is_slow && request.length <= 1 << 20 ? 1 : -1;
  // Rader's kernels for larger primes take seconds to build, and are no faster than Bluestein's.
  configuration.fixMaxRaderPrimeFFT = 17;
  return configuration;
}

}  // namespace

bool has_vkfft() { return VkFFTGetVersion() == 10304; }

VkfftPlan plan_with_vkfft(const VkfftRequest& request, VkfftWorkshop& workshop) {
  // It writes its constants with sprintf, where a decimal comma would spoil them.
  const os::CLocale c_locale;
  vkfft::Planning planning{request, workshop};
  vkfft::Planning* const outer_planning = std::exchange(vkfft::planning, &planning);

  VkFFTConfiguration configuration = configuration_for(request);
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  configuration.device = &device;
  configuration.context = &context;
  cl_mem input = planning.handle_of(kVkfftInput);
  cl_mem output = planning.handle_of(kVkfftOutput);
  VkFFTLaunchParams parameters{};
  parameters.commandQueue = &queue;
  // A real signal is always what VkFFT calls its input.
  parameters.inputBuffer = configuration.inverseReturnToInputBuffer ? &output : &input;
  parameters.buffer = configuration.inverseReturnToInputBuffer ? &input : &output;
  parameters.outputBuffer = parameters.buffer;

  VkfftPlan plan;
  VkFFTApplication application{};
  if (initializeVkFFT(&application, configuration) == VKFFT_SUCCESS) {
    planning.plan = &plan;
    if (application.configuration.allocateTempBuffer) {
      plan.scratch = vkfft::Planning::number_of(*application.configuration.tempBuffer);
    }
    if (VkFFTAppend(&application, request.is_forward ? -1 : 1, &parameters) != VKFFT_SUCCESS)
      plan = {};
    deleteVkFFT(&application);
  }
  vkfft::planning = outer_planning;
  if (planning.failure) std::rethrow_exception(planning.failure);
  return plan;
}

}  // namespace gpula

#else

bool gpula::has_vkfft() { return false; }

gpula::VkfftPlan gpula::plan_with_vkfft(const VkfftRequest& /*request*/,
                                        VkfftWorkshop& /*workshop*/) {
  return {};
}

#endif
