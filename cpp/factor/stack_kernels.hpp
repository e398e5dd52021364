#pragma once

#include "array/access.hpp"

/// Launching the kernels that kernels/factor/stacks.cl describes.
namespace gpula {

/// The columns that one group reflects in one launch.
inline constexpr std::int64_t kLeaf = 4;
/// The side of a triangle that one group solves, and the right-hand sides that it takes.
inline constexpr std::int64_t kTile = 32;
/// Items to a group that runs along whole columns of `stack`.
std::int64_t column_group(const Array& stack);

/// Marks an argument that the kernel writes.
struct Written {
  const Array& array;
};

class StackProgram {
 public:
  StackProgram(std::string_view file, const Array& like, std::int64_t group = 256);

  StackProgram& define(std::string_view name, std::int64_t value);
  std::int64_t group() const { return group_; }

  /// A stack becomes `STACK(name)`, any other array a pointer, and a `Scalar` a T.
  template <typename... Values>
  void run(std::string_view kernel, std::int64_t groups, const Values&... values) const {
    Arguments arguments;
    (add(arguments, values), ...);
    launch(context_, program_, kernel, Grid::of(groups, group_), arguments);
  }

 private:
  static void add(Arguments& arguments, const Array& array, bool written = false);
  static void add(Arguments& arguments, Written out) { add(arguments, out.array, true); }
  static void add(Arguments& arguments, int value) { arguments.add(value); }
  static void add(Arguments& arguments, std::int64_t value) { arguments.add(value); }
  void add(Arguments& arguments, const Scalar& value) const;

  Context& context_;
  Program program_;
  DType dtype_;
  std::int64_t group_;
};

/// Kernels count rows and columns in ints; `to_stack` has refused more.
inline int to_int(std::int64_t count) { return static_cast<int>(count); }

}  // namespace gpula
