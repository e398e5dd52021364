#include "device/program_cache.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "device/compiler.hpp"
#include "device/rehearsal.hpp"
#include "discovery/stand_in.hpp"
#include "discovery/vendors.hpp"
#include "gpula/error.hpp"
#include "os/os.hpp"

namespace gpula {

namespace {

template <typename T>
T kernel_value(const Context& context, cl_kernel kernel, cl_kernel_work_group_info key) {
  T value{};
  cl().clGetKernelWorkGroupInfo(kernel, context.device_handle(), key, sizeof value, &value,
                                nullptr);
  return value;
}

std::string kernel_name(cl_kernel kernel) {
  std::size_t size = 0;
  cl().clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size);
  std::string name(size, '\0');
  cl().clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name.data(), nullptr);
  return name.substr(0, name.find('\0'));
}

std::int64_t group_limit(const Context& context, cl_kernel kernel) {
  const Device& device = context.device();
  // NVIDIA reports 256 for every kernel, and fits the registers to the size that one requires.
  if (device.vendor_id == kNvidiaVendor) return device.max_group_size;
  return std::min<std::int64_t>(
      device.max_group_size,
      kernel_value<std::ptrdiff_t>(context, kernel, CL_KERNEL_WORK_GROUP_SIZE));
}

std::shared_ptr<BuiltProgram> build_to_fit(Context& context, const Program& program,
                                           std::int64_t group, std::int64_t least_group,
                                           std::atomic<std::int64_t>& builds) {
  const Device& device = context.device();
  if (is_stand_in(device))
    return std::make_shared<BuiltProgram>(context, nullptr, group, program.is_users());
  const os::SignalGuard signals;
  for (;; group /= 2) {
    const Compiled compiled = compile(context, program, group);
    builds += compiled.is_new;
    auto built =
        std::make_shared<BuiltProgram>(context, compiled.handle, group, program.is_users());
    const bool is_last = group / 2 < least_group;
    const auto unfit = std::find_if(
        built->kernels.begin(), built->kernels.end(), [&](const BuiltProgram::Kernel& kernel) {
          return kernel.max_group_size < group ||
                 (!is_last && kernel.local_bytes > device.local_memory_bytes);
        });
    if (unfit == built->kernels.end()) return built;
    // Rusticl 22.3 reports 32 for kernels that it runs with 256. A launch that is too large fails.
    if (is_last && platforms()[device.platform].name == "rusticl") {
      for (BuiltProgram::Kernel& kernel : built->kernels) {
        kernel.max_group_size = device.max_group_size;
      }
      return built;
    }
    if (is_last) {
      throw DeviceError(text("kernel ", unfit->name, " needs work-groups of ", group, ", but ",
                             device.id, " can run it with at most ", unfit->max_group_size));
    }
  }
}

}  // namespace

BuiltProgram::BuiltProgram(Context& context, cl_program handle, std::int64_t group, bool is_users)
    : context(context), handle(handle), group(group), is_users(is_users) {
  if (is_stand_in(context.device())) {
    // One kernel stands for all.
    Kernel& kernel = kernels.emplace_back();
    kernel.handle = static_cast<cl_kernel>(context.device().handle);
    kernel.max_group_size = context.device().max_group_size;
    kernel.pace = Pace(context.device());
    return;
  }
  const auto compiling = lock_compiler(context.device());
  cl_uint count = 0;
  cl_int status = cl().clCreateKernelsInProgram(handle, 0, nullptr, &count);
  std::vector<cl_kernel> handles(count);
  if (count > 0) status = cl().clCreateKernelsInProgram(handle, count, handles.data(), nullptr);
  if (status != CL_SUCCESS) cl().clReleaseProgram(handle);
  check_status(status, "finding a program's kernels on " + context.device().id);
  for (cl_kernel each : handles) {
    Kernel& kernel = kernels.emplace_back();
    kernel.handle = each;
    kernel.name = kernel_name(each);
    kernel.max_group_size = group_limit(context, each);
    kernel.local_bytes = kernel_value<cl_long>(context, each, CL_KERNEL_LOCAL_MEM_SIZE);
    kernel.pace = Pace(context.device());
  }
}

// The driver keeps what enqueued launches still need.
BuiltProgram::~BuiltProgram() {
  if (os::other_threads_are_gone() || !handle) return;
  const auto compiling = lock_compiler(context.device());
  for (const Kernel& kernel : kernels) cl().clReleaseKernel(kernel.handle);
  cl().clReleaseProgram(handle);
}

std::shared_ptr<BuiltProgram> ProgramCache::get(const Program& program, std::int64_t group,
                                                std::int64_t least_group) {
  const std::shared_ptr<Entry> entry = entry_for(program.key(group));
  const std::lock_guard lock(entry->building);
  if (is_stand_in(context_.device())) note_rehearsed({program, group, least_group});
  if (!entry->built)
    entry->built = build_to_fit(context_, program, group, least_group, programs_built_);
  return entry->built;
}

std::shared_ptr<ProgramCache::Entry> ProgramCache::entry_for(const std::string& key) {
  // Released after the lock is, because that waits for the compiler.
  std::shared_ptr<Entry> evicted;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Entry>& entry = entries_[key];
  if (!entry) entry = std::make_shared<Entry>();
  entry->last_use = ++uses_;
  if (entries_.size() > kMostPrograms) {
    const auto oldest = std::min_element(entries_.begin(), entries_.end(), [](auto& a, auto& b) {
      return a.second->last_use < b.second->last_use;
    });
    evicted = std::move(oldest->second);
    entries_.erase(oldest);
  }
  return entry;
}

}  // namespace gpula
