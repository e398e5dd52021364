#include <algorithm>

#include "gpula/reductions.hpp"
#include "helpers.hpp"

namespace gpula::testing {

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

}  // namespace gpula::testing
