#pragma once

#include <string>

#include "device/kernel.hpp"
#include "lazy/expression.hpp"
#include "lazy/kernel_text.hpp"

namespace gpula {

/// One axis of a kernel's index space, and each array's stride along it.
struct LoopAxis {
  std::int64_t extent;
  Strides strides;
};

/// Drops axes of extent 1, and joins neighbours that every array runs through as one. The first
/// axis is the fastest.
std::vector<LoopAxis> merged_axes(const std::vector<LoopAxis>& axes);

/// Turns a value, with all the pending work behind it, into the OpenCL function `element` that
/// kernels/lazy/fused.cl describes. Hold the graph's lock from construction until the launch.
class Fusion {
 public:
  /// Memory that the function reads.
  struct Leaf {
    /// Null for a counting storage, whose elements are their addresses.
    std::shared_ptr<const Buffer> buffer;
    DType dtype;
    std::int64_t offset;
    Strides strides;
  };

  explicit Fusion(const Array& value);
  Fusion(const Expression& expression, const Device& device);
  Fusion(const Scalar& value, const Device& device);

  const Device& device() const { return device_; }
  const std::vector<Leaf>& leaves() const { return leaves_; }

  /// Makes the value start `steps` further along an axis.
  void advance(int axis, std::int64_t steps) {
    for (Leaf& leaf : leaves_) leaf.offset += steps * leaf.strides[axis];
  }

  /// The leaves' strides along one axis of the value.
  LoopAxis loop_axis(int axis, std::int64_t extent) const;

  /// Defines `element`, RANK, RESULT, OPERAND_PARAMETERS and OPERANDS for an index over `axes`.
  /// With `flat`, the one axis has strides of 0 and 1, which are compiled in.
  void define_in(Program& program, const std::vector<LoopAxis>& axes, bool flat = false) const;
  void add_arguments(Arguments& arguments, const std::vector<LoopAxis>& axes) const;
  /// Roughly, for one element: see `Pace`.
  std::int64_t operations() const {
    return 1 + static_cast<std::int64_t>(leaves_.size()) + 4 * variables_ + helpers_cost_;
  }
  /// Says that the kernel is enqueued, so that no later one repeats its warnings.
  void launched() const;

 private:
  /// A variable of the generated function.
  struct Value {
    std::string name;
    DType dtype;
  };

  void reserve_room();
  Value visit(const Array& view);
  Value visit(const Scalar& scalar);
  /// `axes` maps the kernel's axes to the expression's.
  Value visit(const Expression& expression, const Axes& axes);
  Value converted(const Value& value, DType dtype);
  Value applied(const Expression& expression, const std::vector<Value>& operands);
  void flag_warning(const Expression& expression, const std::string& condition);
  Value declared(DType dtype, const std::string& initial);
  void add_parameter(const std::string& type, const std::string& name);

  const Device& device_;
  std::vector<Leaf> leaves_;
  std::vector<std::pair<Array, Value>> visited_;
  /// Scalars, look-up tables and warning flags.
  std::vector<std::variant<Scalar, std::shared_ptr<const Buffer>, std::shared_ptr<Buffer>>> extras_;
  std::vector<std::shared_ptr<Warning>> warnings_;
  std::string extra_parameters_;
  std::string extra_names_;
  std::vector<Helper> helpers_;
  std::int64_t helpers_cost_ = 0;
  std::string body_;
  int variables_ = 0;
  Value result_;
};

/// A Layout or Extents of kernels/lazy/fused.cl.
void add_layout(Arguments& arguments, std::int64_t offset, const std::vector<LoopAxis>& axes,
                std::size_t array);
void add_extents(Arguments& arguments, const std::vector<LoopAxis>& axes);

}  // namespace gpula
