#include "device/compiler.hpp"

#include "base/text.hpp"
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

cl_program load_binary(const Context& context, const std::string& binary,
                       const std::string& options, std::string* log = nullptr) {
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

// NVIDIA's binaries are PTX text. Opens the comments of kernels/device/hopper.cl, if it has any.
bool reveal_hopper_instructions(std::string& ptx) {
  constexpr std::string_view kTarget = ".target sm_90";
  if (!contains(ptx, "/*sm_90a") || !contains(ptx, kTarget)) return false;
  for (const std::string_view mark : {"/*sm_90a", "sm_90a*/"}) {
    for (auto at = ptx.find(mark); at != std::string::npos; at = ptx.find(mark, at)) {
      ptx.replace(at, mark.size(), mark.size(), ' ');
    }
  }
  const std::size_t end = ptx.find(kTarget) + kTarget.size();
  if (ptx[end] != 'a') ptx.insert(end, "a");
  return true;
}

}  // namespace

cl_program compile(const Context& context, const Program& program, std::int64_t group) {
  const Device& device = context.device();
  cl_device_id id = context.device_handle();
  const std::string source = profile_preamble(device) + program.source(group);
  // Drivers print warnings to the console, so gpula's own kernels are built without them.
  const bool is_own = !program.is_users();
  const std::string name = is_own ? program.file() : "source";
  const std::string options = (is_own ? "-w" : program.options()) + accuracy_options(id);
  const std::string disk_key = text("program\n", options, '\n', source);
  // A user's source may include files that have changed since.
  const bool cacheable = is_own || source.find("#include") == std::string::npos;

  if (const auto binary = cacheable ? recall(device, disk_key) : std::nullopt) {
    if (cl_program loaded = load_binary(context, *binary, options)) return loaded;
  }

  const char* characters = source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program handle =
      cl().clCreateProgramWithSource(context.handle(), 1, &characters, nullptr, &status);
  check_status(status, text("loading kernel ", name));
  status = cl().clBuildProgram(handle, 1, &id, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) {
    const std::string log = build_log(handle, id);
    cl().clReleaseProgram(handle);
    throw DeviceError(text("building kernel ", name, " for ", device.id, " failed with ",
                           describe_status(status), ". The compiler said:\n", log));
  }
  std::string binary = cacheable ? binary_of(handle) : "";
  if (is_own && device.compute_capability == 90 && reveal_hopper_instructions(binary)) {
    cl().clReleaseProgram(handle);
    std::string log;
    handle = load_binary(context, binary, options, &log);
    if (!handle) {
      throw DeviceError(text("building kernel ", name, " for sm_90a on ", device.id,
                             " failed. The compiler said:\n", log));
    }
  }
  if (!binary.empty()) remember(device, disk_key, binary);
  return handle;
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
