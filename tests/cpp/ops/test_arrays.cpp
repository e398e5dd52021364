#include <algorithm>
#include <future>
#include <numeric>

#include "gpula/indexing.hpp"
#include "gpula/linalg.hpp"
#include "gpula/random.hpp"
#include "gpula/scans.hpp"
#include "gpula/sorting.hpp"
#include "gpula/views.hpp"
#include "helpers.hpp"

namespace gpula::testing {

TEST_CASE("a fused chain reads a transposed and a broadcast operand", "[kernels]") {
  const std::vector<double> values = random_whole_numbers(std::int64_t{37} * 37, 1);
  const Array x = make(values, {37, 37}, DType::float32);
  const Array result =
      elementwise("add", {elementwise("multiply", {x, transpose(x)}), select(x, 0, 0)});
  std::vector<double> expected(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    expected[at] = values[at] * values[at % 37 * 37 + at / 37] + values[at % 37];
  }
  REQUIRE(values_of(result) == expected);
}

TEST_CASE("reductions over each axis", "[kernels]") {
  const auto [rows, columns] =
      GENERATE(table<std::int64_t, std::int64_t>({{1, 1}, {3, 4099}, {131, 67}}));
  const std::vector<double> values = random_whole_numbers(rows * columns, 2);
  const Array x = make(values, {rows, columns}, DType::float32);
  std::vector<double> row_sums(rows);
  std::vector<double> column_sums(columns);
  for (std::size_t at = 0; at < values.size(); ++at) {
    row_sums[at / columns] += values[at];
    column_sums[at % columns] += values[at];
  }
  ReduceOptions options;
  options.axes = Axes{1};
  REQUIRE(values_of(reduce(Reduction::sum, x, options)) == row_sums);
  options.axes = Axes{0};
  REQUIRE(values_of(reduce(Reduction::sum, x, options)) == column_sums);
  REQUIRE(item(reduce(Reduction::argmax, x)).integer() ==
          std::max_element(values.begin(), values.end()) - values.begin());
}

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
}

TEST_CASE("the random stream is Philox's on every device", "[kernels]") {
  // Random123's known answer for a zero key and counter.
  std::vector<double> expected;
  for (const unsigned word : {0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U}) {
    expected.push_back((word >> 8) * 0x1p-24);
  }
  REQUIRE(values_of(Generator(0).uniform({4}, DType::float32, current_device())) == expected);
}

TEST_CASE("eight threads share a device and an array", "[threads]") {
  const Array ones = full({8, 8}, 1, DType::float32, current_device());
  const Array shared = elementwise("add", {ones, ones});
  const auto work = [&](int number) {
    double total = 0;
    for (int step = 0; step < 20; ++step) {
      const Array own = make(std::vector<double>(64, number), {8, 8}, DType::float32);
      assign(own, elementwise("add", {own, shared}));
      total += item(reduce(Reduction::sum, matmul(own, shared))).real();
    }
    return total;
  };
  std::vector<std::future<double>> totals(8);
  for (int i = 0; i < 8; ++i) totals[i] = std::async(std::launch::async, work, i);
  for (int i = 0; i < 8; ++i) REQUIRE(totals[i].get() == 20 * 64 * 8 * 2 * (i + 2));
}

}  // namespace gpula::testing
