#include "factor/panels.hpp"

#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "device/progress.hpp"

namespace gpula {

void factor_by_panels(const char* task, const Array& a, std::int64_t width, std::int64_t panel,
                      const std::function<void(std::int64_t, std::int64_t)>& factor,
                      const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& update) {
  const auto total = static_cast<double>(width);
  Progress progress(task);
  for (std::int64_t first = 0; first < width; first += panel) {
    const std::int64_t done = std::min(first + panel, width);
    factor(first, done - first);
    if (done == width) break;
    // As in a binary counter: a finished run of columns updates a run as long, or all the rest.
    const std::int64_t run = std::min(done & -done, kBlock);
    update(done - run, run, run == kBlock ? width : std::min(done + run, width));
    progress.reach(1 - std::pow(1 - static_cast<double>(done) / total, 3));
  }
}

std::int64_t panel_width(const Array& stack) {
  const std::int64_t units = stack.device().multiprocessors / stack.extent(0);
  return units >= 96 ? 128 : units >= 32 ? 64 : units >= 1 ? 32 : 16;
}

}  // namespace gpula
