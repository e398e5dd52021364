#include "device/compiler.hpp"

#include "base/text.hpp"
#include "device/build_notice.hpp"
#include "device/builders.hpp"
#include "device/toolchain.hpp"
#include "discovery/disk_cache.hpp"
#include "gpula/error.hpp"

namespace gpula {

namespace {

std::string build_log(cl_program program, cl_device_id device) {
  std::size_t size = 0;
  cl().clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  cl().clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  return log.substr(0, log.find('\0'));
}

std::string binary_of(cl_program program) {
  std::size_t size = 0;
  cl().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::string binary(size, '\0');
  char* start = binary.data();
  const bool fetched =
      size > 0 && cl().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start,
                                        static_cast<void*>(&start), nullptr) == CL_SUCCESS;
  return fetched ? binary : "";
}

// Without this, OpenCL lets float division and square root be wrong in the last two bits. Where a
// driver lacks it, kernels/lazy/rounding.cl corrects them.
std::string accuracy_options(cl_device_id device) {
  cl_device_fp_config single = 0;
  cl().clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof single, &single, nullptr);
  const bool supported = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  return supported ? " -cl-fp32-correctly-rounded-divide-sqrt" : " -DROUGH_FLOAT_DIVISION";
}

// The compiler still has the doubles that a profile takes away, so their names are spoilt.
std::string profile_preamble(const Device& device) {
  if (device.profile.empty() || device.has_double) return "";
  std::string preamble = "#undef cl_khr_fp64\n";
  for (const char* width : {"", "2", "3", "4", "8", "16"}) {
    preamble += text("#define double", width, " no_double_under_GPULA_PROFILE\n");
  }
  return preamble + "#line 1\n";
}

cl_program build_in_driver(const Context& context, const BuildInput& input) {
  cl_device_id id = context.device_handle();
  const char* characters = input.source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program handle =
      cl().clCreateProgramWithSource(context.handle(), 1, &characters, nullptr, &status);
  check_status(status, text("loading kernel ", input.name));
  status = cl().clBuildProgram(handle, 1, &id, input.options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return handle;
  const std::string log = build_log(handle, id);
  cl().clReleaseProgram(handle);
  throw DeviceError(text("building kernel ", input.name, " for ", context.device().id,
                         " failed with ", describe_status(status), ". The compiler said:\n", log));
}

cl_program build_and_store(const Context& context, const BuildInput& input, bool is_cacheable) {
  const Device& device = context.device();
  const auto compiling = lock_compiler(device);
  cl_program handle = build_in_driver(context, input);
  std::string binary = is_cacheable ? binary_of(handle) : "";
  if (input.is_own && device.compute_capability == 90 && reveal_hopper_instructions(binary)) {
    cl().clReleaseProgram(handle);
    std::string log;
    handle = load_binary(context, binary, input.options, &log);
    if (!handle) {
      throw DeviceError(text("building kernel ", input.name, " for sm_90a on ", device.id,
                             " failed. The compiler said:\n", log));
    }
  }
  if (!binary.empty()) remember(device, input.key(), binary);
  return handle;
}

}  // namespace

// Drivers print warnings to the console, so gpula's own kernels are built without them.
BuildInput::BuildInput(const Device& device, const Program& program, std::int64_t group)
    : name(program.is_users() ? "source" : program.file()),
      source(profile_preamble(device) + program.source(group)),
      options((program.is_users() ? program.options() : "-w") +
              accuracy_options(static_cast<cl_device_id>(device.handle))),
      is_own(!program.is_users()) {}

std::string BuildInput::key() const { return text("program\n", options, '\n', source); }

Compiled compile(const Context& context, const Program& program, std::int64_t group) {
  const Device& device = context.device();
  const BuildInput input(device, program, group);
  // A user's source may include files that have changed since.
  const bool is_cacheable = input.is_own || !contains(input.source, "#include");
  const auto loaded = [&](const std::optional<std::string>& binary) {
    return binary ? load_binary(context, *binary, input.options) : nullptr;
  };
  cl_program handle = loaded(finish_build(device, input));
  if (!handle && is_cacheable) {
    if (cl_program stored = loaded(recall(device, input.key()))) return {stored, false};
  }
  const Toolchain* toolchain = toolchain_of(device);
  if (!handle && input.is_own && toolchain && toolchain->is_direct()) {
    start_build(device, input, Urgency::needed);
    handle = loaded(finish_build(device, input));
  }
  if (handle) return {handle, true};
  // The driver cannot be watched while it builds.
  const BuildNotice notice(device);
  notice.give_if_due();
  handle = build_and_store(context, input, is_cacheable);
  notice.give_if_due();
  return {handle, true};
}

cl_program load_binary(const Context& context, const std::string& binary,
                       const std::string& options, std::string* log) {
  const auto compiling = lock_compiler(context.device());
  cl_device_id id = context.device_handle();
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  cl_program handle =
      cl().clCreateProgramWithBinary(context.handle(), 1, &id, &size, &bytes, nullptr, &status);
  if (status != CL_SUCCESS) return nullptr;
  if (cl().clBuildProgram(handle, 1, &id, options.c_str(), nullptr, nullptr) == CL_SUCCESS) {
    return handle;
  }
  if (log) *log = build_log(handle, id);
  cl().clReleaseProgram(handle);
  return nullptr;
}

std::string binary_from_driver(const Context& context, const BuildInput& input) {
  const auto compiling = lock_compiler(context.device());
  cl_program handle = build_in_driver(context, input);
  std::string binary = binary_of(handle);
  cl().clReleaseProgram(handle);
  return binary;
}

std::unique_lock<std::recursive_mutex> lock_compiler(const Device& device) {
  static auto& system_llvm = *new std::recursive_mutex;
  const std::string& platform = platforms()[device.platform].name;
  for (const char* vendor : {"NVIDIA CUDA", "AMD Accelerated", "Intel(R) OpenCL", "Apple"}) {
    if (platform.rfind(vendor, 0) == 0) return {};
  }
  return std::unique_lock(system_llvm);
}

}  // namespace gpula
