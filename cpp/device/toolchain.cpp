#include "device/toolchain.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <mutex>

#include "base/text.hpp"
#include "device/compiler.hpp"
#include "discovery/device_queries.hpp"
#include "discovery/disk_cache.hpp"
#include "discovery/drivers.hpp"
#include "discovery/stand_in.hpp"
#include "gpula/error.hpp"

namespace gpula {

namespace {

constexpr double kMostBuildSeconds = 120;

std::optional<int> requested_jobs() {
  const auto setting = os::environment("GPULA_BUILD_JOBS");
  if (!setting) return std::nullopt;
  char* end = nullptr;
  const double jobs = std::strtod(setting->c_str(), &end);
  if (*end == '\0' && jobs >= 0 && jobs <= 256) return static_cast<int>(jobs);
  throw ValueError(
      text("GPULA_BUILD_JOBS is \"", *setting, "\"; set it to a count from 0 to 256, or unset it"));
}

std::string driver_file_of(const Device& device) {
  for (const Driver& driver : discovery().drivers) {
    for (cl_platform_id platform : driver.platforms) {
      if (platform == platforms()[device.platform].handle) return os::real_path(driver.file);
    }
  }
  return "";
}

std::string compile_to_ptx(const Toolchain& toolchain, os::Worker& worker,
                           const std::string& source, const std::string& options,
                           const std::atomic<bool>& cancelled) {
  // What the driver adds to a program's own options.
  const std::string all = text(options, " -cl-nv-arch ", toolchain.architecture,
                               " -cl-nv-cstd=CL1.2 -nv-m64 -nv-use-200772613");
  return worker.ask({"compile", all, source}, kMostBuildSeconds, cancelled).value_or("");
}

std::string assemble(os::Worker& worker, const std::string& ptx, const std::string& architecture,
                     const std::atomic<bool>& cancelled) {
  return worker.ask({"assemble", "--gpu-name=" + architecture, ptx}, kMostBuildSeconds, cancelled)
      .value_or("");
}

bool runs_toolchain_check(Context& context, const std::string& code) {
  cl_program program = load_binary(context, code, "");
  if (!program) return false;
  cl_kernel kernel = cl().clCreateKernel(program, "toolchain_check", nullptr);
  std::array<cl_int, 4> found{};
  cl_mem out = cl().clCreateBuffer(context.handle(), CL_MEM_COPY_HOST_PTR, sizeof found,
                                   found.data(), nullptr);
  if (kernel && out) {
    const float divisor = 2;
    const std::size_t items = 4;
    const std::size_t group = 2;
    cl_command_queue queue = context.main_queue().handle();
    cl().clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&out));
    cl().clSetKernelArg(kernel, 1, sizeof divisor, &divisor);
    cl().clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr);
    cl().clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof found, found.data(), 0, nullptr,
                             nullptr);
  }
  if (out) cl().clReleaseMemObject(out);
  if (kernel) cl().clReleaseKernel(kernel);
  cl().clReleaseProgram(program);
  return found == std::array<cl_int, 4>{316, 216, 716, 516};
}

// NVIDIA does not document its front end, so it must write the very PTX that the driver does, and
// the machine code must run.
bool matches_driver(const Toolchain& toolchain, const Device& device) {
  const std::string key = "direct builds with " + toolchain.architecture;
  if (const auto known = recall(device, key)) return known == "yes";
  const BuildInput input(device, Program("device/toolchain_check.cl"), 2);
  auto ours = std::async(std::launch::async, [&, variables = os::all_variables()] {
    const std::atomic<bool> cancelled{false};
    os::Worker worker(toolchain.command, variables);
    std::string ptx = compile_to_ptx(toolchain, worker, input.source, input.options, cancelled);
    return std::pair(ptx, assemble(worker, ptx, toolchain.architecture, cancelled));
  });
  Context& context = context_of(device);
  const std::string expected = binary_from_driver(context, input);
  const auto [ptx, code] = ours.get();
  const auto instructions = [](const std::string& whole) {
    return trimmed(whole.substr(0, whole.find('\0')));
  };
  const bool matches = !code.empty() && instructions(ptx) == instructions(expected) &&
                       runs_toolchain_check(context, code);
  remember(device, key, matches ? "yes" : "no");
  return matches;
}

// The libraries that bear the driver's own version, since a stale copy may come first by name.
std::optional<Toolchain> nvidia_toolchain(const Device& device, const std::string& driver,
                                          int jobs) {
  const std::string folder = driver.substr(0, driver.rfind('/'));
  const std::string front_end =
      os::real_path(folder + "/libnvidia-nvvm.so." + device.driver_version);
  const std::string assembler =
      os::real_path(folder + "/libnvidia-ptxjitcompiler.so." + device.driver_version);
  if (front_end.empty() || assembler.empty()) return std::nullopt;
  // A profile may have lowered the device's own figure.
  const std::string architecture =
      text("sm_", device_value<cl_uint>(device.handle, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
           device_value<cl_uint>(device.handle, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  const Toolchain toolchain{
      {os::probe_program(), os::cxx_runtime(), "--nvidia", front_end, assembler},
      jobs,
      architecture,
      device.compute_capability};
  return matches_driver(toolchain, device) ? std::optional(toolchain) : std::nullopt;
}

std::optional<Toolchain> find_toolchain(const Device& device) {
  const std::optional<int> requested = requested_jobs();
  const int cores = os::usable_processors();
  const std::string driver = driver_file_of(device);
  // A worker would go round the loader's layers.
  if (requested == 0 || driver.empty() || os::environment("OPENCL_LAYERS")) return std::nullopt;
  if (auto direct = nvidia_toolchain(device, driver, requested.value_or(std::min(cores, 16))))
    return direct;
  // Each of these opens the device, which takes time and some of its memory.
  if (!requested && cores < 4) return std::nullopt;
  return Toolchain{{os::probe_program(), os::cxx_runtime(), "--opencl", driver, device.name},
                   requested.value_or(4),
                   "",
                   device.compute_capability};
}

}  // namespace

std::string Toolchain::build(os::Worker& worker, const BuildInput& input,
                             const std::atomic<bool>& cancelled) const {
  std::string binary =
      is_direct()
          ? compile_to_ptx(*this, worker, input.source, input.options, cancelled)
          : worker.ask({"compile", input.options, input.source}, kMostBuildSeconds, cancelled)
                .value_or("");
  const bool is_hopper = capability == 90 && reveal_hopper_instructions(binary);
  if (!is_direct() || binary.empty()) return binary;
  std::string code = assemble(worker, binary, is_hopper ? "sm_90a" : architecture, cancelled);
  // More than 48 KiB of local memory needs that target, or else the driver's own assembly.
  if (code.empty() && architecture == "sm_90" && !is_hopper)
    code = assemble(worker, binary, "sm_90a", cancelled);
  return code.empty() ? binary + '\0' : code;
}

const Toolchain* toolchain_of(const Device& device) {
  if (device.type != DeviceType::gpu || is_stand_in(device)) return nullptr;
  // Opening a device may ask for its toolchain.
  context_of(device);
  static std::mutex mutex;
  static auto& known = *new std::map<const Device*, std::optional<Toolchain>>;
  const std::lock_guard lock(mutex);
  if (known.count(&device) == 0) known.emplace(&device, find_toolchain(device));
  const std::optional<Toolchain>& toolchain = known.at(&device);
  return toolchain ? &*toolchain : nullptr;
}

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

}  // namespace gpula
