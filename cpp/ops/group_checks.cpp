#include "ops/group_checks.hpp"

#include <algorithm>
#include <numeric>

#include "gpula/elementwise.hpp"
#include "gpula/histograms.hpp"
#include "gpula/scans.hpp"
#include "gpula/views.hpp"
#include "ops/host_vectors.hpp"
#include "ops/sample_sort.hpp"

namespace gpula {

namespace {

// Longer than two of any family's tiles, and a multiple of nothing.
constexpr std::int64_t kCheckedLength = 8219;

// One kernel is built: for a long line, which is cut into parts, and for many short ones.
bool reduces_correctly(const Device& device) {
  const auto is_right = [&](const std::vector<double>& values, std::int64_t rows) {
    const auto length = static_cast<std::int64_t>(values.size()) / rows;
    const Array x = send(values, {rows, length}, DType::boolean, device);
    const Array counts = reduce(Reduction::sum, x, {Axes{1}, false, false, DType::float32});
    const Array anys = reduce(Reduction::any, x, {Axes{1}, false, false, std::nullopt});
    const std::vector<double> found_anys = fetch(anys);
    const std::vector<double> found_counts = fetch(counts);
    for (std::int64_t row = 0; row < rows; ++row) {
      const auto first = values.begin() + row * length;
      const double count = std::accumulate(first, first + length, 0.0);
      if (found_counts[row] != count || (found_anys[row] != 0) != (count > 0)) return false;
    }
    return true;
  };
  std::vector<double> flags = check_values(2 * kCheckedLength + 1);
  for (double& flag : flags) flag = flag > 7 ? 1 : 0;
  if (!is_right(flags, 1)) return false;
  // Mesa 22.3 can drop bytes from a struct, and so lose all but the last of a batch of values. Row
  // i has its one true value at place i, and the last row has none.
  constexpr std::int64_t kPlaces = 70;
  flags.assign((kPlaces + 1) * kPlaces, 0);
  for (std::int64_t i = 0; i < kPlaces; ++i) flags[i * kPlaces + i] = 1;
  return is_right(flags, kPlaces + 1);
}

bool scans_correctly(const Device& device) {
  std::vector<double> values = check_values(2 * kCheckedLength);
  const Array x = send(values, {2 * kCheckedLength}, DType::uint32, device);
  std::partial_sum(values.begin(), values.end(), values.begin());
  return fetch(scan(Reduction::sum, x, 0, x.dtype())) == values;
}

template <DType kType, bool kWithPositions, bool kByBuckets>
bool sorts_correctly(const Device& device) {
  // Half are many ties, and half are spread widely.
  std::vector<double> values = check_values(kCheckedLength);
  for (std::int64_t i = 0; i < kCheckedLength; i += 2)
    values[i] = static_cast<double>(16 + i * i % 65537);
  SortRequest request{false, Dialect::numpy, !kWithPositions, kWithPositions};
  request.most_searches = kByBuckets ? 0 : kCheckedLength * kCheckedLength;
  const Sorted sorted = sample_sort(send(values, {kCheckedLength}, kType, device), 0, request);
  std::vector<double> expected(values.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::stable_sort(expected.begin(), expected.end(),
                   [&](int a, int b) { return values[a] < values[b]; });
  if (kWithPositions) return fetch(*sorted.positions) == expected;
  for (double& place : expected) place = values[static_cast<std::size_t>(place)];
  return fetch(*sorted.values) == expected;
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
const GroupCheck kTallyCheck{"histograms", tallies_correctly};

const GroupCheck& sort_check(std::int64_t key_bytes, bool with_positions, bool by_buckets) {
  static const std::array<GroupCheck, 8> checks{{
      {"short sorts of 32 bits", sorts_correctly<DType::int32, false, false>},
      {"long sorts of 32 bits", sorts_correctly<DType::int32, false, true>},
      {"short indirect sorts of 32 bits", sorts_correctly<DType::int32, true, false>},
      {"long indirect sorts of 32 bits", sorts_correctly<DType::int32, true, true>},
      {"short sorts of 64 bits", sorts_correctly<DType::int64, false, false>},
      {"long sorts of 64 bits", sorts_correctly<DType::int64, false, true>},
      {"short indirect sorts of 64 bits", sorts_correctly<DType::int64, true, false>},
      {"long indirect sorts of 64 bits", sorts_correctly<DType::int64, true, true>},
  }};
  return checks.at((key_bytes == 8 ? 4 : 0) + (with_positions ? 2 : 0) + (by_buckets ? 1 : 0));
}

}  // namespace gpula
