#include <algorithm>
#include <chrono>
#include <functional>

#include "array/access.hpp"
#include "base/hooks.hpp"
#include "base/text.hpp"
#include "gemm/gemm.hpp"
#include "gpula/linalg.hpp"
#include "gpula/random.hpp"
#include "gpula/views.hpp"

namespace gpula {
namespace {

using TuningClock = std::chrono::steady_clock;

double seconds_since(TuningClock::time_point start) {
  return std::chrono::duration<double>(TuningClock::now() - start).count();
}

Gemm square_product(const Device& device, DType dtype, std::int64_t n) {
  Generator generator(1);
  const auto matrix = [&] { return swap_axes(generator.normal({1, n, n}, dtype, device), 1, 2); };
  return {matrix(), matrix(), matrix()};
}

double best_seconds(const Gemm& product, const Tiling& tiling) {
  double best = 1e9;
  for (int run = 0; run < 3; ++run) {
    synchronize({product.c});
    const auto start = TuningClock::now();
    launch_gemm(product, {tiling});
    synchronize({product.c});
    best = std::min(best, seconds_since(start));
  }
  return best;
}

// Large enough to fill the device, and no larger.
Gemm tuning_product(const Device& device, DType dtype, const Tiling& tiling) {
  for (std::int64_t n = 128;; n *= 2) {
    Gemm product = square_product(device, dtype, n);
    const bool room = 16 * product.c.bytes() < context_of(device).pool().limit();
    if (n == 4096 || !room || best_seconds(product, tiling) > 0.01) return product;
  }
}

std::optional<TuningResult> tune_type(const Device& device, DType dtype, double seconds,
                                      const std::function<void(double)>& progress) {
  const auto start = TuningClock::now();
  const std::string tier = native_tier(device, dtype);
  if (tier == "viennacl") return std::nullopt;
  const std::vector<KernelFamily> families = kernel_families(device, dtype, forced_tier(device));
  // wgmma's kernel has just one shape.
  const KernelFamily family =
      tier == "tensor" ? families[families[0] == KernelFamily::wgmma ? 1 : 0] : families.back();
  Tiling best = tilings(device, family, dtype).front();
  const Gemm product = tuning_product(device, dtype, best);
  const double gigaflop = 2e-9 * static_cast<double>(product.c.size() * product.k());
  const double before = gigaflop / best_seconds(product, best);
  TuningResult result{dtype, "", 0, before, before};

  const std::vector<Tiling> candidates = candidate_tilings(device, family, dtype);
  for (const Tiling& candidate : candidates) {
    if (result.candidates_tried > 0 && seconds_since(start) > seconds) break;
    check_interrupt();
    progress(
        std::min(0.99, std::max(seconds_since(start) / seconds,
                                result.candidates_tried / static_cast<double>(candidates.size()))));
    ++result.candidates_tried;
    if (self_check(product, candidate)) continue;
    const double speed = gigaflop / best_seconds(product, candidate);
    // A smaller gain may be noise.
    if (speed < 1.02 * result.gflops_after) continue;
    best = candidate;
    result.gflops_after = speed;
  }
  store_tiling(device, dtype, best);
  result.kernel = best.name();
  return result;
}

}  // namespace

std::vector<TuningResult> tune(const Device& device, double seconds) {
  if (!(seconds > 0)) throw ValueError(text("tuning needs a positive time, not ", seconds));
  std::vector<DType> dtypes{DType::float32};
  if (device.has_double) dtypes.push_back(DType::float64);
  const auto count = static_cast<double>(dtypes.size());
  const std::string task = "Tuning " + device.id;
  std::vector<TuningResult> results;
  double done = 0;
  for (const DType dtype : dtypes) {
    const auto progress = [&](double fraction) {
      report_progress(task, (done + fraction) / count);
    };
    if (auto result = tune_type(device, dtype, seconds / count, progress))
      results.push_back(*result);
    ++done;
  }
  report_progress(task, 1);
  return results;
}

}  // namespace gpula
