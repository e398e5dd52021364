#include "ops/group_checks.hpp"

#include <algorithm>
#include <numeric>

#include "gpula/elementwise.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"

namespace gpula {

namespace {

// Longer than two of any family's tiles, and a multiple of nothing.
constexpr std::int64_t kCheckedLength = 8219;

bool reduces_correctly(const Device& device) {
  const std::vector<double> values = check_values(kCheckedLength);
  const Array x = send(values, {kCheckedLength}, DType::float32, device);
  bool right =
      item(reduce(Reduction::sum, x)).real() == std::accumulate(values.begin(), values.end(), 0.0);
  // Values narrower than a word have been miscompiled where others were not.
  for (const std::int64_t length : {std::int64_t{20}, kCheckedLength}) {
    for (const bool has_one : {false, true}) {
      std::vector<double> flags(length, 0);
      flags[length - 3] = has_one;
      const Array any = reduce(Reduction::any, send(flags, {length}, DType::boolean, device));
      right = right && item(any).integer() == has_one;
    }
  }
  return right;
}

bool scans_correctly(const Device& device) {
  std::vector<double> values = check_values(kCheckedLength);
  const Array x = send(values, {kCheckedLength}, DType::uint32, device);
  std::partial_sum(values.begin(), values.end(), values.begin());
  return fetch(scan(Reduction::sum, x, 0, x.dtype())) == values;
}

bool sorts_correctly(const Device& device) {
  const std::vector<double> values = check_values(kCheckedLength);
  std::vector<double> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return values[a] < values[b]; });
  return fetch(argsort(send(values, {kCheckedLength}, DType::uint32, device), 0)) == order;
}

}  // namespace

const GroupCheck kReductionCheck{"reductions", reduces_correctly};
const GroupCheck kScanCheck{"running sums", scans_correctly};
const GroupCheck kSortCheck{"sorting", sorts_correctly};

}  // namespace gpula
