#pragma once

#include "lazy/pass.hpp"

namespace gpula {

/// A value, with the element-wise work behind it, as the OpenCL function `element` for a kernel of
/// the caller's own. Hold the graph's lock from construction until the launch.
class Fusion {
 public:
  /// Computes whatever cannot be part of the function.
  explicit Fusion(const Array& value);

  const Pass& pass() const { return pass_; }
  const std::vector<Pass::Leaf>& leaves() const { return pass_.leaves; }

  /// Makes the value start `steps` further along an axis.
  void advance(int axis, std::int64_t steps) {
    for (Pass::Leaf& leaf : pass_.leaves) leaf.offset += steps * leaf.strides[axis];
  }

  /// The leaves' strides along one axis of the value.
  LoopAxis loop_axis(int axis, std::int64_t extent) const {
    return {extent, pass_.loop_axis(axis).strides};
  }

  /// See `define_element`.
  void define_in(Program& program, const std::vector<LoopAxis>& axes, bool flat = false) const;
  void add_arguments(Arguments& arguments, const std::vector<LoopAxis>& axes) const {
    pass_.add_arguments(arguments, axes);
  }
  std::int64_t operations() const { return pass_.operations(); }
  void launched() const { pass_.launched(); }

  /// Stores the value's first `shape` elements.
  void store(const Shape& shape, std::shared_ptr<Buffer> out, const Strides& strides) const;

 private:
  Pass pass_;
  int value_ = 0;
};

}  // namespace gpula
