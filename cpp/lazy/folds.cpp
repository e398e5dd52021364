#include "lazy/folds.hpp"

#include <algorithm>
#include <array>

#include "device/kernel.hpp"

namespace gpula {

namespace {

constexpr std::int64_t kCachedElements = 1 << 20;
constexpr std::int64_t kWideGroup = 512;

// Two or three waves, so that a last one that is part empty costs little. Lines across memory get
// fewer, because each of their groups leaves many states to merge.
std::int64_t parts_to_fill(const Device& device, const Lines& lines, std::int64_t groups_per_part) {
  const std::int64_t groups = device.type == DeviceType::cpu ? 16 : lines.along_memory ? 32 : 24;
  return ceil_div(groups * device.multiprocessors, groups_per_part);
}

// For lines that run across memory.
std::int64_t lines_in_group(const Lines& lines, std::int64_t group) {
  if (lines.length < 64) return group;
  std::int64_t width = std::min<std::int64_t>(group, 32);
  // Data that is in the cache is better read in short rows than by a second launch.
  const bool is_small = lines.count * lines.length <= kCachedElements && lines.length <= 16 * group;
  while (is_small && width > 4 && lines.length > 32 * (group / width)) width /= 2;
  return width;
}

}  // namespace

const char* macro_name(Fold fold) {
  constexpr std::array kNames{"SUM",    "MEAN", "PROD", "MIN",      "MAX",  "ARGMIN",
                              "ARGMAX", "ANY",  "ALL",  "VARIANCE", "NORM", "DOT"};
  return kNames[static_cast<int>(fold)];
}

std::int32_t bits_to_cover(std::int64_t count, std::int64_t at_most) {
  std::int32_t bits = 0;
  while (std::int64_t{1} << bits < std::min(count, at_most)) ++bits;
  return bits;
}

Lines::Lines(const Array& operand, Axes reduced_axes, Fold fold, std::int64_t group)
    : reduced(std::move(reduced_axes)), group(group) {
  const auto is_unit = [&](int axis) { return operand.extent(axis) == 1; };
  const auto is_faster = [&](int a, int b) {
    return std::abs(operand.stride(a)) < std::abs(operand.stride(b));
  };
  for (int axis = operand.rank() - 1; axis >= 0; --axis) {
    if (!is_unit(axis) && std::count(reduced.begin(), reduced.end(), axis) == 0) {
      kept.push_back(axis);
    }
  }
  reduced.erase(std::remove_if(reduced.begin(), reduced.end(), is_unit), reduced.end());
  if (kept.size() > 1) std::stable_sort(kept.begin(), kept.end(), is_faster);
  if (reduced.size() > 1 && fold != Fold::argmin && fold != Fold::argmax) {
    std::stable_sort(reduced.begin(), reduced.end(), is_faster);
  }
  for (const int axis : reduced) length *= reduced_extents.emplace_back(operand.extent(axis));
  for (const int axis : kept) count *= kept_extents.emplace_back(operand.extent(axis));
  along_memory = kept.empty() || (!reduced.empty() && !is_faster(kept[0], reduced[0]));
  // One small group would be slow at such a line, and several would need a second launch.
  const Device& device = operand.device();
  if (group > 1 && has_warps(device) && along_memory && count <= device.multiprocessors &&
      length > 16 * group && length <= 32 * kWideGroup) {
    this->group = kWideGroup;
  }
  has_few_lanes = fold == Fold::dot && along_memory && count >= 2048;
}

Division::Division(const Device& device, const Lines& lines, std::int64_t group, bool one_part) {
  const std::int64_t length = lines.length;
  const std::int64_t elements = lines.count * length;
  if (lines.along_memory) {
    // Two batches to a lane pay for the meeting of many lanes. Few lanes read parts of cache lines.
    const std::int64_t fewest =
        std::min(ceil_div(length, batch), std::int64_t{lines.has_few_lanes ? 16 : 2});
    const std::int64_t each = (lines.has_few_lanes ? 8 : 2) * batch;
    lane_bits = bits_to_cover(std::max(ceil_div(length, each), fewest), group);
  } else {
    if (group > 1) batch = 16;
    const std::int64_t width = lines_in_group(lines, group);
    lane_bits = bits_to_cover(group, group) - bits_to_cover(lines.count, width);
  }
  const std::int64_t each_lane = ceil_div(length, std::int64_t{1} << lane_bits);
  if (group > 1 && each_lane <= 2 * batch && elements > kCachedElements / 4) {
    // Spare slots cost as much as filled ones. Small work is not worth a build for each length.
    batch = ceil_div(each_lane, ceil_div(each_lane, batch));
  } else if (group > 1 && each_lane <= 8) {
    batch = each_lane <= 4 ? 4 : 8;
  }
  const std::int64_t step = batch << lane_bits;
  groups_per_part = ceil_div(lines.count, group >> lane_bits);
  // On a CPU, short parts keep the lines that neighbouring results share in the cache.
  constexpr std::int64_t kMostShortParts = 1 << 19;
  const std::int64_t wanted = group == 1 && !lines.along_memory
                                  ? std::min(ceil_div(length, 256), kMostShortParts / lines.count)
                                  : parts_to_fill(device, lines, groups_per_part);
  // Up to here, the launch that merges the parts would cost more than they save.
  const std::int64_t worth_cutting = group == 1 ? 2048 : std::int64_t{64} << lane_bits;
  const std::int64_t shortest = group == 1 ? 256 : 2 * step;
  // Launches can be cut only between groups, so none may have much to do.
  constexpr std::int64_t kMostInGroup = 1 << 20;
  const std::int64_t longest = kMostInGroup / std::min(lines.count, group >> lane_bits);
  const bool is_strided_on_cpu = group == 1 && !lines.along_memory && lines.count > 64;
  if (one_part || (length <= worth_cutting && !is_strided_on_cpu)) {
    part_length = length;
    return;
  }
  const std::int64_t even = ceil_div(length, std::max<std::int64_t>(wanted, 1));
  part_length = ceil_div(std::clamp(even, shortest, longest), step) * step;
  parts = std::max<std::int64_t>(1, ceil_div(length, part_length));
}

}  // namespace gpula
