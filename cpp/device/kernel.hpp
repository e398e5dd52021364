#pragma once

#include <array>
#include <functional>

#include "device/arguments.hpp"
#include "device/program_cache.hpp"

namespace gpula {

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// A power of two, at most 256, that suits ordinary kernels on the device.
std::int64_t usual_group_size(const Device& device);

/// Items to a work-group for kernels that loop on a CPU: 1 there, and the usual size elsewhere.
inline std::int64_t group_size_for(const Device& device) {
  return device.type == DeviceType::cpu ? 1 : usual_group_size(device);
}

/// The work-groups of one of gpula's kernels, which must not depend on each other.
struct Work {
  std::int64_t groups;
  /// Roughly, for one group: see `Pace`.
  double operations;
  /// False if the data can make groups far quicker than that, so that timing them would mislead.
  bool is_even = true;
  /// Whether Ctrl-C may leave the work half done.
  Interruptible interruptible = Interruptible::yes;
  /// Whether it finishes what an earlier launch began, so that it may be half done at its start.
  bool continues = false;

  template <typename Number>
  Work(std::int64_t groups, Number operations)
      : groups(groups), operations(static_cast<double>(operations)) {}
};

/// The work-groups of a user's kernel, and their size, in up to three dimensions.
struct Grid {
  std::array<std::int64_t, 3> groups{1, 1, 1};
  /// All zeros leaves the size to the driver; `groups` then counts work-items.
  std::array<std::int64_t, 3> group_size{1, 1, 1};
  int dimensions = 3;
};

/// A kernel that is ready to launch. Loops keep one, and so look nothing up.
class Kernel {
 public:
  Kernel(std::shared_ptr<BuiltProgram> program, BuiltProgram::Kernel& kernel)
      : program_(std::move(program)), kernel_(&kernel) {}

  std::int64_t group_size() const { return program_->group; }
  /// The largest work-group that the driver can run it with.
  std::int64_t max_group_size() const { return kernel_->max_group_size; }

  /// Long work is cut into launches of about `Pace::kLaunchSeconds`. Each gets the number of its
  /// first group before `arguments`: see kernels/device/prelude.cl.
  void launch(const Work& work, const Arguments& arguments) const;
  /// The same with one work-item for each of `items`, and a few to spare.
  void launch_items(std::int64_t items, std::int64_t operations_each,
                    const Arguments& arguments) const;
  /// One launch of a user's kernel.
  void launch_whole(const Grid& grid, const Arguments& arguments) const;

 private:
  Queue& queue() const;
  void enqueue(const Grid& grid, cl_uint first_group, const Arguments& arguments, double seconds,
               Interruptible interruptible) const;
  void check_limits(const Grid& grid, const Arguments& arguments) const;

  std::shared_ptr<BuiltProgram> program_;
  BuiltProgram::Kernel* kernel_;
};

/// A program, built for a device or taken from its cache. A failed build is a DeviceError that
/// holds the compiler's log.
class Module {
 public:
  /// Defines GROUP as `group`, halved down to `least_group` until the device can run every kernel.
  Module(const Device& device, const Program& program, std::int64_t group,
         std::int64_t least_group = 1);
  /// With the usual size of group.
  Module(const Device& device, const Program& program)
      : Module(device, program, usual_group_size(device)) {}

  std::int64_t group_size() const { return program_->group; }
  Kernel kernel(std::string_view name) const;

 private:
  std::shared_ptr<BuiltProgram> program_;
};

/// Wraps `enqueue`, in which a library puts work of unknown length on the main queue.
void run_library_work(Context& context, const Arguments& buffers,
                      const std::function<void()>& enqueue);

}  // namespace gpula
