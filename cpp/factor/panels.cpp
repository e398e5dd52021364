#include "factor/panels.hpp"

#include "gemm/by_int8.hpp"

namespace gpula {

std::int64_t panel_group(const Array& a, std::int64_t largest) {
  if (a.extent(0) <= a.device().multiprocessors) return largest;
  std::int64_t group = 2 * kTile;
  while (group < std::min(a.extent(1), largest)) group *= 2;
  return group;
}

Gathering::Gathering(const Array& a) : is_deep_(serves_updates(a)) {}

std::int64_t Gathering::block_width(std::int64_t columns) const {
  if (is_deep_) return 1024;
  return columns > 6000 ? 512 : 256;
}

Gathering::Update Gathering::after_panel(std::int64_t start, std::int64_t first, std::int64_t next,
                                         std::int64_t end) const {
  if (!is_deep_ || next == end) return {first, end};
  // The panel completes the first half of a run, whose length its number's lowest bit tells.
  const std::int64_t panels = (next - start) / (next - first);
  const std::int64_t half = (panels & -panels) * (next - first);
  return {next - half, std::min(end, next + half)};
}

}  // namespace gpula
