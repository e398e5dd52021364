#include <algorithm>
#include <numeric>

#include "gpula/histograms.hpp"
#include "gpula/indexing.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "helpers.hpp"
#include "ops/sample_sort.hpp"

namespace gpula::testing {

TEST_CASE("scans, sorts and masks", "[kernels]") {
  const std::vector<double> values = random_whole_numbers(GENERATE(1, 257, 4099), 3);
  const Array x = make(values, DType::float32);
  std::vector<double> expected(values.size());
  std::partial_sum(values.begin(), values.end(), expected.begin());
  REQUIRE(values_of(scan(Reduction::sum, x, 0)) == expected);

  std::iota(expected.begin(), expected.end(), 0);
  std::stable_sort(expected.begin(), expected.end(),
                   [&](int a, int b) { return values[a] < values[b]; });
  REQUIRE(values_of(argsort(x, 0)) == expected);

  expected.clear();
  std::copy_if(values.begin(), values.end(), std::back_inserter(expected),
               [](double v) { return v > 0; });
  REQUIRE(values_of(masked_select(x, 0, elementwise("greater", {x, 0}))) == expected);

  expected.assign(7, 0);
  for (const double value : values) {
    if (value >= 0 && value < 7) ++expected[static_cast<std::size_t>(value)];
  }
  REQUIRE(values_of(count_by_group(make(values, DType::int64), 7)) == expected);
}

TEST_CASE("sorts with many levels, with overfull buckets and in parts") {
  const std::vector<double> values = random_whole_numbers(30011, 5, GENERATE(3, 1000000));
  SortRequest request{false, Dialect::numpy, true, true};
  SECTION("levels") { request.most_fan = 3; }
  SECTION("overfull") { request.fill = 3; }
  SECTION("parts") { request.longest_line = 9000; }
  const Sorted sorted = sample_sort(make(values, DType::float32), 0, request);

  std::vector<double> expected(values.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::stable_sort(expected.begin(), expected.end(),
                   [&](int a, int b) { return values[a] < values[b]; });
  REQUIRE(values_of(*sorted.positions) == expected);
  for (double& position : expected) position = values[static_cast<std::size_t>(position)];
  REQUIRE(values_of(*sorted.values) == expected);
}

}  // namespace gpula::testing
