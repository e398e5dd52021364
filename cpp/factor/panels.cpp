#include "factor/panels.hpp"

namespace gpula {

std::int64_t panel_group(const Array& a, std::int64_t largest) {
  if (a.extent(0) <= a.device().multiprocessors) return largest;
  std::int64_t group = 2 * kTile;
  while (group < std::min(a.extent(1), largest)) group *= 2;
  return group;
}

std::int64_t block_width(std::int64_t columns) { return columns > 6000 ? 512 : 256; }

}  // namespace gpula
