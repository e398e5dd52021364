#pragma once

#include "array/access.hpp"
#include "device/group_check.hpp"

/// Launching the kernels that kernels/factor/stacks.cl describes.
namespace gpula {

/// The width of a panel, and the side of a triangle that a group holds in local memory.
inline constexpr std::int64_t kTile = 32;
/// The right-hand sides that a group solves for.
inline constexpr std::int64_t kSides = 8;

#include "factor/steps.shared.cl"

/// Marks an argument that the kernel writes.
struct Written {
  const Array& array;
};

class StackKernel {
 public:
  StackKernel(Kernel kernel, DType dtype) : kernel_(std::move(kernel)), dtype_(dtype) {}

  std::int64_t group_size() const { return kernel_.group_size(); }

  /// A stack becomes `STACK(name)`, any other array a pointer, and a `Scalar` a T.
  template <typename... Values>
  void run(const Work& work, const Values&... values) const {
    Arguments arguments;
    (add(arguments, values), ...);
    kernel_.launch(work, arguments);
  }
  /// The same with one work-item for each of `items`.
  template <typename... Values>
  void run_items(std::int64_t items, std::int64_t operations_each, const Values&... values) const {
    run({ceil_div(items, group_size()), operations_each * std::min(items, group_size())},
        values...);
  }

 private:
  static void add(Arguments& arguments, const Array& array, bool written = false);
  static void add(Arguments& arguments, Written out) { add(arguments, out.array, true); }
  static void add(Arguments& arguments, int value) { arguments.add(value); }
  static void add(Arguments& arguments, std::int64_t value) { arguments.add(value); }
  /// A struct of a *.shared.cl file.
  template <typename Shared,
            typename = std::enable_if_t<std::is_class_v<Shared> && std::is_trivial_v<Shared>>>
  static void add(Arguments& arguments, const Shared& value) {
    arguments.add(value);
  }
  void add(Arguments& arguments, const Scalar& value) const;

  Kernel kernel_;
  DType dtype_;
};

/// A program on stacks of the type of `like`. A CPU gets groups of one item.
class StackProgram {
 public:
  StackProgram(Program program, const Array& like, std::int64_t group = 256);
  /// For kernels that use local memory or barriers.
  StackProgram(Program program, const Array& like, const GroupCheck& check,
               std::int64_t group = 256);

  std::int64_t group_size() const { return module_.group_size(); }
  StackKernel kernel(std::string_view name) const { return {module_.kernel(name), dtype_}; }

 private:
  DType dtype_;
  Module module_;
};

/// Kernels count rows and columns in ints; `to_stack` has refused more.
inline int to_int(std::int64_t count) { return static_cast<int>(count); }

}  // namespace gpula
