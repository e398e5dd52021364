#include "device/launch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "device/embedded_kernels.hpp"
#include "device/program_cache.hpp"
#include "gpula/error.hpp"

namespace gpula {
namespace {

std::string_view embedded_source(std::string_view file) {
  for (const EmbeddedKernel& kernel : embedded_kernels()) {
    if (kernel.file == file) return kernel.source;
  }
  throw Error(text("kernels/", file, " is not part of this build"));
}

std::string with_includes_expanded(std::string_view source) {
  constexpr std::string_view kDirective = "#include \"";
  std::string expanded;
  for (auto at = source.find(kDirective); at != std::string_view::npos;
       at = source.find(kDirective)) {
    const std::size_t name = at + kDirective.size();
    const std::size_t end = source.find('"', name);
    expanded += source.substr(0, at);
    expanded += with_includes_expanded(embedded_source(source.substr(name, end - name)));
    source.remove_prefix(end + 1);
  }
  return expanded.append(source);
}

// The real device would run this launch, where the one that it imitates would not.
void enforce_profile(const Context& context, cl_kernel kernel, std::string_view name,
                     const Grid& grid, std::int64_t argument_bytes) {
  const Device& device = context.device();
  cl_ulong local_bytes = 0;
  cl().clGetKernelWorkGroupInfo(kernel, context.device_handle(), CL_KERNEL_LOCAL_MEM_SIZE,
                                sizeof local_bytes, &local_bytes, nullptr);
  const auto require = [&](std::int64_t needed, std::int64_t limit, const char* what) {
    if (needed <= limit) return;
    throw DeviceError(text("kernel ", name, " needs ", needed, ' ', what, ", but ", device.id,
                           " allows ", limit, " under GPULA_PROFILE=", device.profile));
  };
  require(grid.group_size[0] * grid.group_size[1] * grid.group_size[2], device.max_group_size,
          "work-items in a work-group");
  require(static_cast<std::int64_t>(local_bytes), device.local_memory_bytes,
          "bytes of local memory");
  require(argument_bytes, device.max_argument_bytes, "bytes of arguments");
}

}  // namespace

Program::Program(std::string_view file) : file_(file) { preamble_.reserve(1000); }

Program Program::verbatim(std::string source, std::string options) {
  Program program("");
  program.preamble_ = std::move(source);
  program.options_ = std::move(options);
  return program;
}

Program& Program::define(std::string_view name, std::string_view value) {
  preamble_.append("#define ").append(name).append(" ").append(value).append("\n");
  return *this;
}

Program& Program::define(std::string_view name, std::int64_t value) {
  return define(name, std::to_string(value));
}

Program& Program::prepend(std::string_view code) {
  preamble_.append(code).append("\n");
  return *this;
}

std::string Program::source() const {
  if (file_.empty()) return preamble_;
  return with_includes_expanded(
      text(embedded_source("device/prelude.cl"), preamble_, embedded_source(file_)));
}

std::int64_t usual_group_size(const Device& device) {
  std::int64_t size = 256;
  while (size > 1 && size > std::min(device.max_group_size, device.max_item_sizes.at(0))) size /= 2;
  return size;
}

// Growing step by step would be a good part of a tiny operation's time.
Arguments::Arguments() {
  bytes_.reserve(256);
  sizes_.reserve(24);
  buffers_.reserve(6);
}

Arguments& Arguments::add_bytes(const void* value, std::size_t size) {
  bytes_.append(static_cast<const char*>(value), size);
  sizes_.push_back(size);
  return *this;
}

Arguments& Arguments::add(std::shared_ptr<Buffer> buffer) {
  add(buffer->handle());
  buffers_.push_back(std::move(buffer));
  return *this;
}

void Arguments::bind(cl_kernel kernel, std::string_view kernel_name) const {
  std::size_t position = 0;
  for (cl_uint index = 0; index < sizes_.size(); position += sizes_[index++]) {
    // Drivers read the value as its own type, so it must be aligned.
    alignas(cl_double16) std::array<char, sizeof(cl_double16)> aligned;
    const std::size_t size = sizes_[index];
    const char* value = &bytes_[position];
    if (size <= aligned.size()) {
      std::copy_n(value, size, aligned.data());
      value = aligned.data();
    }
    const cl_int status = cl().clSetKernelArg(kernel, index, size, value);
    if (status != CL_SUCCESS) {
      check_status(status, text("setting argument ", index + 1, " of kernel ", kernel_name));
    }
  }
}

void launch(Context& context, const Program& program, std::string_view kernel, const Grid& grid,
            const Arguments& arguments) {
  const bool driver_chooses = grid.group_size[0] == 0;
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (grid.groups[axis] == 0) return;
    local[axis] = grid.group_size[axis];
    global[axis] = grid.groups[axis] * (driver_chooses ? 1 : grid.group_size[axis]);
  }

  ProgramCache::Kernel& built = context.programs().kernel(program, kernel);
  if (!context.device().profile.empty()) {
    enforce_profile(context, built.handle, kernel, grid, arguments.bytes());
  }
  {
    const std::lock_guard lock(built.mutex);
    arguments.bind(built.handle, kernel);
    const cl_int status = cl().clEnqueueNDRangeKernel(
        context.queue(), built.handle, grid.dimensions, nullptr, global.data(),
        driver_chooses ? nullptr : local.data(), 0, nullptr, nullptr);
    if (status != CL_SUCCESS) {
      check_status(status, text("launching kernel ", kernel, " on ", context.device().id));
    }
  }
  context.note_launch();
}

std::int64_t largest_group(Context& context, const Program& program, std::string_view kernel) {
  std::size_t size = 0;
  check_status(cl().clGetKernelWorkGroupInfo(context.programs().kernel(program, kernel).handle,
                                             context.device_handle(), CL_KERNEL_WORK_GROUP_SIZE,
                                             sizeof size, &size, nullptr),
               text("examining kernel ", kernel));
  return static_cast<std::int64_t>(size);
}

}  // namespace gpula
