#pragma once

#include <algorithm>

#include "device/kernel.hpp"

/// The host's side of kernels/ops/tallies.cl.
namespace gpula {

#include "ops/tallies.shared.cl"

/// Counters that a group of `slot_bytes` each can keep in local memory, with room for other groups.
inline std::int64_t tally_slots(const Device& device, std::int64_t slot_bytes) {
  return (device.local_memory_bytes > 32 * 1024 ? 32 : 16) * std::int64_t{1024} / slot_bytes;
}

/// Shares out `columns` of `count` values, for a module with so many `slots`.
inline TallyJob tally_job(const Device& device, const Module& module, std::int64_t slots,
                          std::int64_t count, std::int64_t columns, std::int64_t bins) {
  TallyJob job{};
  job.count = count;
  job.bins = bins;
  job.local_bins = static_cast<int>(std::min(bins, slots));
  // Few enough groups that merging their counters costs little, and none that runs long.
  const std::int64_t step = 8 * module.group_size();
  const std::int64_t even = ceil_div(count * columns, std::int64_t{12} * device.multiprocessors);
  job.span = step * ceil_div(std::clamp<std::int64_t>(even, 2048, 1 << 20), step);
  job.groups = static_cast<int>(ceil_div(count, job.span));
  while ((1 << job.copy_bits) < std::min<std::int64_t>(32, module.group_size()) &&
         bins * (2 << job.copy_bits) <= std::min(slots, job.span / 4)) {
    ++job.copy_bits;
  }
  return job;
}

}  // namespace gpula
