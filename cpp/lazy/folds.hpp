#pragma once

#include "gpula/array.hpp"

namespace gpula {

/// The public `Reduction`s, in their order, the variance, the 2-norm, and the sum of a product's
/// terms.
enum class Fold : std::uint8_t {
  sum,
  mean,
  prod,
  min,
  max,
  argmin,
  argmax,
  any,
  all,
  variance,
  norm,
  dot
};

/// Such as "SUM".
const char* macro_name(Fold fold);

/// How a reduction sees its operand: as `count` lines of `length` elements. It follows from the
/// operand's shape and layout alone, so a result has the same bits whatever shares its pass.
struct Lines {
  /// The operand's axes of extents other than 1, the fastest first.
  Axes reduced;
  Axes kept;
  Shape reduced_extents;
  Shape kept_extents;
  std::int64_t count = 1;
  std::int64_t length = 1;
  bool along_memory = true;
  /// Whether lanes take more of a line than they could keep in registers, and so meet less often.
  bool has_few_lanes = false;
  /// The size of work-group that the device can be trusted with.
  std::int64_t group = 1;

  /// `reduced` is in the order in which positions are counted, if `fold` gives positions.
  Lines(const Array& operand, Axes reduced, Fold fold, std::int64_t group);

  bool can_share_a_pass_with(const Lines& other) const {
    return reduced_extents == other.reduced_extents && kept_extents == other.kept_extents &&
           along_memory == other.along_memory && group == other.group &&
           has_few_lanes == other.has_few_lanes;
  }
};

/// How the lines' elements are shared among work-items: see kernels/lazy/fold.cl.
struct Division {
  /// The loads that an item has in flight.
  std::int64_t batch = 8;
  std::int32_t lane_bits = 0;
  std::int64_t groups_per_part = 0;
  std::int64_t parts = 1;
  std::int64_t part_length = 0;

  /// With `one_part`, lines are not cut.
  Division(const Device& device, const Lines& lines, std::int64_t group, bool one_part = false);
};

/// Whether 32 neighbouring items can exchange values by NVIDIA's instructions.
inline bool has_warps(const Device& device) {
  return device.compute_capability >= 70 && device.profile.empty();
}

/// Whether one work-group sees a whole line, and so can use its total in the same pass.
inline bool has_whole_lines(const Device& device, const Lines& lines) {
  return Division(device, lines, lines.group).parts == 1;
}

/// The least power of two that is `count` or more, but at most `at_most`, as an exponent.
std::int32_t bits_to_cover(std::int64_t count, std::int64_t at_most);

}  // namespace gpula
