#include "ops/group_checks.hpp"

#include <algorithm>
#include <numeric>

#include "gpula/elementwise.hpp"
#include "gpula/histograms.hpp"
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
  // Mesa 22.3 can drop bytes from a struct, and so lose all but the last of a batch of values. Row
  // i has its one true value at place i, and the last row has none.
  constexpr std::int64_t kPlaces = 70;
  std::vector<double> flags((kPlaces + 1) * kPlaces, 0);
  for (std::int64_t i = 0; i < kPlaces; ++i) flags[i * kPlaces + i] = 1;
  std::vector<double> expected(kPlaces, 1);
  expected.push_back(0);
  const Array rows = send(flags, {kPlaces + 1, kPlaces}, DType::boolean, device);
  right = right &&
          fetch(reduce(Reduction::any, rows, {Axes{1}, false, false, std::nullopt})) == expected;
  return right;
}

bool scans_correctly(const Device& device) {
  std::vector<double> values = check_values(2 * kCheckedLength);
  const Array x = send(values, {2 * kCheckedLength}, DType::uint32, device);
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

bool tallies_correctly(const Device& device) {
  const std::vector<double> values = check_values(kCheckedLength);
  std::vector<double> counts(16);
  for (const double value : values) ++counts[static_cast<int>(value)];
  return fetch(count_by_group(send(values, {kCheckedLength}, DType::int64, device), 16)) == counts;
}

}  // namespace

const GroupCheck kReductionCheck{"reductions", reduces_correctly};
const GroupCheck kScanCheck{"running sums", scans_correctly};
const GroupCheck kSortCheck{"sorting", sorts_correctly};
const GroupCheck kTallyCheck{"histograms", tallies_correctly};

}  // namespace gpula
