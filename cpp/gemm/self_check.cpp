#include <array>
#include <complex>
#include <map>
#include <mutex>

#include "array/access.hpp"
#include "device/group_check.hpp"
#include "discovery/stand_in.hpp"
#include "gemm/gemm.hpp"
#include "gpula/views.hpp"

namespace gpula {
namespace {

using CheckNumber = std::complex<double>;

/// Small whole numbers, whose products are exact in every type.
struct CheckOperand {
  std::int64_t outers;
  std::int64_t depth;
  std::int64_t lead;
  bool k_major;
  int reals;
  std::vector<double> values;

  CheckOperand(DType dtype, std::int64_t outer_count, std::int64_t k, bool is_k_major, bool aligned,
               unsigned seed)
      : outers(outer_count),
        depth(k),
        lead(ceil_div(is_k_major ? depth : outers, 4) * 4 + (aligned ? 0 : 1)),
        k_major(is_k_major),
        reals(kind_of(dtype) == Kind::complex ? 2 : 1),
        values(check_values(lead * (k_major ? outers : depth) * reals, seed)) {}

  CheckNumber at(std::int64_t outer, std::int64_t k) const {
    const std::int64_t place = (k_major ? outer * lead + k : k * lead + outer) * reals;
    return {values[place], reals == 2 ? values[place + 1] : 0};
  }

  /// With the axes (stack, outer, depth).
  Array on_device(const Array& like) const {
    const Array flat =
        upload(values.data(), {static_cast<std::int64_t>(values.size())}, DType::float64,
               Order::row_major, like.device(), real_part_of(like.dtype()));
    return {flat.storage(),
            like.dtype(),
            {1, outers, depth},
            {0, k_major ? lead : 1, k_major ? 1 : lead},
            0};
  }
};

bool computes_correctly(const Array& like, const Tiling& tiling, const GemmLayout& layout) {
  const Uncounted uncounted;
  const DType dtype = like.dtype();
  // A whole tile and edges, and enough depth to go round the stages.
  const std::int64_t edge = layout.aligned ? 4 : 3;
  const std::int64_t m = tiling.tile_m + edge;
  const std::int64_t n = tiling.tile_n + 3 * edge;
  const std::int64_t k = tiling.depth * (is_portable(tiling.family) ? 2 : tiling.stages + 1) + edge;
  const CheckOperand a(dtype, m, k, layout.a_k_major, layout.aligned, 1);
  const CheckOperand b(dtype, n, k, layout.b_k_major, layout.aligned, 2);
  const CheckOperand weights(dtype, 1, k, true, true, 3);
  Gemm product{a.on_device(like), swap_axes(b.on_device(like), 1, 2),
               swap_axes(empty({1, n, m}, dtype, like.device()), 1, 2)};
  product.reads_a.is_weighted = layout.a_weighted;
  product.reads_b.is_weighted = layout.b_weighted;
  if (layout.a_weighted || layout.b_weighted)
    product.weights = select(weights.on_device(like), 1, 0);
  launch_gemm(product, {tiling});
  std::vector<double> result(m * n * a.reals);
  download(product.c, result.data(), Order::column_major,
           a.reals == 2 ? DType::complex128 : DType::float64);

  // Freivalds's test: C v = A (B v) for a vector v, which costs no product on the host.
  std::vector<CheckNumber> b_times_v(k);
  for (std::int64_t p = 0; p < k; ++p) {
    for (std::int64_t j = 0; j < n; ++j) b_times_v[p] += b.at(j, p) * static_cast<double>(j + 1);
    if (layout.a_weighted) b_times_v[p] *= weights.at(0, p);
    if (layout.b_weighted) b_times_v[p] *= weights.at(0, p);
  }
  for (std::int64_t i = 0; i < m; ++i) {
    CheckNumber expected = 0;
    for (std::int64_t p = 0; p < k; ++p) expected += a.at(i, p) * b_times_v[p];
    std::array<double, 2> found{};
    for (std::int64_t j = 0; j < n * a.reals; ++j) {
      const std::int64_t column = j / a.reals;
      found[j % a.reals] +=
          result[(i + column * m) * a.reals + j % a.reals] * static_cast<double>(column + 1);
    }
    if (CheckNumber(found[0], found[1]) != expected) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> self_check(const Gemm& product, const Tiling& tiling) {
  static std::mutex mutex;
  static std::map<std::tuple<const Device*, DType, std::array<int, 12>>, std::optional<std::string>>
      verdicts;
  const GemmLayout layout(product, tiling.family);
  const std::tuple key{
      &product.c.device(), product.c.dtype(),
      std::array<int, 12>{static_cast<int>(tiling.family), tiling.tile_m, tiling.tile_n,
                          tiling.piece_m, tiling.piece_n, tiling.depth, tiling.stages,
                          layout.a_k_major, layout.b_k_major, layout.aligned, layout.a_weighted,
                          layout.b_weighted}};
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
