#include "device/kernel.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "device/side_queue.hpp"
#include "gpula/error.hpp"

namespace gpula {

namespace {

// For work that cannot be sized. It lets a handful of such launches queue, and no more.
constexpr double kUnknownSeconds = 0.02;
// Some drivers count a launch's work-items in 32 bits.
constexpr std::int64_t kMostItems = std::int64_t{1} << 31;

void note_buffers(Context& context, const Arguments& arguments, QueuePosition position) {
  SideQueue* side = SideQueue::running(context);
  for (const Arguments::BufferUse& use : arguments.buffers()) {
    side ? side->hold(use.buffer) : use.buffer->note_use(position, use.writes);
  }
}

}  // namespace

std::int64_t usual_group_size(const Device& device) {
  std::int64_t size = 256;
  while (size > 1 && size > std::min(device.max_group_size, device.max_item_sizes.at(0))) size /= 2;
  return size;
}

void Kernel::launch(const Work& work, const Arguments& arguments) const {
  const std::int64_t wave = groups_in_a_wave(program_->context.device());
  const double each = std::max(work.operations, static_cast<double>(group_size()));
  for (std::int64_t first = 0; first < work.groups;) {
    std::unique_lock lock(kernel_->mutex);
    const Pace pace = kernel_->pace;
    lock.unlock();
    std::int64_t count = std::min(work.groups - first, kMostItems / group_size());
    const bool is_long = static_cast<double>(count) * each > pace.budget();
    if (is_long) {
      const auto waves = static_cast<std::int64_t>(pace.budget() / each) / wave;
      count = std::min(count, std::max<std::int64_t>(1, waves) * wave);
    }
    // A launch that is cut is timed alone. Beside 100 ms, the two waits cost nothing.
    const bool is_timed = is_long && work.is_even;
    const Interruptible interruptible =
        first == 0 && !work.continues ? Interruptible::yes : work.interruptible;
    if (is_timed) queue().finish(interruptible);
    const auto start = std::chrono::steady_clock::now();
    const double operations = static_cast<double>(count) * each;
    enqueue({{count, 1, 1}, {group_size(), 1, 1}, 1}, static_cast<cl_uint>(first), arguments,
            pace.seconds_for(operations), interruptible);
    first += count;
    if (!is_timed) continue;
    queue().finish(work.interruptible);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    lock.lock();
    kernel_->pace.learn(operations, seconds.count());
  }
}

void Kernel::launch_items(std::int64_t items, std::int64_t operations_each,
                          const Arguments& arguments) const {
  launch({ceil_div(items, group_size()), operations_each * std::min(items, group_size())},
         arguments);
}

void Kernel::launch_whole(const Grid& grid, const Arguments& arguments) const {
  if (std::count(grid.groups.begin(), grid.groups.end(), 0) > 0) return;
  enqueue(grid, 0, arguments, kUnknownSeconds, Interruptible::yes);
}

Queue& Kernel::queue() const {
  Context& context = program_->context;
  return SideQueue::running(context) ? context.second_queue() : context.main_queue();
}

void Kernel::enqueue(const Grid& grid, cl_uint first_group, const Arguments& arguments,
                     double seconds, Interruptible interruptible) const {
  check_limits(grid, arguments);
  const bool driver_chooses = grid.group_size[0] == 0;
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    local[axis] = grid.group_size[axis];
    global[axis] = grid.groups[axis] * (driver_chooses ? 1 : grid.group_size[axis]);
  }
  Context& context = program_->context;
  Queue& target = queue();
  target.admit(seconds, interruptible);
  {
    const std::lock_guard lock(kernel_->mutex);
    const bool is_users = program_->is_users;
    if (!is_users) cl().clSetKernelArg(kernel_->handle, 0, sizeof first_group, &first_group);
    arguments.bind(kernel_->handle, kernel_->name, is_users ? 0 : 1);
    const cl_int status = cl().clEnqueueNDRangeKernel(
        target.handle(), kernel_->handle, grid.dimensions, nullptr, global.data(),
        driver_chooses ? nullptr : local.data(), 0, nullptr, nullptr);
    if (status != CL_SUCCESS) {
      // After a reset every launch fails, and only a wait tells why.
      target.finish(Interruptible::no);
      check_status(status, text("launching kernel ", kernel_->name, " on ", context.device().id));
    }
  }
  note_buffers(context, arguments, target.record(seconds));
  context.count_launch();
}

void Kernel::check_limits(const Grid& grid, const Arguments& arguments) const {
  const Device& device = program_->context.device();
  const auto require = [&](std::int64_t needed, std::int64_t limit, const char* what) {
    if (needed <= limit) return;
    throw DeviceError(text("kernel ", kernel_->name, " needs ", needed, ' ', what, ", but ",
                           device.id, " allows ", limit,
                           device.profile.empty() ? "" : " under GPULA_PROFILE=", device.profile));
  };
  require(grid.group_size[0] * grid.group_size[1] * grid.group_size[2], max_group_size(),
          "work-items in a work-group");
  // Some drivers serve more of these than they report, so they are left to refuse for themselves.
  if (device.profile.empty()) return;
  require(kernel_->local_bytes, device.local_memory_bytes, "bytes of local memory");
  require(arguments.bytes(), device.max_argument_bytes, "bytes of arguments");
}

Module::Module(const Device& device, const Program& program, std::int64_t group,
               std::int64_t least_group)
    : program_(context_of(device).programs().get(program, group, least_group)) {}

Kernel Module::kernel(std::string_view name) const {
  for (BuiltProgram::Kernel& kernel : program_->kernels) {
    if (kernel.name == name || !program_->handle) return {program_, kernel};
  }
  throw DeviceError(text("the built program has no kernel ", name, ". Check its #if lines."));
}

void run_library_work(Context& context, const Arguments& buffers,
                      const std::function<void()>& enqueue) {
  Queue& main = context.main_queue();
  SideQueue* side = SideQueue::running(context);
  if (side) side->join();
  main.admit(kUnknownSeconds, Interruptible::yes);
  enqueue();
  const QueuePosition position = main.record(kUnknownSeconds);
  if (side) side->follow_main(position);
  note_buffers(context, buffers, position);
  context.count_launch();
}

}  // namespace gpula
