#pragma once

#include <algorithm>

#include "gpula/devices.hpp"

namespace gpula {

/// The largest power of two, from `least` to `most` and within a group, for which the teams of
/// `tasks` need at most `items_each` on each multiprocessor. See kernels/spectral/teams.cl.
inline int team_size(const Device& device, std::int64_t group, std::int64_t tasks, int least,
                     std::int64_t most, int items_each) {
  std::int64_t size = least;
  while (2 * size <= most && 2 * size * tasks <= std::int64_t{device.multiprocessors} * items_each)
    size *= 2;
  return static_cast<int>(std::min(size, group));
}

}  // namespace gpula
