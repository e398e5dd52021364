#include <map>
#include <mutex>

#include "array/access.hpp"
#include "device/group_check.hpp"
#include "discovery/stand_in.hpp"
#include "gemm/gemm.hpp"
#include "gpula/views.hpp"

namespace gpula {
namespace {

/// Small whole numbers, whose products are exact in every type.
struct CheckOperand {
  std::vector<double> values;
  std::int64_t lead;
  bool k_major;

  CheckOperand(std::int64_t outers, std::int64_t depth, bool is_k_major, bool aligned,
               unsigned seed)
      : lead(ceil_div(is_k_major ? depth : outers, 4) * 4 + (aligned ? 0 : 1)),
        k_major(is_k_major) {
    values = check_values(lead * (k_major ? outers : depth), seed);
  }

  double at(std::int64_t outer, std::int64_t k) const {
    return values[k_major ? outer * lead + k : k * lead + outer];
  }

  /// With the axes (stack, outer, depth).
  Array on_device(const Array& like, std::int64_t outers, std::int64_t depth) const {
    const Array flat = upload(values.data(), {static_cast<std::int64_t>(values.size())},
                              DType::float64, Order::row_major, like.device(), like.dtype());
    return {flat.storage(),
            flat.dtype(),
            {1, outers, depth},
            {0, k_major ? lead : 1, k_major ? 1 : lead},
            0};
  }
};

bool computes_correctly(const Array& like, const Tiling& tiling, const GemmLayout& layout) {
  const Uncounted uncounted;
  // A whole tile and edges, and enough depth to go round the stages.
  const std::int64_t edge = layout.aligned ? 4 : 3;
  const std::int64_t m = tiling.tile_m + edge;
  const std::int64_t n = tiling.tile_n + 3 * edge;
  const std::int64_t k =
      tiling.depth * (tiling.family == KernelFamily::tensor ? tiling.stages + 1 : 2) + edge;
  const CheckOperand a(m, k, layout.a_k_major, layout.aligned, 1);
  const CheckOperand b(n, k, layout.b_k_major, layout.aligned, 2);
  const Array c = swap_axes(empty({1, n, m}, like.dtype(), like.device()), 1, 2);
  launch_gemm({a.on_device(like, m, k), swap_axes(b.on_device(like, n, k), 1, 2), c}, {tiling});
  std::vector<double> result(m * n);
  download(c, result.data(), Order::column_major, DType::float64);

  // Freivalds's test: C w = A (B w) for weights w, which costs no product on the host.
  std::vector<double> weighted_b(k, 0);
  for (std::int64_t j = 0; j < n; ++j) {
    for (std::int64_t p = 0; p < k; ++p) weighted_b[p] += b.at(j, p) * static_cast<double>(j + 1);
  }
  for (std::int64_t i = 0; i < m; ++i) {
    double difference = 0;
    for (std::int64_t p = 0; p < k; ++p) difference += a.at(i, p) * weighted_b[p];
    for (std::int64_t j = 0; j < n; ++j)
      difference -= result[i + j * m] * static_cast<double>(j + 1);
    if (difference != 0) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> self_check(const Gemm& product, const Tiling& tiling) {
  static std::mutex mutex;
  static std::map<std::tuple<const Device*, DType, std::array<int, 10>>, std::optional<std::string>>
      verdicts;
  const GemmLayout layout(product);
  const std::tuple key{
      &product.c.device(), product.c.dtype(),
      std::array<int, 10>{static_cast<int>(tiling.family), tiling.tile_m, tiling.tile_n,
                          tiling.piece_m, tiling.piece_n, tiling.depth, tiling.stages,
                          layout.a_k_major, layout.b_k_major, layout.aligned}};
  {
    const std::lock_guard lock(mutex);
    if (const auto found = verdicts.find(key); found != verdicts.end()) return found->second;
  }
  std::optional<std::string> fault;
  try {
    if (!computes_correctly(product.c, tiling, layout) && !is_stand_in(product.c.device()))
      fault = "it computed a wrong result";
  } catch (const DeviceError& error) {
    fault = error.what();
  }
  const std::lock_guard lock(mutex);
  return verdicts[key] = fault;
}

}  // namespace gpula
