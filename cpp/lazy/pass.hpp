#pragma once

#include <array>
#include <variant>

#include "device/kernel.hpp"
#include "lazy/expression.hpp"

namespace gpula {

/// Strides along a pass's axes: 0 where an array is broadcast, and past the last axis.
using PassStrides = std::array<std::int64_t, kMaxRank>;

/// One value of a pass, which depends on earlier steps alone.
struct Step : Application {
  enum class Kind : std::uint8_t {
    /// An element of leaf number `slot`.
    load,
    /// The address that such an element would have.
    position,
    /// Extra number `slot`.
    scalar,
    convert,
    /// A row of the operation table. Its warning's flags and number, if any, are at `slot`.
    apply,
    /// The first input, which sets that warning's flag where it is true.
    warn,
    /// An element of the table at `slot`, or the second input if the first is negative.
    look_up,
    /// The first input, reduced over its line. A variance's second input is its correction.
    fold,
  };

  Kind kind = Kind::load;
  std::int8_t slot = -1;
  /// How many times a line must be swept before the value is known.
  std::uint8_t sweeps = 0;
  /// Whether it differs among the elements of a line.
  bool varies = true;
  std::uint8_t arity = 0;
  std::array<std::uint8_t, 6> inputs{};
};

/// One axis of a kernel's index space, and each array's stride along it.
struct LoopAxis {
  std::int64_t extent;
  Strides strides;
};

/// Drops axes of extent 1, and joins neighbours that every array runs through as one. The first
/// axis is the fastest.
std::vector<LoopAxis> merged_axes(std::vector<LoopAxis> axes);

/// The intermediate form of fused work: what one kernel reads, computes and writes.
///
/// Its steps are evaluated at each index of a space of `extents`. If any is a fold, the space is
/// cut into lines, and a step that uses a fold's result is evaluated in a later sweep of the line.
/// `Trace` makes a pass from pending expressions, and pass_text.hpp turns it into OpenCL C.
struct Pass {
  /// Memory that is read.
  struct Leaf {
    /// Null for a counting storage, whose elements are their addresses.
    std::shared_ptr<const Buffer> buffer;
    DType dtype;
    std::int64_t offset;
    PassStrides strides;
  };
  /// Memory that a step's values are written to.
  struct Output {
    std::shared_ptr<Buffer> buffer;
    int step;
    std::int64_t offset;
    PassStrides strides;
  };
  /// A scalar, a table to look up, or the flags of warnings.
  using Extra = std::variant<Scalar, std::shared_ptr<const Buffer>, WarningFlags*>;

  const Device* device = nullptr;
  int rank = 0;
  std::array<std::int64_t, kMaxRank> extents{};
  std::vector<Step> steps;
  std::vector<Leaf> leaves;
  std::vector<Extra> extras;
  std::vector<Output> outputs;
  /// Null without folds. Its axes are numbered as its operand's are, and these as the pass's.
  std::shared_ptr<const Lines> lines;
  Axes reduced;
  Axes kept;
  /// The warnings that the kernel looks for.
  std::vector<std::shared_ptr<Warning>> warnings;

  DType dtype_of(int step) const { return steps[step].result_dtype; }
  /// Whether an array with these strides moves along the lines. Without folds, all do.
  bool varies(const PassStrides& strides) const;
  /// How many times the kernel goes over each line.
  int sweeps() const;
  /// Roughly, for one element: see `Pace`.
  std::int64_t operations() const;
  /// Whether the kernel would be short enough, with `more` further outputs.
  bool fits(int more = 0) const;

  /// The strides of the leaves, and then of the outputs, along an axis.
  LoopAxis loop_axis(int axis) const;
  /// The arguments that OPERAND_PARAMETERS declares, for an index over `axes`.
  void add_arguments(Arguments& arguments, const std::vector<LoopAxis>& axes) const;
  /// Bytes that two passes share only if they have the same text.
  std::string form() const;
  /// Says that the kernel is enqueued, so that no later one repeats its warnings.
  void launched() const;
};

/// An Extents of kernels/lazy/fused.cl.
void add_extents(Arguments& arguments, const std::vector<LoopAxis>& axes);

/// For keys.
template <typename... Values>
void append_bytes(std::string& bytes, const Values&... values) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer's own bytes are meant
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof(Values)), ...);
}

/// The kernel with this key, which is built by `build` unless it was used lately. Writing a
/// kernel's text would take longer than all the rest of a small operation.
Kernel remembered_kernel(const Device& device, std::string key,
                         const std::function<Kernel()>& build);

}  // namespace gpula
